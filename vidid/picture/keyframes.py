"""Choosing the frames that stand for a shot."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from PIL import Image

from vidid.picture.sampling import Sample
from vidid.records import Keyframe, Shot

STRETCH_SECONDS = 4.0
"""One keyframe for about this much of a shot: the time that a line and a breath take."""
THUMBNAIL_SIDE = 768
"""The longer side of a stored keyframe. The describer reads these, at 512 pixels."""


@dataclass(frozen=True)
class Stretch:
    """The part of a shot that a keyframe stands for. `row` is its place among the video's keyframes."""

    row: int
    shot: int
    start: float
    end: float
    keyframe: Keyframe


class KeyframePicker:
    """Is given one shot's samples in order, and holds only a few seconds of them."""

    def __init__(self) -> None:
        self._waiting: list[tuple[Sample, int]] = []

    def add(self, sample: Sample, interest: int) -> Sample | None:
        """A keyframe, once enough of the shot has passed that what remains will deserve its own."""
        self._waiting.append((sample, interest))
        start = self._waiting[0][0].time
        if sample.time - start < 1.5 * STRETCH_SECONDS:
            return None
        ready = [each for each in self._waiting if each[0].time - start < STRETCH_SECONDS]
        del self._waiting[: len(ready)]
        return _best(ready)

    def finish(self) -> Sample:
        return _best(self._waiting)


def _best(samples: Sequence[tuple[Sample, int]]) -> Sample:
    """Sharp, near the middle, and with the most to see in it."""
    sharpness = np.array([_sharpness(sample.picture) for sample, _ in samples])
    interest = np.array([min(count, 2) for _, count in samples])
    off_centre = np.abs(np.linspace(-1, 1, len(samples)))
    return samples[int(np.argmax(sharpness / (sharpness.max() + 1e-6) + 0.5 * interest - 0.4 * off_centre))][0]


def _sharpness(picture: Image.Image) -> float:
    grey = np.asarray(picture.convert("L").reduce(2), np.int16)
    return float(np.abs(np.diff(grey, 2, axis=1)).sum()) / grey.size


def stretches(shots: Sequence[Shot]) -> Iterator[Stretch]:
    row = 0
    for shot in shots:
        halfway = [round((a.time + b.time) / 2, 3) for a, b in pairwise(shot.keyframes)]
        for keyframe, (start, end) in zip(shot.keyframes, pairwise([shot.start, *halfway, shot.end]), strict=True):
            yield Stretch(row, shot.id, start, end, keyframe)
            row += 1
