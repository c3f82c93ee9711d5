"""Captions as the text of a file."""

from collections.abc import Sequence

from vidid.records import Cue
from vidid.script.formats import srt, vtt

FORMATS = ("srt", "vtt", "txt")


def captions_text(caption_format: str, cues: Sequence[Cue]) -> str:
    if caption_format == "txt":
        return "".join(" ".join(cue.text.splitlines()) + "\n" for cue in cues)
    return vtt.cues_text(cues) if caption_format == "vtt" else srt.cues_text(cues)
