"""Telling subtitles from the readings that drones, dashboard cameras and camcorders keep in the same formats."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from vidid.clock import TIME, parse_time
from vidid.records import Cue

MIN_CUES = 5
MIN_NUMBERS = 3
"""In each reading. A date has as many, and a count or "Step 2" has fewer."""
MAX_STEP_SECONDS = 1.1
"""Readings come once a frame or once a second."""
PROSE = re.compile(r"[a-z]+ [a-z]+ [a-z]+")
HEAD_BYTES = 8192
"""Enough for ten of the longest readings."""


def is_telemetry(cues: Sequence[Cue]) -> bool:
    """Whether most cues are the one before with other numbers, faster than anyone could say them."""
    repeats = sum(_is_next_reading(before, cue) for before, cue in pairwise(cues))
    return len(cues) >= MIN_CUES and repeats > len(cues) / 2


def _is_next_reading(before: Cue, cue: Cue) -> bool:
    old, new = (re.split(r"[-+ ]*\d+(?:\.\d+)?", each.text.strip()) for each in (before, cue))
    if PROSE.search(cue.text):
        return False
    return old == new and len(new) > MIN_NUMBERS and cue.start - before.start <= MAX_STEP_SECONDS


def holds_telemetry(path: Path) -> bool:
    """By a glance at its start, since every run looks at the files beside every video."""
    with suppress(OSError), path.open("rb") as file:  # reading it in full will say what is wrong
        head = file.read(HEAD_BYTES).decode("latin-1").replace("\r\n", "\n")
        blocks = re.findall(rf"(?m)^({TIME}) *-->.*\n((?:.+\n)+)", head)
        return is_telemetry([Cue(parse_time(start) or 0.0, 0.0, text) for start, text in blocks])
    return False
