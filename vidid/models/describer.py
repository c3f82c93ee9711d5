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
from vidid.vectors import Vectors

BEFORE, AFTER = "<fake_token_around_image><global-img>", "<fake_token_around_image>"
"""Around a picture's features."""


@dataclass(frozen=True)
class Context:
    """The model after some tokens. It never changes, so several answers can branch from one."""

    log_probs: NDArray[np.float32]
    cache: list[Any]
    length: int


class Describer:
    def __init__(self, folder: Path, device: str) -> None:
        self._folder, self._device = folder, device
        self._facts = json.loads((folder / "export.json").read_bytes())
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

    def features(self, pictures: Sequence[Image.Image], cells: tuple[int, int] | None = None) -> list[Vectors]:
        """Of each picture, as a single tile of so many tokens across and down. It may run beside the other methods.

        A smaller tile's patches take their places in the full grid as the checkpoint's own processor gives them.
        """
        patch, group = self._facts["patch_size"], self._facts["group"]
        side = self._facts["image_size"] // patch
        columns, rows = (group * each for each in cells) if cells else (side, side)
        tiles = (picture.resize((columns * patch, rows * patch), Image.Resampling.LANCZOS) for picture in pictures)
        positions = np.add.outer(np.arange(rows) * side // rows * side, np.arange(columns) * side // columns)
        order = np.arange(rows * columns).reshape(rows // group, group, -1, group).transpose(0, 2, 1, 3)
        grid = {"positions": positions.ravel(), "order": order.ravel()}
        return [self._vision.run({"pixels": np.asarray(tile)[None]} | grid)[0][0] for tile in tiles]

    def read(self, parts: Sequence[str | NDArray[np.float32]], after: Context | None = None) -> Context:
        """The context after these texts and pictures' features."""
        rows: list[Any] = [
            self._table[self.tokens(each)] if isinstance(each, str) else each
            for part in parts
            for each in ([part] if isinstance(part, str) else [BEFORE, part, AFTER])
        ]
        if after:
            return self._step(np.concatenate(rows), after.cache, after.length)
        _, heads, _, size = self._past[0].shape
        nothing = np.zeros((1, heads, 0, size), np.float16 if "float16" in self._past[0].type else np.float32)
        return self._step(np.concatenate(rows), [nothing] * len(self._past), 0)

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
