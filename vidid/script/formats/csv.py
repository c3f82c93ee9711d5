"""A cue sheet for the recording booth."""

import csv
import io
import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import product, takewhile
from pathlib import Path

from vidid.english.grammar import count_words
from vidid.errors import InputError
from vidid.records import Description
from vidid.script.formats.rows import Programme, Row

FORMULA = re.compile(r"^(?=['=+\-@\t\r])")
"""A spreadsheet would run a cell that starts so. An apostrophe before it keeps it text."""
COLUMNS = ("cue", "in", "out", "duration", "text", "words", "wpm", "dialogue_before", "start", "end", "pause")
HEADER_LINES = 10
"""A cue sheet may have a title and notes above its header."""


def write(script: Sequence[Description], programme: Programme) -> str:
    dialogue = sorted((each.end, " ".join(each.text.split())) for each in programme.speech if each.text)
    sheet = csv.writer(text := io.StringIO())
    sheet.writerow(COLUMNS)
    for number, line in enumerate(script, 1):
        cue_in, cue_out = programme.time(line.start), programme.time(line.end)
        words, seconds = count_words(line.text), line.end - line.start + line.pause
        heard = bisect_right(dialogue, line.start, key=lambda each: each[0])
        spoken, before = (FORMULA.sub("'", each) for each in (line.text, dialogue[heard - 1][1] if heard else ""))
        pace = round(60 * words / seconds) if seconds > 0 else ""
        sheet.writerow(
            [number, cue_in, cue_out, f"{seconds:.2f}", spoken, words, pace, before, line.start, line.end, line.pause]
        )
    return text.getvalue()


def read(text: str, path: Path) -> list[Row] | None:
    """None if it has no cue sheet's header. `in` and `out` mean nothing without the frame rate, and are not read."""
    lines = io.StringIO(text, newline="").readlines()
    untimed = takewhile(
        lambda line: not re.match(r"\s*(?:\d+:\d|\[Events\])", line), lines[:HEADER_LINES]
    )  # then come the words
    for (above, line), delimiter in product(enumerate(untimed), ",;\t"):
        names = [name.strip().strip('"').lower() for name in line.split(delimiter)]
        if "text" in names and len({*COLUMNS}.intersection(names)) >= 3:
            return _sheet_rows(lines, above + 1, names, delimiter, path)
    return None


def _sheet_rows(lines: list[str], first: int, names: list[str], delimiter: str, path: Path) -> list[Row]:
    rows = []
    sheet = csv.reader(lines[first:], delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in (dict(zip(names, row, strict=False)) for row in sheet if "".join(row).strip()):
            start, end = (float(cells[name].replace(",", ".")) for name in ("start", "end"))
            pause = float(cells.get("pause", "").strip().replace(",", ".") or 0)
            rows.append(Row(cells["text"].removeprefix("'"), start, end, pause))
    except (KeyError, ValueError, csv.Error) as error:
        raise InputError(f"{path}, line {first + sheet.line_num}: needs text, and start and end in seconds") from error
    return rows
