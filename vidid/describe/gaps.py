"""Where a line may be spoken."""

from collections.abc import Sequence

from vidid.intervals import Interval, complement
from vidid.records import Speech

MIN_GAP_SECONDS = 1.5
"""A shorter silence is a pause in the conversation."""
MARGIN_SECONDS = 0.1
"""Kept clear on each side of speech, whose edges are never exact."""


def find_gaps(speech: Sequence[Speech], duration: float) -> list[Interval]:
    silences = complement(((each.start, each.end) for each in speech), (0.0, duration))
    return [
        (round(start + MARGIN_SECONDS * (start > 0), 3), round(end - MARGIN_SECONDS * (end < duration), 3))
        for start, end in silences
        if end - start >= MIN_GAP_SECONDS
    ]
