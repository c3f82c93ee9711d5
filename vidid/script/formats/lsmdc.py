"""LSMDC's blank files, which are only read."""

import re
from pathlib import Path

from vidid.clock import parse_time
from vidid.errors import InputError
from vidid.script.formats.rows import Row, filled_lines
from vidid.script.formats.txt import CLOCK


def read(text: str, path: Path) -> list[Row] | None:
    lines = filled_lines(text)
    if lines[0].lstrip().count("\t") < 5:
        return None
    return [_row(line, path, number) for number, line in enumerate(lines, 1)]


def _row(line: str, path: Path, number: int) -> Row:
    """Clip id, aligned start and end, extracted start and end, sentence."""
    columns = line.split("\t", 5)
    if len(columns) < 6:
        raise InputError(f"{path}, line {number}: LSMDC's format has six columns, and this has {len(columns)}")
    start, end = (parse_time(time) if re.fullmatch(CLOCK, time) else None for time in columns[1:3])
    return Row(columns[5].strip(), start, end, clip=columns[0])
