"""Many vectors at one bit a number: enough to tell, quickly, which few are worth comparing with a query exactly."""

import msgspec
import numpy as np
from numpy.typing import NDArray

from vidid.vectors import Vectors

Spans = NDArray[np.float64]
"""A start and an end in each row."""


class Sketch(msgspec.Struct, array_like=True):
    """Of one video's keyframes or sentences. The signs are taken about their mean, which they largely share."""

    mean: memoryview
    lengths: memoryview
    signs: memoryview
    times: memoryview

    @classmethod
    def of(cls, vectors: Vectors, spans: Spans) -> "Sketch":
        mean = vectors.mean(axis=0)
        lengths = np.linalg.norm(vectors - mean, axis=1)
        parts = (mean.astype(np.float32), lengths.astype(np.float32), _bits(vectors > mean).T, spans.astype(np.float32))
        return cls(*(memoryview(part.tobytes()) for part in parts))

    @property
    def spans(self) -> Spans:
        return np.frombuffer(self.times, np.float32).reshape(-1, 2)  # type: ignore[return-value]


class Probe:
    """A query, of which the signs of the larger half of the numbers are kept."""

    def __init__(self, vector: Vectors) -> None:
        is_large = np.abs(vector) >= np.median(np.abs(vector))
        self._vector = vector.astype(np.float32)
        self._signs = _bits(vector > 0)[:, None]
        self._kept = _bits(is_large)[:, None]
        self._count = int(is_large.sum())

    def cosines(self, sketch: Sketch) -> Vectors:
        """Estimates. For small angles from the perpendicular, the share of signs that agree is linear in the cosine."""
        differences = np.frombuffer(sketch.signs, np.uint64).reshape(len(self._signs), -1) ^ self._signs
        differences &= self._kept
        differing = np.bitwise_count(differences).sum(axis=0, dtype=np.uint16)
        agreement = 1 - differing * np.float32(2 / self._count)
        of_mean = np.frombuffer(sketch.mean, np.float32) @ self._vector
        return of_mean + agreement * np.frombuffer(sketch.lengths, np.float32)


def _bits(flags: NDArray[np.bool_]) -> NDArray[np.uint64]:
    padding = [(0, 0)] * (flags.ndim - 1) + [(0, -flags.shape[-1] % 64)]
    return np.packbits(np.pad(flags, padding), axis=-1).view(np.uint64)
