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
HEADER_LINES = 10
"""A cue sheet may have a title and notes above its header."""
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
    untimed = takewhile(lambda line: not re.match(r"\s*(?:\d+:\d|\[Events\]|[<{])", line), lines[:HEADER_LINES])
    for (above, line), delimiter in product(enumerate(untimed), ",;\t"):
        names = [name.strip().strip('"').lower() for name in line.split(delimiter)]
        if "text" in names and len({*COLUMNS}.intersection(names)) >= 3:
            return _sheet_rows(lines, above + 1, names, delimiter, path)
    return None


def _sheet_rows(lines: list[str], first: int, names: list[str], delimiter: str, path: Path) -> list[Row]:
    rows = []
    sheet = csv.reader(lines[first:], delimiter=delimiter, skipinitialspace=True)
    counted = next((each for each in AS_EXPORTED.finditer("".join(lines)) if each[3]), None)
    try:
        base = Timebase(float(counted[4]), counted[3]) if counted else None
        for row in (dict(zip(names, row, strict=False)) for row in sheet if "".join(row).strip()):
            was = AS_EXPORTED.fullmatch(row.get("as_exported", "").strip())
            start, end = (
                _time(row.get(seconds, "").strip(), row.get(typed, "").strip(), float(was[k]) if was else None, base)
                for k, seconds, typed in ((1, "start", "in"), (2, "end", "out"))
            )
            pause = float(row.get("pause", "").strip().replace(",", ".") or 0)
            rows.append(Row(row["text"].removeprefix("'"), start, end, pause))
    except UsageError as error:
        raise InputError(f"{path}, line {first + sheet.line_num}: {error}") from error
    except (KeyError, ValueError, csv.Error) as error:
        needs = "needs text, and start and end in seconds or in and out as times"
        raise InputError(f"{path}, line {first + sheet.line_num}: {needs}") from error
    return rows


def _time(seconds: str, typed: str, was: float | None, base: Timebase | None) -> float:
    """Whichever of the two the user changed."""
    own = float(seconds.replace(",", ".")) if seconds else None
    if own is not None and (was is None or not typed):
        return own
    if re.fullmatch(TIMECODE, typed) and base is None:
        raise UsageError(f"{typed} is timecode, and no as_exported cell says what it counts. Give seconds.")
    other = base.seconds(typed) if base and re.fullmatch(TIMECODE, typed) else parse_time(typed)
    near = max(SAME_SECONDS, 0.51 / base.nominal if base else 0)
    if own is not None and was is not None and (other is None or min(abs(other - was), abs(other - own)) <= near):
        return own  # a spreadsheet may also have made something else of the typed time
    if other is None:
        raise ValueError(typed)
    if own is not None and was is not None and abs(own - was) > 0.001:
        raise UsageError(f"{typed} and {seconds} s were both changed, and disagree. Empty one of them.")
    return was if was is not None and abs(other - was) <= near else other
