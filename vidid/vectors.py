"""Embeddings."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


def unit(vectors: Vectors) -> Vectors:
    """Scaled to length 1 along the last axis."""
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def packed(vectors: Vectors) -> bytes:
    """In fp16, as an index stores them."""
    return vectors.astype(np.float16).tobytes()


def unpacked(rows: Sequence[bytes], *shape: int) -> Vectors:
    return np.frombuffer(b"".join(rows), np.float16).reshape(len(rows), *shape)  # type: ignore[return-value]
