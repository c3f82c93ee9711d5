"""BLIP, which captions a picture. It shares no weights with SmolVLM2, and so makes up other things."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from PIL import Image
from tokenizers import Tokenizer

from vidid.models import hardware
from vidid.models.batching import Batches, LaneNetwork
from vidid.models.decoding import Sequences
from vidid.models.runtime import Session
from vidid.vectors import Vectors

PROMPT = "a picture of"
"""Every caption began so in its training."""
MAX_TOKENS = 18


class Blip:
    def __init__(self, folder: Path, device: str) -> None:
        self._facts = json.loads((folder / "export.json").read_bytes())
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.prompt = [self._facts["start"], *self._tokenizer.encode(PROMPT, add_special_tokens=False).ids]
        self._vision, self._batches = LaneNetwork(folder / "vision.onnx", device), Batches(device)
        self._memory = Session(folder / "memory.onnx", device, hardware.threads_for_small())
        self._decoder = Session(folder / "decoder.onnx", device, hardware.threads_for_small())

    def see(self, picture: Image.Image) -> Vectors:
        """Its features. For a lane."""
        size = (self._facts["image_size"],) * 2
        return self._vision(pixels=np.asarray(picture.resize(size, Image.Resampling.BICUBIC)))[0]

    def captions(self, seen: Sequence[Vectors]) -> list[str]:
        return self._batches.map(self._captions, seen)

    def sequences(self, seen: Sequence[Vectors]) -> Sequences:
        memory = self._memory.run_kept({"features": np.stack(seen)})
        return Sequences(self._decoder, len(seen), len(self.prompt) + MAX_TOKENS, memory)

    def _captions(self, seen: list[Vectors]) -> Iterator[str]:
        prompts = np.array([self.prompt] * len(seen), np.int64)
        for tokens in self.sequences(seen).likeliest(prompts, MAX_TOKENS, lambda token: token == self._facts["end"]):
            yield self._tokenizer.decode(tokens).replace(" ' s", "'s").replace(" - ", "-")
