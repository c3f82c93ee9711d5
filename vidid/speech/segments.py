"""Cutting speech where the voice changes, as the segmenter hears it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from scipy.ndimage import uniform_filter1d

from vidid.intervals import Interval, intersection, touching
from vidid.models.segmenter import CHUNK_SECONDS, FRAME_SECONDS, Segmenter
from vidid.speech.recording import Recording

MIDDLE_SECONDS = CHUNK_SECONDS / 2
"""Only the middle of each chunk is used, where the segmenter has heard both sides."""
SMOOTHING_FRAMES = 11
"""A voice that leads for less than about half of these is a flicker."""


@dataclass
class Segmentation:
    stretches: list[Interval]
    """The speech, cut wherever another voice takes the lead."""
    overlaps: list[Interval]
    """Where two speak at once."""


def segmented(sound: Recording, speech: Sequence[Interval], segmenter: Segmenter) -> Segmentation:
    changes, overlaps = [0.0], []
    for start in np.arange(0, speech[-1][1], MIDDLE_SECONDS).tolist():
        middle = (start, start + MIDDLE_SECONDS)
        if not touching(speech, middle):
            continue
        first = max(0.0, start - MIDDLE_SECONDS / 2)
        chances = uniform_filter1d(segmenter(sound[first, first + CHUNK_SECONDS]), SMOOTHING_FRAMES, axis=0)
        changes += [time for _, (time, _) in _runs(chances.argmax(axis=1).tolist(), first) if start <= time < middle[1]]
        are_two = ((chances > 0.5).sum(axis=1) > 1).tolist()
        overlaps += intersection([span for is_overlap, span in _runs(are_two, first) if is_overlap], [middle])
    between = [(start, end) for start, end in zip(changes, [*changes[1:], np.inf], strict=True) if start < end]
    return Segmentation(intersection(speech, between), intersection(overlaps, speech))


def _runs(frames: Sequence[int], start: float) -> Iterator[tuple[int, Interval]]:
    for value, run in groupby(frames):
        end = round(start + len(list(run)) * FRAME_SECONDS, 3)
        yield value, (start, end)
        start = end
