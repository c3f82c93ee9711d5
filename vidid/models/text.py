"""DistilBERT: text with some words masked, as vectors and as guesses at the masked words."""

import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from vidid.models.batching import token_vectors
from vidid.models.runtime import Session
from vidid.vectors import Vectors


class TextEncoder:
    def __init__(self, folder: Path, device: str) -> None:
        self._folder, self._device = folder, device
        self._limit = json.loads((folder / "export.json").read_bytes())["text_length"]
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # "[MASK]" in a user's text is only text
        self._start, self._end, self._mask = map(self._tokenizer.token_to_id, ("[CLS]", "[SEP]", "[MASK]"))
        self._encoder = Session(folder / "encoder.onnx", device)

    @cached_property
    def _words(self) -> Session:
        return Session(self._folder / "words.onnx", self._device)

    def knows(self, word: str) -> bool:
        return self._tokenizer.token_to_id(word) is not None

    def tokens(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False).ids

    def word(self, token: int) -> str:
        return self._tokenizer.id_to_token(token) or ""

    def masked(self, texts: Sequence[Sequence[str]]) -> list[tuple[Vectors, Vectors]]:
        """For each text, with a mask between each piece and the next: a vector per mask, and [CLS]'s beside each.

        Text longer than the network can read is read in parts.
        """
        return [self._masked(pieces) for pieces in texts]

    def _masked(self, pieces: Sequence[str]) -> tuple[Vectors, Vectors]:
        tokens = self.tokens(pieces[0])
        for piece in pieces[1:]:
            tokens += [self._mask or 0, *self.tokens(piece)]
        masks, wholes = [], []
        for start in range(0, len(tokens), self._limit - 2):
            part = np.array([self._start, *tokens[start : start + self._limit - 2], self._end], np.int64)
            if (part == self._mask).any():
                vectors = token_vectors(self._encoder, part[None])[0]
                masks.append(vectors[part == self._mask])
                wholes.append(np.broadcast_to(vectors[0], masks[-1].shape))
        return np.concatenate(masks), np.concatenate(wholes)

    def log_probs(self, masks: Vectors) -> Vectors:
        """(masks, tokens)"""
        return self._words.run({"vectors": masks})[0]
