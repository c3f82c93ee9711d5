"""SigLIP: pictures and phrases as unit vectors in one space."""

import hashlib
import io
import json
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image
from tokenizers import Tokenizer

from vidid.atomic import write_whole
from vidid.models.batching import LaneNetwork, RowNetwork, each
from vidid.vectors import Vectors, unit


class Siglip:
    def __init__(self, folder: Path, device: str) -> None:
        self._folder, self._device = folder, device
        self._facts = json.loads((folder / "export.json").read_bytes())

    @cached_property
    def _vision_tower(self) -> LaneNetwork:
        return LaneNetwork(self._folder / "image.onnx", self._device)

    @cached_property
    def _text_tower(self) -> RowNetwork:
        return RowNetwork(self._folder / "text.onnx", self._device)

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.from_file(str(self._folder / "tokenizer.json"))
        length = self._facts["text_length"]
        tokenizer.enable_truncation(length)
        pad = "<pad>" if tokenizer.token_to_id("<eos>") else "</s>"  # in SigLIP 2's vocabulary, "</s>" is HTML
        tokenizer.enable_padding(length=length, pad_id=tokenizer.token_to_id(pad) or 0)
        return tokenizer

    def pictures(self, pictures: Sequence[Image.Image]) -> Vectors:
        return np.stack(each(self._picture, pictures, self._device))

    def _picture(self, picture: Image.Image) -> Vectors:
        size = (self._facts["image_size"],) * 2
        return self._vision_tower(pixels=np.asarray(picture.resize(size, Image.Resampling.BICUBIC)))[0]

    def texts(self, texts: Sequence[str]) -> Vectors:
        tokens = np.array([self._tokenizer.encode(text.lower()).ids for text in texts], np.int64)
        return self._text_tower(tokens)

    def phrases(self, phrases: Sequence[str]) -> Vectors:
        """As `texts`, for fixed lists that every video needs: they are kept in the model cache."""
        path = self._folder / "phrases-2" / f"{hashlib.sha256(repr(list(phrases)).encode()).hexdigest()[:24]}.npy"
        with suppress(OSError, ValueError, EOFError):
            return np.load(path)
        vectors = self.texts(phrases)
        np.save(buffer := io.BytesIO(), vectors)
        with suppress(OSError):  # a shared cache may be read-only
            path.parent.mkdir(exist_ok=True)
            write_whole(path, buffer.getvalue())
        return vectors

    def concepts(self, wordings: Sequence[Sequence[str]]) -> Vectors:
        """One vector for each list of wordings. Their mean is steadier than any one of them."""
        vectors = self.phrases([phrase for each in wordings for phrase in each])
        groups = np.split(vectors, np.cumsum([len(each) for each in wordings])[:-1])
        return unit(np.stack([group.mean(axis=0) for group in groups]))

    def logits(self, pictures: Vectors, texts: Vectors) -> Vectors:
        """SigLIP's log-odds that each text is each picture's caption."""
        return self.log_odds(pictures @ texts.T)

    def log_odds(self, cosines: Vectors) -> Vectors:
        return cosines * self._facts["logit_scale"] + self._facts["logit_bias"]
