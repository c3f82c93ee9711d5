"""WebVTT. A player reads a description's text aloud, so a pause is kept in the cue's identifier."""

import html
import re
from collections.abc import Sequence
from pathlib import Path

from vidid.clock import clock
from vidid.records import Cue, Description
from vidid.script.formats import srt
from vidid.script.formats.rows import Programme, Row

NOTE = "NOTE Audio description written by vidid"
PAUSED_CUE = re.compile(r"(?m)^\d+ (pause \d+(?:\.\d+)? s)[ \t]*\n(.*-->.*\n)(?=.*\S)")


def cues_text(cues: Sequence[Cue], *notes: str) -> str:
    return _file([*notes, *map(_block, cues)])


def write(script: Sequence[Description], programme: Programme) -> str:
    blocks = [NOTE]
    for number, line in enumerate(script, 1):
        identifier = f"{number} pause {line.pause:.1f} s\n" if line.pause else ""
        blocks.append(identifier + _block(Cue(line.start, line.end, line.text)))
    return _file(blocks)


def read(text: str, path: Path) -> list[Row] | None:
    if text.strip() == write([], Programme()).strip():
        return []
    if not text.lstrip().startswith("WEBVTT"):
        return None
    text = re.sub(r"\r\n?", "\n", text)
    return srt.read(PAUSED_CUE.sub(r"\2[\1] ", text), path)  # with each pause marked as SubRip has it


def _file(blocks: Sequence[str]) -> str:
    return "\n\n".join(["WEBVTT", *blocks]) + "\n"


def _block(cue: Cue) -> str:
    voice = f"<v {html.escape(cue.speaker, quote=False)}>" if cue.speaker else ""
    return f"{clock(cue.start)} --> {clock(cue.end)}\n{voice}{html.escape(cue.text, quote=False)}"
