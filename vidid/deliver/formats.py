"""Writing a script, or any timed text."""

import html
import re
from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec

from vidid.errors import UsageError
from vidid.records import Cue, Description

VTT_NOTE = "NOTE Audio description written by vidid"


def clock(seconds: float, decimal: str = ".") -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds // 1000:02}{decimal}{milliseconds % 1000:03}"


def srt(cues: Sequence[Cue]) -> str:
    return "".join(
        f"{number}\n{clock(cue.start, ',')} --> {clock(cue.end, ',')}\n{inert(cue.text)}\n\n"
        for number, cue in enumerate(cues, 1)
    )


def inert(text: str) -> str:
    """SRT has no escapes, so a word joiner keeps "<b>" or "{\\an8}" in a name from being taken for markup."""
    return re.sub(r"<(?=\S)|\{(?=\\)|--(?=>)", lambda found: f"{found[0]}\u2060", text)


def _cues(script: Sequence[Description]) -> list[Cue]:
    return [Cue(x.start, x.end, f"[pause {x.pause:.1f} s] {x.text}" if x.pause else x.text) for x in script]


def _vtt(script: Sequence[Description]) -> str:
    blocks = (f"{clock(c.start)} --> {clock(c.end)}\n{html.escape(c.text, quote=False)}" for c in _cues(script))
    return "\n\n".join(["WEBVTT", VTT_NOTE, *blocks]) + "\n"


def _txt(script: Sequence[Description]) -> str:
    return "".join(f"{clock(cue.start)} - {clock(cue.end)}  {cue.text}\n" for cue in _cues(script))


WRITERS: dict[str, Callable[[Sequence[Description]], str]] = {
    "srt": lambda script: srt(_cues(script)),
    "vtt": _vtt,
    "jsonl": lambda script: msgspec.json.Encoder().encode_lines(script).decode(),
    "txt": _txt,
}


def chosen_format(given: str | None, output: Path | None, known: Sequence[str] = tuple(WRITERS)) -> str | None:
    """The format named, else the one that the output's suffix implies."""
    name = given or (output.suffix[1:].lower() if output else None)
    if name is not None and name not in known:
        raise UsageError(f"{given or output}: not a script format. Give --format as one of {', '.join(known)}.")
    return name
