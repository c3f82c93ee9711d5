"""A cue sheet for the recording booth. Its times may be edited as seconds or as timecode."""

import csv
import io
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import product, takewhile
from pathlib import Path

from vidid.clock import parse_time
from vidid.english.grammar import count_words
from vidid.errors import InputError, UsageError
from vidid.records import Description
from vidid.script.formats.rows import Programme, Row
from vidid.script.gaps import find_gaps, room_of
from vidid.script.timecode import TIMECODE, Timebase

FORMULA = re.compile(r"^(?=['=+\-@\t\r])")
"""A spreadsheet would run a cell that starts so. An apostrophe before it keeps it text."""
CELL_CHARACTERS = 32_000
"""A spreadsheet's cell holds little more."""
COLUMNS = "cue in out duration text words wpm dialogue_before start end pause room as_exported".split()
AS_EXPORTED = re.compile(rf"([\d.]+) to ([\d.]+)(?: from ({TIMECODE}) at ([\d.]+))?")
"""By this cell, the reader knows which of a line's times were edited, and what its timecode counts."""
HEADINGS = {
    "text": "text|description|audio description|narration|script",
    "start": "start|start time",
    "end": "end|end time",
    "in": "in|in time|(?:time|timecode|tc) in",
    "out": "out|out time|(?:time|timecode|tc) out",
}
"""What people call the columns that are read."""
OTHER_FORMAT = re.compile(r"\s*(?:\d+:\d[\d:;.,]*\s*[-–—]+>?\s*\d+:\d+[:.,]\d|\[Events\]|<[?a-z]|\{\")")
"""A cue sheet may have a title and notes above its header, but no such line."""
SAME_SECONDS = 0.03


def cells(script: Sequence[Description], programme: Programme) -> Iterator[list[str | float]]:
    dialogue = sorted((each.end, " ".join(each.text.split())) for each in programme.speech if each.text)
    gaps, base = find_gaps(programme.speech, programme.duration or 0), programme.timebase
    for number, line in enumerate(script, 1):
        words, seconds = count_words(line.text), line.end - line.start + line.pause
        heard = bisect_right(dialogue, line.start, key=lambda each: each[0])
        first, last = room_of(number - 1, script, gaps)
        yield [
            *(number, programme.time(line.start), programme.time(line.end), f"{seconds:.2f}", line.text, words),
            round(60 * words / seconds) if seconds > 0 else "",
            *(dialogue[heard - 1][1] if heard else "", line.start, line.end, line.pause),
            round(last - first, 2) if programme.duration else "",
            f"{line.start} to {line.end}" + (f" from {base.start} at {base.frame_rate:g}" if base else ""),
        ]


def write(script: Sequence[Description], programme: Programme) -> str:
    return table([COLUMNS, *cells(script, programme)])


def table(rows: Sequence[Sequence[object]]) -> str:
    csv.writer(text := io.StringIO()).writerows(
        [FORMULA.sub("'", x) if isinstance(x, str) else x for x in row] for row in rows
    )
    return text.getvalue()


def spreadsheet(rows: Sequence[Sequence[object]]) -> str:
    """A table that is only for reading. It has a byte order mark, without which Excel garbles every accent."""

    def cut(cell: object) -> object:
        return f"{cell[:CELL_CHARACTERS]}…" if isinstance(cell, str) and len(cell) > CELL_CHARACTERS else cell

    return "\ufeff" + table([[cut(cell) for cell in row] for row in rows])


def read(text: str, path: Path) -> list[Row] | None:
    """None if it has no cue sheet's header."""
    lines = io.StringIO(text, newline="").readlines()
    for line, delimiter in product(takewhile(lambda line: not OTHER_FORMAT.match(line), lines), ",;\t"):
        if header(line.split(delimiter)):
            sheet = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
            try:
                return sheet_rows([(f"{path}, line {sheet.line_num}", row) for row in sheet], path)
            except csv.Error as error:
                raise InputError(f"{path}, line {sheet.line_num}: {error}") from error
    return None


def header(row: Sequence[str]) -> list[str] | None:
    """The columns' names, if the row names two or more of the start, the end and the text."""
    typed = [" ".join(re.sub(r'\(.*\)|[":]', "", cell).lower().split()) for cell in row]
    names = list(typed)
    for name, headings in HEADINGS.items():
        others = [k for k, heading in enumerate(typed) if re.fullmatch(headings, heading)]
        if others and name not in typed:
            names[others[0]] = name
    return names if len(_lacking(names)) <= 1 else None


def _lacking(names: Sequence[str]) -> list[str]:
    needed = (["text"], ["start", "in"], ["end", "out"])
    return [" or ".join(either) for either in needed if set(either).isdisjoint(names)]


def sheet_rows(sheet: Sequence[tuple[str, Sequence[str]]], path: Path) -> list[Row]:
    """From each row's place, for errors, and its cells. The header may come again, with other columns."""
    headers = [header(row) for _, row in sheet]
    first = next((k for k, names in enumerate(headers) if names and not _lacking(names)), None)
    if first is None:
        lacking = next((_lacking(names)[0] for names in reversed(headers) if names), "text, start or end")
        raise InputError(f"{path}: has no column headed {lacking}. A cue sheet needs text, start and end.")
    counted = next((found for _, row in sheet for found in AS_EXPORTED.finditer(" ".join(row)) if found[3]), None)
    rows = []
    columns: list[str] = []
    for (place, cells), names in zip(sheet[first:], headers[first:], strict=True):
        if names and not _lacking(names):
            columns = names
            continue
        row = dict(zip(columns, (cell.strip() for cell in cells), strict=False))
        if not row.get("text") and not any(re.match(r"\d", row.get(name, "")) for name in HEADINGS):
            continue  # an empty row, or a heading such as "Reel 2"
        try:
            rows.append(_row(row, Timebase(float(counted[4]), counted[3]) if counted else None))
        except UsageError as error:
            raise InputError(f"{place}: {error}") from error
        except (KeyError, ValueError) as error:
            raise InputError(f"{place}: needs text, a start and an end, and any pause in seconds") from error
    if rows and not any(row.text for row in rows):
        raise InputError(f"{path}: its text column is empty. Put the lines there.")
    return rows


def _row(row: dict[str, str], base: Timebase | None) -> Row:
    was = AS_EXPORTED.fullmatch(row.get("as_exported", ""))
    start = _time(row.get("start", ""), row.get("in", ""), float(was[1]) if was else None, base)
    end = _time(row.get("end", ""), row.get("out", ""), float(was[2]) if was else None, base)
    pause = float(row.get("pause", "").replace(",", ".") or 0)
    return Row(row["text"].removeprefix("'"), start, end, pause)


def _seconds(cell: str, base: Timebase | None) -> float | None:
    """From seconds, a clock time or timecode."""
    if not re.fullmatch(TIMECODE, cell):
        return parse_time(cell)
    if base is None:
        raise UsageError(f"{cell} is timecode, and no as_exported cell says what it counts. Give seconds.")
    return base.seconds(cell)


def _time(seconds: str, typed: str, was: float | None, base: Timebase | None) -> float:
    """Whichever of the two the user changed."""
    own = _seconds(seconds, base)
    if seconds and own is None:
        raise UsageError(f"{seconds} is not a time. Write one such as 90.5 or 1:30.5.")
    if own is not None and (was is None or not typed):
        return own
    other = _seconds(typed, base)
    near = max(SAME_SECONDS, 0.51 / base.nominal if base else 0)
    if own is not None and was is not None and (other is None or min(abs(other - was), abs(other - own)) <= near):
        return own  # a spreadsheet may also have made something else of the typed time
    if other is None:
        raise ValueError(typed)
    if own is not None and was is not None and abs(own - was) > 0.001:
        raise UsageError(f"{typed} and {seconds} s were both changed, and disagree. Empty one of them.")
    return was if was is not None and abs(other - was) <= near else other
