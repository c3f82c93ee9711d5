"""SmolVLM2, one step at a time, so that the caller can steer it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.special import log_softmax
from tokenizers import Tokenizer

from vidid.models import hardware
from vidid.models.runtime import Session

BEFORE_PICTURE = "<|im_start|>User:<fake_token_around_image><global-img>"
AFTER_PICTURE = "<fake_token_around_image>{question}<end_of_utterance>\nAssistant:"


@dataclass(frozen=True)
class Context:
    """The model after some tokens. It never changes, so several answers can branch from one."""

    log_probs: NDArray[np.float32]
    cache: list[Any]
    length: int


class Describer:
    def __init__(self, folder: Path, device: str) -> None:
        self._folder, self._device = folder, device
        self._side = json.loads((folder / "export.json").read_bytes())["image_size"]
        self._table = np.load(folder / "tokens.npy", mmap_mode="r")
        self._vision = Session(folder / "vision.onnx", device)

    def load(self) -> None:
        """Load now what only the words need, as while a first picture is being seen."""
        _ = self._tokenizer, self._decoder

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return Tokenizer.from_file(str(self._folder / "tokenizer.json"))

    @cached_property
    def _decoder(self) -> Session:
        return Session(self._folder / "decoder.onnx", self._device, hardware.threads_for_small(), spin=True)

    @cached_property
    def _past(self) -> list[Any]:
        return [item for item in self._decoder.inputs if item.name.startswith("past.")]

    @cached_property
    def vocabulary(self) -> list[str]:
        """Each token's text; empty for the control tokens."""
        return self._tokenizer.decode_batch([[token] for token in range(len(self._table))])

    def tokens(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False).ids

    def features(self, picture: Image.Image) -> NDArray[np.float32]:
        """Of one picture, as a single tile. This is most of the work, and may run beside the other methods."""
        tile = np.asarray(picture.resize((self._side, self._side), Image.Resampling.LANCZOS))
        return self._vision.run({"pixels": tile[None]})[0][0]

    def see(self, features: NDArray[np.float32]) -> Context:
        """The context after a picture."""
        _, heads, _, size = self._past[0].shape
        nothing = np.zeros((1, heads, 0, size), np.float16 if "float16" in self._past[0].type else np.float32)
        embeddings = np.concatenate([self._table[self.tokens(BEFORE_PICTURE)], features])
        return self._step(embeddings, [nothing] * len(self._past), 0)

    def ask(self, seen: Context, question: str, opening: str = "") -> Context:
        """The context after a question about the picture and the first words of its answer."""
        return self.extend(seen, self.tokens(AFTER_PICTURE.format(question=question) + opening))

    def extend(self, context: Context, tokens: Sequence[int]) -> Context:
        return self._step(self._table[list(tokens)], context.cache, context.length)

    def _step(self, embeddings: NDArray[np.float32], cache: list[Any], length: int) -> Context:
        length += len(embeddings)
        feed = {
            "embeddings": embeddings[None],
            "last_position": np.array([length - 1], np.int32),
            "total_length": np.array(length, np.int32),
        } | {item.name: value for item, value in zip(self._past, cache, strict=True)}
        logits, cache = self._decoder.run_keeping(feed)
        return Context(log_softmax(logits[0]), cache, length)
