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


def encoded(documents: Sequence[Document], models: Models, reporter: Reporter) -> list[NDArray[np.float16]]:
    """For each document, a row per blank. Each is kept alone, so a stopped run or a new film costs little."""
    vectors = []
    with reporter.task("Reading the texts", len(documents)) as advance:
        for number, document in enumerate(documents, 1):
            key = repr((models.device, [line.pieces for line in document.lines]))
            path = cache_root() / "training" / f"{hashlib.sha256(key.encode()).hexdigest()[:24]}.npy"
            if not path.exists():
                rows = [row for rows in encode(document.lines, models.open(DISTILBERT)) for row in rows]
                np.save(buffer := io.BytesIO(), np.array(rows, np.float16))
                path.parent.mkdir(parents=True, exist_ok=True)
                write_whole(path, buffer.getvalue())
            vectors.append(np.load(path))
            advance(number)
    return vectors
