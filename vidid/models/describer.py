"""SmolVLM2, which says in a sentence what a picture shows."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from tokenizers import Tokenizer

from vidid.models import hardware
from vidid.models.batching import Batches, LaneNetwork
from vidid.models.decoding import Sequences
from vidid.models.runtime import Session
from vidid.vectors import Vectors

QUESTION = "Describe this image in one short sentence."
"""Asked what is happening, it makes up a story."""
BEFORE = "<|im_start|>User:<fake_token_around_image><global-img>"
AFTER = "<fake_token_around_image>{question}<end_of_utterance>\nAssistant:"
"""Around a picture's features."""
MAX_TOKENS = 18
"""What would follow is seldom confirmed."""


class Describer:
    def __init__(self, folder: Path, device: str) -> None:
        self._side = json.loads((folder / "export.json").read_bytes())["image_size"]
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._table = np.load(folder / "tokens.npy", mmap_mode="r")
        self._vision, self._batches = LaneNetwork(folder / "vision.onnx", device), Batches(device)
        self.decoder = Session(folder / "decoder.onnx", device, hardware.threads_for_small())

    def see(self, picture: Image.Image) -> Vectors:
        """Its features, as a single tile. For a lane."""
        return self._vision(pixels=np.asarray(picture.resize((self._side,) * 2, Image.Resampling.LANCZOS)))[0]

    def captions(self, seen: Sequence[Vectors]) -> list[str]:
        """The likeliest first sentence for each. One that is cut short loses its last word, which may be unfinished."""
        return self._batches.map(self._captions, seen)

    def prompt(self, features: Vectors, question: str = QUESTION) -> Vectors:
        before, after = (self.embed(self.tokens(text)) for text in (BEFORE, AFTER.format(question=question)))
        return np.concatenate([before, features, after])

    def tokens(self, text: str) -> NDArray[np.int64]:
        return np.array(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def embed(self, tokens: NDArray[np.int64]) -> Vectors:
        return self._table[tokens]

    def _captions(self, seen: list[Vectors]) -> Iterator[str]:
        prompts = np.stack([self.prompt(features) for features in seen])
        sequences = Sequences(self.decoder, len(prompts), prompts.shape[1] + MAX_TOKENS)
        for tokens in sequences.likeliest(prompts, MAX_TOKENS, self._is_end, self.embed):
            text = self._tokenizer.decode(tokens).strip()
            yield text if len(tokens) < MAX_TOKENS else text.rpartition(" ")[0]

    def _is_end(self, token: int) -> bool:
        piece = self._tokenizer.decode([token])
        return not piece or "." in piece  # a control token has no text
