"""SubRip. The other formats of subtitles are read as this too."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from vidid.clock import clock
from vidid.media.sidecars import SUFFIXES
from vidid.media.subtitles import parse_subtitles
from vidid.records import Cue, Description
from vidid.script.formats.rows import Programme, Row, as_cues, filled_lines, paused

CUES_KEPT = 4096
"""The review page writes a whole script again at each save, with one line changed."""


def cues_text(cues: Sequence[Cue]) -> str:
    return "".join(f"{number}\n{_cue_text(cue.start, cue.end, cue.text)}" for number, cue in enumerate(cues, 1))


@lru_cache(CUES_KEPT)
def _cue_text(start: float, end: float, text: str) -> str:
    return f"{clock(start, ',')} --> {clock(end, ',')}\n{inert(text)}\n\n"


def inert(text: str) -> str:
    """SRT has no escapes, so a word joiner keeps "<b>", "{\\an8}" or "9:30 ->" from being taken for markup or times."""
    return re.sub(
        r"<(?=\S)|\{(?=\\|\w:)|\\(?=[Nnh])|-(?=>)|\d:(?=\d+:\d+[.,]\d)", lambda found: f"{found[0]}\u2060", text
    )


def write(script: Sequence[Description], programme: Programme) -> str:
    return cues_text(as_cues(script))


def read(text: str, path: Path) -> list[Row] | None:
    has_times = re.search(r"(?m)^\s*-?[\d:.,]+\s*-->\s*-?\d|^\[Events\]", "\n".join(filled_lines(text)))
    if not has_times and path.suffix.lower() not in SUFFIXES:
        return None
    return [paused(cue.text.replace("\u2060", ""), cue.start, cue.end) for cue in parse_subtitles(text, path)]
