"""Writing a script, or any timed text."""

import html
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from vidid.deliver.timecode import Timebase
from vidid.errors import UsageError
from vidid.records import Cue, Description, Speech

FORMATS = ("srt", "vtt", "jsonl", "csv", "txt", "dapt")
TIMECODED = ("csv", "txt", "dapt")
SUFFIXES = {"xml": "dapt", "ttml": "dapt"}
VTT_NOTE = "NOTE Audio description written by vidid"


@dataclass(frozen=True)
class Programme:
    """What some formats say of the film beside its script."""

    timebase: Timebase | None = None
    speech: Sequence[Speech] = ()

    def time(self, seconds: float) -> str:
        return self.timebase.at(seconds) if self.timebase else clock(seconds)


def clock(seconds: float, decimal: str = ".") -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds // 1000:02}{decimal}{milliseconds % 1000:03}"


def srt(cues: Sequence[Cue]) -> str:
    return "".join(
        f"{number}\n{clock(cue.start, ',')} --> {clock(cue.end, ',')}\n{inert(cue.text)}\n\n"
        for number, cue in enumerate(cues, 1)
    )


def inert(text: str) -> str:
    """SRT has no escapes, so a word joiner keeps "<b>", "{\\an8}" or "9:30 ->" from being taken for markup or times."""
    return re.sub(r"<(?=\S)|\{(?=\\)|-(?=>)|\d:(?=\d+:\d+[.,]\d)", lambda found: f"{found[0]}\u2060", text)


def _cues(script: Sequence[Description]) -> list[Cue]:
    return [Cue(x.start, x.end, f"[pause {x.pause:.1f} s] {x.text}" if x.pause else x.text) for x in script]


def vtt(cues: Sequence[Cue], *notes: str) -> str:
    blocks = (f"{clock(c.start)} --> {clock(c.end)}\n{html.escape(c.text, quote=False)}" for c in cues)
    return "\n\n".join(["WEBVTT", *notes, *blocks]) + "\n"


def _txt(script: Sequence[Description], programme: Programme) -> str:
    base = programme.timebase
    header = [f"# Timecode from {base.start} at {base.frame_rate:g} frames a second\n"] if base else []
    lines = (
        f"{programme.time(c.start)} - {programme.time(c.end)}  {' '.join(c.text.split())}\n" for c in _cues(script)
    )
    return "".join([*header, *lines])


def write(name: str, script: Sequence[Description], programme: Programme | None = None) -> str:
    """The script in one of FORMATS."""
    from vidid.deliver import booth

    known = programme or Programme()
    times = [(known.time(line.start), known.time(line.end)) for line in script] if name == "csv" else []
    writers: dict[str, Callable[[], str]] = {
        "srt": lambda: srt(_cues(script)),
        "vtt": lambda: vtt(_cues(script), VTT_NOTE),
        "jsonl": lambda: msgspec.json.Encoder().encode_lines(script).decode(),
        "csv": lambda: booth.cue_sheet(script, times, known.speech),
        "txt": lambda: _txt(script, known),
        "dapt": lambda: booth.dapt(script, known.timebase),
    }
    return writers[name]()


def chosen_format(given: str | None, output: Path | None, known: Sequence[str] = FORMATS) -> str | None:
    """The format named, else the one that the output's suffix implies."""
    name = given or (output.suffix[1:].lower() if output else None)
    name = name and SUFFIXES.get(name, name)
    if name is not None and name not in known:
        raise UsageError(f"{given or output}: not a script format. Give --format as one of {', '.join(known)}.")
    return name
