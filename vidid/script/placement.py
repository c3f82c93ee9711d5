"""Giving each line its time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from vidid.intervals import Interval, overlap, touching
from vidid.script.gaps import MIN_OVERLAP_SECONDS, rooms, start_in

LEAD_SECONDS = 1.5
"""How long before its picture a line may start, if it would not fit otherwise."""
LAG_SECONDS = 1.5
"""How long a line may run on into what comes next."""
BREATH_SECONDS = 0.2
SHOWN_SECONDS = 1.0
"""A line that stops the film stays on screen for this long after it, so that players show it."""


@dataclass(frozen=True)
class Placement:
    wording: int
    start: float
    end: float
    pause: float = 0.0


def seconds_for(words: int, wpm: int) -> float:
    """Rounded up, and a millisecond more, so that rounded times never make a line too fast."""
    return (math.ceil(words * 60_000 / wpm) + 1) / 1000


def place(
    span: Interval, lengths: Sequence[float], gaps: Sequence[Interval], free_from: float, next_start: float
) -> Placement | None:
    """The longest wording that can be spoken in a gap while `span` is on screen.

    One that starts with the picture and ends before the next line is due beats a longer one that does not.
    """
    on_time = (span[0], min(span[1] + LAG_SECONDS, next_start))
    early = (span[0] - LEAD_SECONDS, on_time[1])
    late = (span[0] - LEAD_SECONDS, span[1] + LAG_SECONDS)
    for earliest, latest in (on_time, early, late):
        for wording, seconds in enumerate(lengths):
            for room in rooms(touching(gaps, span), (max(earliest, free_from), latest)):
                if (wanted := start_in(room, seconds, span[0])) is None:
                    continue
                start = math.ceil(round(wanted * 1000, 3)) / 1000
                end = round(start + seconds, 3)
                together = overlap((start, end), span) >= min(MIN_OVERLAP_SECONDS, (span[1] - span[0]) / 2)
                if end <= round(room[1], 3) and together:
                    return Placement(wording, start, end)
    return None


def place_with_pause(span: Interval, seconds: float, gaps: Sequence[Interval]) -> Placement:
    """The film stops at the start for `pause`; the rest of the line is spoken over the gap that follows."""
    start, end = max(rooms(gaps, span), key=lambda room: room[1] - room[0], default=span[:1] * 2)
    end = min(end, start + seconds)
    pause = math.ceil(round((seconds - (end - start)) * 10, 3)) / 10
    return Placement(0, round(start, 3), round(end if end > start else min(start + SHOWN_SECONDS, span[1]), 3), pause)


def turns(spans: Sequence[Interval]) -> list[Interval]:
    """Spans in order of start, cut so that none overlaps the next and each keeps some time."""
    starts: list[float] = []
    reach = 0.0
    for start, end in spans:
        earliest = min(starts[-1] + SHOWN_SECONDS, (starts[-1] + end) / 2) if starts and start < reach else start
        starts.append(round(max(start, earliest, starts[-1] + 0.001 if starts else 0), 3))
        reach = end
    return [
        (start, min(max(span[1], round(start + 0.001, 3)), following))
        for start, span, following in zip(starts, spans, [*starts[1:], math.inf], strict=False)
    ]
