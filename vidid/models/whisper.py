"""Whisper: the tokens of up to 30 s of sound, each with its chance and with where the model listened for it."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import softmax
from tokenizers import Tokenizer
from tokenizers.decoders import DecodeStream

from vidid.intervals import Interval
from vidid.models.batching import FEEDING, Gatherer
from vidid.models.decoding import Sequences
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


@dataclass
class Encoded:
    features: Vectors
    """A row for each step."""
    sound_steps: int
    """Those before the closing silence."""
    memory: dict[str, Any] | None = None
    """The decoder's keys and values for it alone, on the device, once they have been needed."""


@dataclass(frozen=True)
class Decoded:
    tokens: list[int]
    texts: list[str]
    """What each token adds. One that ends in the middle of a character adds nothing yet."""
    chances: list[float]
    attention: Vectors
    """(tokens and the end, heads, steps of the sound)"""


@dataclass
class _Row:
    """One sound's place in a batch."""

    sound: Encoded
    prompt: list[int]
    tokens: list[int] = field(default_factory=list)
    chances: list[float] = field(default_factory=list)
    attention: list[Vectors] = field(default_factory=list)
    is_over: bool = False

    def take(self, choice: Vectors, end: int) -> None:
        self.attention.append(choice[2:].reshape(-1, len(self.sound.features))[:, : self.sound.sound_steps].copy())
        if (token := int(choice[0])) != end:
            self.tokens.append(token)
            self.chances.append(float(choice[1]))
        if repeated := looped(self.tokens):
            del self.tokens[-repeated:], self.chances[-repeated:]
        self.is_over = token == end or repeated > 0 or len(self.tokens) >= MAX_TOKENS


class Whisper:
    """It may be called from so many `lanes`. On a GPU their windows are then encoded and decoded together."""

    def __init__(self, folder: Path, device: str) -> None:
        self._facts = json.loads((folder / "export.json").read_bytes())
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._table = np.load(folder / "tokens.npy", mmap_mode="r")
        self._encoder, self._memory = (Session(folder / f"{name}.onnx", device) for name in ("encoder", "memory"))
        self._decoder = Session(folder / "decoder.onnx", device, spin=True)
        self._encode, self._decode = Gatherer(self._encode_together, device), Gatherer(self.decode_together, device)
        self.lanes = FEEDING[device].gathered
        self.languages = {STANDARD_CODES.get(code, code): token for code, token in self._facts["languages"].items()}
        """Empty for a checkpoint that knows only English."""

    def encode(self, sound: Vectors) -> Encoded:
        seconds = len(sound) / SAMPLE_RATE
        length = next((length for length in PASS_SECONDS if length >= seconds + CLOSING_SECONDS), WINDOW_SECONDS)
        samples = length * SAMPLE_RATE
        padded = np.pad(sound[:samples], (0, max(0, samples - len(sound))))
        bands = np.log10(mel_power(padded, self._facts["bands"])[: samples // HOP].T + 1e-10)
        bands = (np.maximum(bands, bands.max() - 8) + 4) / 4
        features = self._encode(bands, length)
        return Encoded(features, min(len(features), math.ceil(seconds / STEP_SECONDS)))

    def language_chances(self, sound: Encoded, part: Interval) -> dict[str, float]:
        """Of a part of the sound, in seconds from its start."""
        if not self.languages:
            return {"en": 1.0}
        logits = self._logits(self._special("startoftranscript"), sound, part)
        return dict(zip(self.languages, softmax(logits[list(self.languages.values())]).tolist(), strict=True))

    def music_chance(self, sound: Encoded, language: str, part: Interval) -> float:
        """That its caption would begin with a note, as a song's does."""
        notes = (self._tokenizer.encode(note, add_special_tokens=False).ids for note in ("♪", " ♪", "♫", " ♫"))
        logits = self.first_logits(sound, language, part)
        return float(softmax(logits)[[tokens[0] for tokens in notes if len(tokens) == 1]].sum())

    def first_logits(self, sound: Encoded, language: str, part: Interval) -> Vectors:
        return self._logits(self._opening(language), sound, part)

    def decode(self, sound: Encoded, language: str, hint: str = "", earlier: str = "") -> Decoded:
        """Greedily."""
        return self._decode((sound, self.prompt(language, hint, earlier)), len(sound.features))

    def prompt(self, language: str, hint: str, earlier: str) -> list[int]:
        """`hint` is text whose spellings it should follow, and `earlier` what was just said."""
        context = self._tokens(hint)[:MAX_HINT_TOKENS] + self._tokens(earlier)[-MAX_EARLIER_TOKENS:]
        return [*(self._special("startofprev") if context else []), *context, *self._opening(language)]

    def _encode_together(self, bands: list[Vectors]) -> Vectors:
        return self._encoder.run({"bands": np.ascontiguousarray(np.stack(bands))})[0]

    def decode_together(self, wanted: list[tuple[Encoded, list[int]]]) -> Iterator[Decoded]:
        """The rows keep in step, so several read their prompts a token at a time. One alone reads its own at once."""
        rows, (end,) = [_Row(*each) for each in wanted], self._special("endoftext")
        sequences = self._sequences([row.sound for row in rows], max(len(row.prompt) for row in rows) + MAX_TOKENS)
        new = [row.prompt[: None if len(rows) == 1 else 1] for row in rows]
        while not all(row.is_over for row in rows):
            choices = sequences.read(self._table[np.array(new)].astype(np.float32), "choice")
            for row, choice in zip(rows, choices, strict=True):
                if sequences.length >= len(row.prompt) and not row.is_over:
                    row.take(choice, end)
            new = [[end if row.is_over else (row.prompt + row.tokens)[sequences.length]] for row in rows]
        for row in rows:
            stream = DecodeStream(skip_special_tokens=True)
            texts = [stream.step(self._tokenizer, token) or "" for token in row.tokens]
            attention = np.stack([*row.attention, row.attention[-1]][: len(row.tokens) + 1])
            yield Decoded(row.tokens, texts, row.chances, attention)

    def _tokens(self, text: str) -> list[int]:
        return self._tokenizer.encode(f" {text}", add_special_tokens=False).ids if text else []

    def _opening(self, language: str) -> list[int]:
        task = [self.languages[language], *self._special("transcribe")] if self.languages else []
        return [*self._special("startoftranscript"), *task, *self._special("notimestamps")]

    def _special(self, name: str) -> list[int]:
        return [self._tokenizer.token_to_id(f"<|{name}|>") or 0]

    def _logits(self, tokens: list[int], sound: Encoded, part: Interval) -> Vectors:
        return self._sequences([sound], len(tokens), part).read(self._table[tokens][None].astype(np.float32), "logits")[
            0
        ]

    def _sequences(self, sounds: Sequence[Encoded], most_tokens: int, part: Interval | None = None) -> Sequences:
        """With `part`, the decoder hears nothing else of the sound."""
        mask = np.zeros(len(sounds[0].features), np.float32)
        if part:
            mask[: int(part[0] / STEP_SECONDS)] = mask[math.ceil(part[1] / STEP_SECONDS) :] = UNHEARD
        memory = sounds[0].memory if len(sounds) == 1 else None
        memory = memory or self._memory.run_kept({"features": np.stack([each.features for each in sounds])})
        if len(sounds) == 1:
            sounds[0].memory = memory
        return Sequences(self._decoder, len(sounds), most_tokens, memory | {"mask": mask})


def looped(tokens: Sequence[int]) -> int:
    """How many of the last tokens only repeat those before them."""
    for period in range(1, len(tokens) // LOOP_TIMES + 1):
        times = max(LOOP_TIMES, -(-LOOP_TOKENS // period))
        if list(tokens[-period:]) * times == list(tokens[-period * times :]):
            return period * (times - 1)
    return 0
