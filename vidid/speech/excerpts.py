"""Cutting stretches out of a stream of sound, without holding more of it than one stretch."""

from collections.abc import Iterable, Iterator

import numpy as np

from vidid.intervals import Interval
from vidid.models.speech_detector import SAMPLE_RATE
from vidid.vectors import Vectors


def excerpts(blocks: Iterable[Vectors], spans: Iterable[Interval]) -> Iterator[Vectors]:
    """The spans come in order of start. What lies past the end of the sound is silence."""
    blocks, held, first = iter(blocks), np.zeros(0, np.float32), 0
    for span in spans:
        start, end = (round(time * SAMPLE_RATE) for time in span)
        while True:
            passed = min(len(held), max(0, start - first))
            held, first = held[passed:], first + passed
            if first + len(held) >= end or (block := next(blocks, None)) is None:
                break
            held = np.concatenate([held, block])
        yield np.pad(own := held[: end - start], (0, end - start - len(own)))
