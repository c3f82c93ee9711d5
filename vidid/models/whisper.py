"""Whisper: the tokens of up to 30 s of sound, each with its chance and with where the model listened for it."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import softmax
from tokenizers import Tokenizer
from tokenizers.decoders import DecodeStream

from vidid.intervals import Interval
from vidid.models.runtime import Session
from vidid.models.spectrum import HOP, mel_power
from vidid.models.speech_detector import SAMPLE_RATE
from vidid.vectors import Vectors

WINDOW_SECONDS, STEP_SECONDS = 30, 0.02
PASS_SECONDS, CLOSING_SECONDS = (15, 20, 25, WINDOW_SECONDS), 3.0
"""The encoder is given the shortest of these that leaves so much silence after the sound, by which the decoder knows
to stop. It was trained on whole windows, but half of one takes two fifths of the time."""
MAX_TOKENS, MAX_HINT_TOKENS, MAX_EARLIER_TOKENS = 330, 90, 20
"""With the opening, they fill the decoder's 448 positions."""
LOOP_TOKENS, LOOP_TIMES = 12, 3
"""The same tokens, so many times running and so many in all, are a loop. They are kept once."""
STANDARD_CODES = {"jw": "jv"}
"""Where Whisper's code for a language is not BCP 47's."""
UNHEARD = -1e4
"""Added to the attention's logits for the steps that the decoder is not to hear."""


@dataclass(frozen=True)
class Encoded:
    layers: list[Any]
    """The keys and values for each layer of the decoder, on the device."""
    steps: int
    sound_steps: int
    """Those before the closing silence."""


@dataclass(frozen=True)
class Decoded:
    tokens: list[int]
    texts: list[str]
    """What each token adds. One that ends in the middle of a character adds nothing yet."""
    chances: list[float]
    attention: Vectors
    """(tokens and the end, heads, steps of the sound)"""


class Whisper:
    def __init__(self, folder: Path, device: str) -> None:
        self._facts = json.loads((folder / "export.json").read_bytes())
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._table = np.load(folder / "tokens.npy", mmap_mode="r")
        self._encoder = Session(folder / "encoder.onnx", device)
        self._decoder = Session(folder / "decoder.onnx", device, spin=True)
        self._past = [item for item in self._decoder.inputs if item.name.startswith("past.")]
        self._heard = [item for item in self._decoder.inputs if item.name.startswith("heard.")]
        self.languages = {STANDARD_CODES.get(code, code): token for code, token in self._facts["languages"].items()}
        """Empty for a checkpoint that knows only English."""

    def encode(self, sound: Vectors) -> Encoded:
        seconds = len(sound) / SAMPLE_RATE
        length = next((length for length in PASS_SECONDS if length >= seconds + CLOSING_SECONDS), WINDOW_SECONDS)
        samples = length * SAMPLE_RATE
        padded = np.pad(sound[:samples], (0, max(0, samples - len(sound))))
        bands = np.log10(mel_power(padded, self._facts["bands"])[: samples // HOP].T + 1e-10)
        bands = (np.maximum(bands, bands.max() - 8) + 4) / 4
        _, layers = self._encoder.run_keeping({"bands": np.ascontiguousarray(bands)[None]})
        steps = round(samples / SAMPLE_RATE / STEP_SECONDS)
        return Encoded(layers, steps, min(steps, math.ceil(seconds / STEP_SECONDS)))

    def language_chances(self, sound: Encoded, part: Interval) -> dict[str, float]:
        """Of a part of the sound, in seconds from its start."""
        if not self.languages:
            return {"en": 1.0}
        logits, _ = self._step(self._special("startoftranscript"), sound, part=part)
        return dict(zip(self.languages, softmax(logits[list(self.languages.values())]).tolist(), strict=True))

    def music_chance(self, sound: Encoded, language: str, part: Interval) -> float:
        """That its caption would begin with a note, as a song's does."""
        notes = (self._tokenizer.encode(note, add_special_tokens=False).ids for note in ("♪", " ♪", "♫", " ♫"))
        logits, _ = self._step(self._opening(language), sound, part=part)
        return float(softmax(logits[: len(self._table)])[[tokens[0] for tokens in notes if len(tokens) == 1]].sum())

    def decode(self, sound: Encoded, language: str, hint: str = "", earlier: str = "") -> Decoded:
        """Greedily. `hint` is text whose spellings it should follow, and `earlier` what was just said."""
        fed = self._opening(language)
        if context := self._tokens(hint)[:MAX_HINT_TOKENS] + self._tokens(earlier)[-MAX_EARLIER_TOKENS:]:
            fed = [*self._special("startofprev"), *context, *fed]
        (end,) = self._special("endoftext")
        suppressed = [token for token in self._facts["suppressed"] if token < end]
        cache, length = None, 0
        tokens: list[int] = []
        chances, attention = [], []
        while len(tokens) < MAX_TOKENS:
            result, cache = self._step(fed, sound, cache, length)
            length += len(fed)
            logits = result[: end + 1].copy()
            logits[suppressed] = -np.inf
            attention.append(result[len(self._table) :].reshape(-1, sound.steps)[:, : sound.sound_steps].copy())
            if (token := int(logits.argmax())) == end:
                break
            fed = [token]
            tokens.append(token)
            chances.append(float(1 / np.exp(logits - logits[token]).sum()))
            if repeated := looped(tokens):
                del tokens[-repeated:], chances[-repeated:]
                break
        stream = DecodeStream(skip_special_tokens=True)
        texts = [stream.step(self._tokenizer, token) or "" for token in tokens]
        return Decoded(tokens, texts, chances, np.stack([*attention, attention[-1]][: len(tokens) + 1]))

    def _tokens(self, text: str) -> list[int]:
        return self._tokenizer.encode(f" {text}", add_special_tokens=False).ids if text else []

    def _opening(self, language: str) -> list[int]:
        task = [self.languages[language], *self._special("transcribe")] if self.languages else []
        return [*self._special("startoftranscript"), *task, *self._special("notimestamps")]

    def _special(self, name: str) -> list[int]:
        return [self._tokenizer.token_to_id(f"<|{name}|>") or 0]

    def _step(
        self,
        tokens: list[int],
        sound: Encoded,
        cache: list[Any] | None = None,
        length: int = 0,
        part: Interval | None = None,
    ) -> tuple[Vectors, list[Any]]:
        """`cache` holds `length` earlier tokens. With `part`, the decoder hears nothing else of the sound."""
        if cache is None:
            _, heads, _, size = self._past[0].shape
            element = np.float16 if "float16" in self._past[0].type else np.float32
            cache = [np.zeros((1, heads, 0, size), element)] * len(self._past)
        mask = np.zeros(sound.steps, np.float32)
        if part:
            mask[: int(part[0] / STEP_SECONDS)] = mask[math.ceil(part[1] / STEP_SECONDS) :] = UNHEARD
        feed = {
            "embeddings": self._table[tokens][None].astype(np.float32),
            "positions": np.arange(length, length + len(tokens)),
            "last_position": np.array([length + len(tokens) - 1], np.int32),
            "total_length": np.array(length + len(tokens), np.int32),
            "mask": mask,
        }
        kept = zip([*self._past, *self._heard], [*cache, *sound.layers], strict=True)
        result, cache = self._decoder.run_keeping(feed | {item.name: value for item, value in kept})
        return result[0], cache


def looped(tokens: Sequence[int]) -> int:
    """How many of the last tokens only repeat those before them."""
    for period in range(1, len(tokens) // LOOP_TIMES + 1):
        times = max(LOOP_TIMES, -(-LOOP_TOKENS // period))
        if list(tokens[-period:]) * times == list(tokens[-period * times :]):
            return period * (times - 1)
    return 0
