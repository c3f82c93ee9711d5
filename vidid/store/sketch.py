"""Many vectors at one bit a number: enough to tell, quickly, which few are worth comparing with a query exactly.

What a video's vectors share, and what all queries share, would drown the rest, so those two parts are kept exactly.
"""

import hashlib

import msgspec
import numpy as np
from numpy.typing import NDArray

from vidid.vectors import Vectors

Spans = NDArray[np.float64]
"""A start and an end in each row."""


class Sketch(msgspec.Struct, array_like=True, gc=False):
    """Of one video's keyframes or sentences."""

    axis: bytes
    """The unit vector that all queries are near, or zeros."""
    mean: memoryview
    rows: memoryview
    """For each vector: its part along the axis, the size of a bit of the rest, and its start and end."""
    signs: memoryview

    @classmethod
    def of(cls, vectors: Vectors, spans: Spans, axis: Vectors) -> "Sketch":
        along = vectors @ axis
        across = vectors - np.outer(along, axis)
        mean = across.mean(axis=0)
        rest = _rotated(across - mean)
        rows = np.vstack([along, _step(rest, np.sign(rest)), spans.T])
        parts = (mean.astype(np.float32), rows.astype(np.float32), _bits(rest > 0).T)
        return cls(axis.astype(np.float32).tobytes(), *(memoryview(part.tobytes()) for part in parts))

    @property
    def spans(self) -> Spans:
        return np.frombuffer(self.rows, np.float32).reshape(4, -1)[2:].T  # type: ignore[return-value]


class Probe:
    """A query, for the sketches that have this axis. Only the larger half of its numbers are kept, as signs."""

    def __init__(self, vector: Vectors, axis: bytes) -> None:
        direction = np.frombuffer(axis, np.float32)
        self._along = float(vector @ direction)
        self._across = (vector - self._along * direction).astype(np.float32)
        rotated = _rotated(self._across)
        is_large = np.abs(rotated) >= np.median(np.abs(rotated))
        self._signs = _bits(rotated > 0)[:, None]
        self._kept = _bits(is_large)[:, None]
        kept = int(is_large.sum())
        step = float(_step(rotated, np.sign(rotated) * is_large))
        self._products = step * (kept - 2 * np.arange(kept + 1, dtype=np.float32))
        """Its dot product with a row of signs, by how many of them differ from its own."""

    def cosines(self, sketch: Sketch) -> Vectors:
        """Estimates."""
        rows = np.frombuffer(sketch.rows, np.float32).reshape(4, -1)
        differences = np.frombuffer(sketch.signs, np.uint64).reshape(len(self._signs), -1) ^ self._signs
        differences &= self._kept
        differing = np.add.reduce(np.bitwise_count(differences), dtype=np.uint16)
        cosines = self._products.take(differing) * rows[1]
        cosines += self._along * rows[0]
        cosines += np.frombuffer(sketch.mean, np.float32).dot(self._across)
        return cosines


def _rotated(vectors: Vectors) -> Vectors:
    """By a fixed rotation that spreads each number over all: signs are flipped, then comes the Hartley transform."""
    flips = np.frombuffer(hashlib.shake_128().digest(vectors.shape[-1]), np.uint8) < 128
    spectrum = np.fft.fft(np.where(flips, -vectors, vectors), norm="ortho")
    return (spectrum.real - spectrum.imag).astype(np.float32)


def _step(vectors: Vectors, signs: Vectors) -> Vectors:
    """The scale at which the signs stand for the vectors without bias."""
    return np.vecdot(vectors, vectors) / np.maximum(np.vecdot(vectors, signs), 1e-9)


def _bits(flags: NDArray[np.bool_]) -> NDArray[np.uint64]:
    padding = [(0, 0)] * (flags.ndim - 1) + [(0, -flags.shape[-1] % 64)]
    return np.packbits(np.pad(flags, padding), axis=-1).view(np.uint64)
