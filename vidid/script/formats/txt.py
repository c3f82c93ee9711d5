"""Plain text: a line to a line, after its times if it has any."""

import re
from collections.abc import Sequence
from pathlib import Path

from vidid.clock import parse_time
from vidid.errors import InputError
from vidid.records import Description
from vidid.script.formats.rows import Programme, Row, as_cues, filled_lines, paused
from vidid.script.timecode import TIMECODE, Timebase

CLOCK = r"\d+[:.]\d\d[:.]\d\d[.,]\d+"
TIMED_TEXT = re.compile(rf"({TIMECODE}|{CLOCK})\s[-–—]\s({TIMECODE}|{CLOCK})\s+(.*)")
TIMEBASE = re.compile(rf"# Timecode from ({TIMECODE}) at (\d+(?:\.\d+)?) frames a second")


def write(script: Sequence[Description], programme: Programme) -> str:
    base = programme.timebase
    header = [f"# Timecode from {base.start} at {base.frame_rate:g} frames a second\n"] if base else []
    lines = (
        f"{programme.time(c.start)} - {programme.time(c.end)}  {' '.join(c.text.split())}\n" for c in as_cues(script)
    )
    return "".join([*header, *lines])


def read(text: str, path: Path) -> list[Row] | None:
    lines = filled_lines(text)
    base = TIMEBASE.fullmatch(lines[0].strip())
    timebase = Timebase(float(base[2]), base[1]) if base else None
    return [_row(line, timebase, path) for line in lines[bool(base) :]]


def _row(line: str, timebase: Timebase | None, path: Path) -> Row:
    if not (found := TIMED_TEXT.fullmatch(line)):
        return Row(line.strip())
    if re.fullmatch(CLOCK, found[1]) and re.fullmatch(CLOCK, found[2]):
        return paused(found[3], parse_time(found[1]), parse_time(found[2]))
    if timebase is None or not all(re.fullmatch(TIMECODE, found[k]) for k in (1, 2)):
        raise InputError(
            f"{path}: has timecode, so its first line must be `# Timecode from ... at ... frames a second`"
        )
    return paused(found[3], timebase.seconds(found[1]), timebase.seconds(found[2]))
