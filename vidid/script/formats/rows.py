"""What the formats share: a line as it is read, what is known of the film, and the mark for a pause."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import msgspec

from vidid.clock import clock
from vidid.records import Cue, Description, Speech
from vidid.script.timecode import Timebase

PAUSE = re.compile(r"\[pause (\d+(?:\.\d+)?) s\] ")


class Row(msgspec.Struct):
    text: str
    start: float | None = None
    end: float | None = None
    pause: float = 0.0
    clip: str | None = None
    template: str | None = None
    people: list[str] = []
    confidence: float = 1.0
    origin: str = "user"


@dataclass(frozen=True)
class Programme:
    """What some formats say of the film beside its script."""

    timebase: Timebase | None = None
    speech: Sequence[Speech] = ()
    readings: Collection[float] = ()
    """The starts of the lines that read out writing."""
    duration: float | None = None
    language: str = "en"

    def time(self, seconds: float) -> str:
        return self.timebase.at(seconds) if self.timebase else clock(seconds)


def as_cues(script: Sequence[Description]) -> list[Cue]:
    return [Cue(x.start, x.end, f"[pause {x.pause:.1f} s] {x.text}" if x.pause else x.text) for x in script]


def paused(text: str, start: float | None, end: float | None) -> Row:
    pause = PAUSE.match(text)
    return Row(text[pause.end() :], start, end, float(pause[1])) if pause else Row(text, start, end)


def filled_lines(text: str) -> list[str]:
    return [line for line in re.split(r"\r\n?|\n", text) if line.strip()]
