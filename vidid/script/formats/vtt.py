"""WebVTT."""

import html
from collections.abc import Sequence
from pathlib import Path

from vidid.clock import clock
from vidid.records import Cue, Description
from vidid.script.formats import srt
from vidid.script.formats.rows import Programme, Row, as_cues

NOTE = "NOTE Audio description written by vidid"


def cues_text(cues: Sequence[Cue], *notes: str) -> str:
    voices = (f"<v {html.escape(c.speaker, quote=False)}>" if c.speaker else "" for c in cues)
    blocks = (f"{clock(c.start)} --> {clock(c.end)}\n{next(voices)}{html.escape(c.text, quote=False)}" for c in cues)
    return "\n\n".join(["WEBVTT", *notes, *blocks]) + "\n"


def write(script: Sequence[Description], programme: Programme) -> str:
    return cues_text(as_cues(script), NOTE)


def read(text: str, path: Path) -> list[Row] | None:
    if text.strip() == write([], Programme()).strip():
        return []
    return srt.read(text, path) if text.lstrip().startswith("WEBVTT") else None
