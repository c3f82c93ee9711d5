"""BLIP, which captions a picture. It shares no weights with SmolVLM2, and so makes up other things."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from tokenizers import Tokenizer

from vidid.models.runtime import Session

PROMPT = "a picture of"
"""Every caption began so in its training."""
MAX_TOKENS = 18

Seen = dict[str, NDArray[np.floating]]


class Blip:
    def __init__(self, folder: Path, device: str) -> None:
        self._facts = json.loads((folder / "export.json").read_bytes())
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._vision = Session(folder / "vision.onnx", device)
        self._decoder = Session(folder / "decoder.onnx", device)

    def caption(self, picture: Image.Image) -> str:
        seen = self.see(picture)
        prompt = [self._facts["start"], *self._tokenizer.encode(PROMPT, add_special_tokens=False).ids]
        tokens: list[int] = []
        while len(tokens) < MAX_TOKENS and self._facts["end"] not in tokens:
            tokens.append(int(self.logits(seen, prompt + tokens)[-1].argmax()))
        return self._tokenizer.decode(tokens).replace(" ' s", "'s").replace(" - ", "-")

    def see(self, picture: Image.Image) -> Seen:
        side = self._facts["image_size"]
        pixels = np.asarray(picture.resize((side, side), Image.Resampling.BICUBIC))
        names = [item.name for item in self._decoder.inputs if item.name.startswith("seen.")]
        return dict(zip(names, self._vision.run({"pixels": pixels[None]}), strict=True))

    def logits(self, seen: Seen, tokens: list[int]) -> NDArray[np.float32]:
        """Of the token that follows each of these."""
        return self._decoder.run({"tokens": np.array([tokens], np.int64), **seen})[0][0]
