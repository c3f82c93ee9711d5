"""Giving each line its time."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from vidid.intervals import Interval, overlap, touching
from vidid.script.gaps import MIN_OVERLAP_SECONDS, rooms, start_in

LEAD_SECONDS = 1.5
"""How long before its picture a line may start, if it would not fit otherwise."""
LAG_SECONDS = 1.5
"""How long a line may run on into what comes next."""
BREATH_SECONDS = 0.2
SHORTEST_SHARE, OFF_COST, MAX_OFF_SECONDS = 0.6, 0.05, 6.0
"""What any wording keeps of a line's worth, and what is lost for each second that it starts early or late."""
FORGOTTEN_SECONDS = 10.0
"""Lines that ended this long before a claim are in the way of no later one."""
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


@dataclass(frozen=True)
class Claim:
    """A line's claim to the gaps: when its picture is on screen, and how long each of its wordings takes."""

    span: Interval
    lengths: Sequence[float]
    worth: float = 1.0
    reach: float = 0.0
    """Seconds by which it may also be spoken before or after its picture."""


def fit(claims: Sequence[Claim], gaps: Sequence[Interval]) -> list[Placement | None]:
    """Lengths and places for a whole script, in order, by dynamic programming as in Rescribe (Pavel et al. 2020).

    A state is a way to say the lines so far. Only those are kept that no other beats in both value and free time.
    """
    states: list[tuple[float, float, Any]] = [(0.0, 0.0, None)]  # free from, value, and a chain of placements
    for claim in claims:
        grown: list[tuple[float, float, Any]] = [
            (free_from, value, (None, chain)) for free_from, value, chain in states
        ]
        for free_from, value, chain in states:
            grown += (
                (p.end + BREATH_SECONDS, value + gain, (p, chain)) for p, gain in _options(claim, gaps, free_from)
            )
        states = []
        for state in sorted(grown, key=lambda state: (max(state[0], claim.span[0] - FORGOTTEN_SECONDS), -state[1])):
            if not states or state[1] > states[-1][1] + 1e-6:
                states.append(state)
    placements, chain = [], states[-1][2]
    while chain:
        placements.append(chain[0])
        chain = chain[1]
    return placements[::-1]


def _options(claim: Claim, gaps: Sequence[Interval], free_from: float) -> Iterator[tuple[Placement, float]]:
    span = (claim.span[0] - claim.reach, claim.span[1] + claim.reach)
    window = (max(free_from, span[0] - LEAD_SECONDS), span[1] + LAG_SECONDS)
    for room, (wording, seconds) in product(rooms(touching(gaps, span), window), enumerate(claim.lengths)):
        for early in (0.0, LEAD_SECONDS / 2, LEAD_SECONDS):
            if (wanted := start_in(room, seconds, claim.span[0] - early)) is None:
                continue
            start = math.ceil(round(wanted * 1000, 3)) / 1000
            end = round(start + seconds, 3)
            together = overlap((start, end), span) >= min(MIN_OVERLAP_SECONDS, (span[1] - span[0]) / 2, seconds / 2)
            if end <= round(room[1], 3) and together:
                share = SHORTEST_SHARE + (1 - SHORTEST_SHARE) * seconds / max(claim.lengths)
                off = min(MAX_OFF_SECONDS, abs(start - claim.span[0]))
                yield Placement(wording, start, end), claim.worth * (share - OFF_COST * off)


def place_with_pause(span: Interval, seconds: float, gaps: Sequence[Interval], latest: float = math.inf) -> Placement:
    """The film stops at the start for `pause`; the rest of the line is spoken over the gap that follows.

    It starts no later than `latest`.
    """
    soon = [room for room in rooms(gaps, span) if room[0] <= latest]
    start, end = max(soon, key=lambda room: room[1] - room[0], default=span[:1] * 2)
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
