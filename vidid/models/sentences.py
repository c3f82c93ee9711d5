"""MiniLM: sentences as unit vectors that are near when they mean the same."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from vidid.models.batching import Batches, token_vectors
from vidid.models.runtime import Session
from vidid.vectors import Vectors, unit

MAX_TOKENS = 64


class SentenceEncoder:
    def __init__(self, folder: Path, device: str) -> None:
        self._session, self._tokenizer = (
            Session(folder / "encoder.onnx", device),
            Tokenizer.from_file(str(folder / "tokenizer.json")),
        )
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)
        self._batches = Batches(device)
        self._known: dict[str, Vectors] = {}

    def __call__(self, texts: Sequence[str]) -> Vectors:
        """Those of the last call are remembered."""
        known = {text: self._known[text] for text in texts if text in self._known}
        new = [text for text in dict.fromkeys(texts) if text not in known]
        self._known = known = known | dict(zip(new, self.encoded(new), strict=True))
        return np.stack([known[text] for text in texts])

    def encoded(self, texts: Sequence[str]) -> list[Vectors]:
        """Texts of one length go together."""
        by_length: dict[int, dict[str, list[int]]] = defaultdict(dict)
        for text in texts:
            tokens = self._tokenizer.encode(text).ids
            by_length[len(tokens)][text] = tokens
        vectors: dict[str, Vectors] = {}
        for own in by_length.values():
            vectors |= zip(own, self._batches.map(self._means, list(own.values())), strict=True)
        return [vectors[text] for text in texts]

    def _means(self, texts: Sequence[list[int]]) -> Vectors:
        return unit(token_vectors(self._session, np.array(texts)).mean(axis=1))
