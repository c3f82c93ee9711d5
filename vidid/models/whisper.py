"""Whisper: the tokens of up to 30 s of sound, each with its chance and with where the model listened for it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import softmax
from tokenizers import Tokenizer

from vidid.models.runtime import Session
from vidid.models.spectrum import HOP, mel_power
from vidid.vectors import Vectors

SAMPLES, STEPS = 480_000, 1500
"""In a window: of sound, and of the encoder's output."""
MAX_TOKENS, MAX_HINT_TOKENS = 330, 100
LOOP_TOKENS, LOOP_TIMES = 12, 3
"""The same tokens, so many times running and so many in all, are a loop. They are kept once."""


@dataclass(frozen=True)
class Decoded:
    tokens: list[int]
    chances: list[float]
    attention: Vectors
    """(tokens and the end, heads, steps)"""


class Whisper:
    def __init__(self, folder: Path, device: str) -> None:
        self._facts = json.loads((folder / "export.json").read_bytes())
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._table = np.load(folder / "tokens.npy", mmap_mode="r")
        self._encoder = Session(folder / "encoder.onnx", device)
        self._decoder = Session(folder / "decoder.onnx", device, spin=True)
        self.languages: dict[str, int] = self._facts["languages"]
        """None for a checkpoint that knows only English."""

    def hear(self, windows: Sequence[Vectors]) -> list[list[Any]]:
        return [self._hear(sound) for sound in windows]

    def _hear(self, sound: Vectors) -> list[Any]:
        bands = np.log10(
            mel_power(np.pad(sound, (0, SAMPLES - len(sound))), self._facts["bands"])[: SAMPLES // HOP].T + 1e-10
        )
        return self._encoder.run_keeping(
            {"bands": np.ascontiguousarray((np.maximum(bands, bands.max() - 8) + 4) / 4)[None]}
        )[1]

    def language_chances(self, heard: list[Any]) -> dict[str, float]:
        logits = self._step(self._special("startoftranscript"), heard, None, 0)[0]
        return dict(zip(self.languages, softmax(logits[list(self.languages.values())]).tolist(), strict=True))

    def music_chance(self, heard: list[Any], language: str) -> float:
        """That its caption would begin with a note, as a song's does."""
        notes = (self._tokenizer.encode(each, add_special_tokens=False).ids for each in ("♪", " ♪", "♫", " ♫"))
        logits = self._step(self._opening(language), heard, None, 0)[0][: len(self._table)]
        return float(softmax(logits)[[tokens[0] for tokens in notes if len(tokens) == 1]].sum())

    def decode(self, windows: Sequence[list[Any]], language: str, hint: str = "") -> list[Decoded]:
        """Greedily. `hint` is text whose spellings it should follow."""
        return [self._decode(heard, language, hint) for heard in windows]

    def _decode(self, heard: list[Any], language: str, hint: str) -> Decoded:
        hinted = self._tokenizer.encode(f" {hint}", add_special_tokens=False).ids[:MAX_HINT_TOKENS]
        fed = [*self._special("startofprev"), *hinted] * bool(hint) + self._opening(language)
        (end,), cache, length = self._special("endoftext"), None, 0
        tokens: list[int] = []
        chances, attention = [], []
        while len(tokens) < MAX_TOKENS:
            result, cache = self._step(fed, heard, cache, length)
            logits, length = result[: end + 1].copy(), length + len(fed)
            logits[[each for each in self._facts["suppressed"] if each < end]] = -np.inf
            attention.append(result[len(self._table) :].reshape(-1, STEPS))
            if (token := int(logits.argmax())) == end:
                break
            fed = [token]
            tokens.append(token)
            chances.append(float(1 / np.exp(logits - logits[token]).sum()))
            if repeated := looped(tokens):
                del tokens[-repeated:], chances[-repeated:]
                break
        return Decoded(tokens, chances, np.stack([*attention, attention[-1]][: len(tokens) + 1]))

    def text(self, tokens: Sequence[int]) -> str:
        return self._tokenizer.decode(list(tokens))

    def _opening(self, language: str) -> list[int]:
        task = [self.languages[language], *self._special("transcribe")] if self.languages else []
        return [*self._special("startoftranscript"), *task, *self._special("notimestamps")]

    def _special(self, name: str) -> list[int]:
        return [self._tokenizer.token_to_id(f"<|{name}|>") or 0]

    def _step(
        self, tokens: list[int], heard: list[Any], cache: list[Any] | None, length: int
    ) -> tuple[Vectors, list[Any]]:
        past, sound = ([x for x in self._decoder.inputs if x.name.startswith(kind)] for kind in ("past.", "heard."))
        _, heads, _, size = past[0].shape
        cache = cache or [np.zeros((1, heads, 0, size), np.float16 if "float16" in past[0].type else np.float32)] * len(
            past
        )
        feed = {
            "embeddings": self._table[tokens][None].astype(np.float32),
            "positions": np.arange(length, length + len(tokens)),
            "last_position": np.array([length + len(tokens) - 1], np.int32),
            "total_length": np.array(length + len(tokens), np.int32),
        } | {item.name: value for item, value in zip([*past, *sound], [*cache, *heard], strict=True)}
        result, cache = self._decoder.run_keeping(feed)
        return result[0], cache


def looped(tokens: Sequence[int]) -> int:
    """How many of the last tokens only repeat those before them."""
    for period in range(1, len(tokens) // LOOP_TIMES + 1):
        times = max(LOOP_TIMES, -(-LOOP_TOKENS // period))
        if list(tokens[-period:]) * times == list(tokens[-period * times :]):
            return period * (times - 1)
    return 0
