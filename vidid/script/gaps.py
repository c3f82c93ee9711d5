"""Where a line may be spoken."""

import math
from collections.abc import Sequence

from vidid.intervals import Interval, complement, intersection, overlap, touching
from vidid.records import Description, Speech

MIN_GAP_SECONDS = 1.5
"""A shorter silence is a pause in the conversation."""
MIN_OVERLAP_SECONDS = 0.5
"""What a line tells must be on screen for this long while it is spoken."""
MARGIN_SECONDS = 0.1
"""Kept clear on each side of speech, whose edges are never exact."""


def find_gaps(speech: Sequence[Speech], duration: float) -> list[Interval]:
    silences = complement(((each.start, each.end) for each in speech), (0.0, duration))
    return [
        (round(start + MARGIN_SECONDS * (start > 0), 3), round(end - MARGIN_SECONDS * (end < duration), 3))
        for start, end in silences
        if end - start >= MIN_GAP_SECONDS
    ]


def rooms(gaps: Sequence[Interval], window: Interval) -> list[Interval]:
    """The parts of the gaps in which a line that must keep to this window can be spoken."""
    return intersection([window], gaps) if window[0] < window[1] else []


def start_in(room: Interval, seconds: float, wanted: float) -> float | None:
    """When a line starts that is as near to `wanted` as the room allows; None if it does not fit."""
    return max(room[0], min(wanted, room[1] - seconds)) if room[0] <= room[1] - seconds else None


def room_of(place: int, lines: Sequence[Description], gaps: Sequence[Interval]) -> Interval:
    """All the time that one of these lines, which are in order, could have: its own, and what is free around it."""
    line = lines[place]
    first = lines[place - 1].end + MARGIN_SECONDS if place else 0.0
    last = lines[place + 1].start - MARGIN_SECONDS if place + 1 < len(lines) else math.inf
    free = rooms(touching(gaps, (line.start, line.end)), (first, last))
    start, end = max(free, key=lambda room: overlap(room, (line.start, line.end)), default=(line.start, line.end))
    return round(min(start, line.start), 3), round(max(end, line.end), 3)
