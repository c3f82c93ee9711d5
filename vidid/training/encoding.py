"""The text encoder's vectors for a corpus. It is frozen, so they are worked out once and kept."""

import hashlib
import io
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from vidid.atomic import write_whole
from vidid.fillin.text_features import encode
from vidid.models.cache import cache_root
from vidid.models.loader import Models
from vidid.models.registry import DISTILBERT
from vidid.progress import Reporter
from vidid.training.corpora import Document

CHUNK = 100
"""Documents to a file, so that a stopped run loses little."""


def encoded(documents: Sequence[Document], models: Models, reporter: Reporter) -> list[NDArray[np.float16]]:
    """For each document, a row per blank."""
    vectors = []
    with reporter.task("Reading the corpora", len(documents)) as advance:
        for start in range(0, len(documents), CHUNK):
            chunk = documents[start : start + CHUNK]
            key = repr((models.device, [[line.pieces for line in each.lines] for each in chunk]))
            path = cache_root() / "training" / f"{hashlib.sha256(key.encode()).hexdigest()[:24]}.npy"
            if not path.exists():
                rows = [rows for each in chunk for rows in encode(each.lines, models.open(DISTILBERT))]
                np.save(buffer := io.BytesIO(), np.concatenate(rows).astype(np.float16))
                path.parent.mkdir(parents=True, exist_ok=True)
                write_whole(path, buffer.getvalue())
            counts = [sum(map(len, each.people)) for each in chunk]
            vectors += np.split(np.load(path), np.cumsum(counts)[:-1])
            advance(start + len(chunk))
    return vectors
