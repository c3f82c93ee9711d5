"""A Piper voice."""

import json
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import huggingface_hub
import numpy as np
import regex
from langcodes import Language
from numpy.typing import NDArray

from vidid.english.aloud import as_spoken
from vidid.errors import ModelError, UsageError
from vidid.models.cache import cache_root
from vidid.models.phonemes import phonemes
from vidid.models.runtime import Session
from vidid.progress import Reporter

REPOSITORY = "rhasspy/piper-voices"
PAD, BEGIN, END = "_", "^", "$"
SCRIPTS = {"Hans": ["Hani"], "Hant": ["Hani"], "Jpan": ["Hira", "Kana"], "Kore": ["Hang"]}
"""Unicode's scripts that eSpeak reads, for the languages whose code for their writing is not one of those."""
UNREAD = "words in another script"
"""What an English voice says in their place."""


class Narrator:
    """On the CPU, where it is many times faster than speech."""

    def __init__(self, name: str, reporter: Reporter) -> None:
        phonemes("", "en")  # fails before any download, if the extra is missing
        path = Path(name) if name.endswith(".onnx") else _fetched(name, reporter)
        try:
            self._config = config = json.loads(Path(f"{path}.json").read_bytes())
            self.rate: int = config["audio"]["sample_rate"]
            self._ids = config["phoneme_id_map"]
            self._espeak: str = config.get("espeak", {}).get("voice", "")
            code = config.get("language", {}).get("code") or self._espeak.partition("-")[0]
            language = Language.get(code).prefer_macrolanguage()
            self.language = language.to_alpha3()
            # Some published voices have "PhonemeType.ESPEAK".
            self._kind = config.get("phoneme_type", "espeak").rpartition(".")[2].lower()
        except (OSError, ValueError, LookupError, AttributeError, TypeError) as error:
            raise ModelError(f"{path}: not a Piper voice with its .onnx.json file beside it") from error
        if self._kind not in {"espeak", "text"}:
            advice = "Choose a voice whose phoneme_type is espeak or text."
            raise ModelError(f"{name}: needs {self._kind} phonemes, which vidid cannot make. {advice}")
        if self._kind == "espeak":
            phonemes("", self._espeak)
        self._foreign = self._foreign_writing(language)
        self._session = Session(path, "cpu")

    def say(self, texts: Sequence[str], speed: float = 1.0) -> list[NDArray[np.float32]]:
        return [self._say(text, speed) for text in texts]

    def unsayable(self, text: str) -> list[str]:
        """The words that it leaves out. eSpeak would name each of their letters, or say "Chinese letter"."""
        return self._foreign.findall(self._in_own_letters(text))

    def sounds(self, text: str) -> list[str]:
        """The phonemes that the network is given."""
        is_english = self.language == "eng"
        text = self._foreign.sub(f" {UNREAD} " if is_english else " ", self._in_own_letters(text))
        text = as_spoken(text) if is_english else text
        spelt = unicodedata.normalize("NFD", text) if self._kind == "text" else phonemes(text, self._espeak)
        clusters = ["".join(cluster) for cluster in self._config.get("vowel_clusters") or []]
        units = re.findall("|".join([*map(re.escape, sorted(clusters, key=len, reverse=True)), "."]), spelt)
        mapped = (sound for unit in units for sound in self._config.get("phoneme_map", {}).get(unit, [unit]))
        return [sound for sound in mapped if sound in self._ids]

    def _in_own_letters(self, text: str) -> str:
        """A voice that reads letters may know no capitals."""
        if self._kind == "text":
            return "".join(letter if letter in self._ids else letter.lower() for letter in text)
        return text

    def _foreign_writing(self, language: Language) -> regex.Pattern[str]:
        if self._kind == "text":
            known = regex.escape("".join(self._ids))
            composed = (chr(code) for code in range(0x80, 0x2000))
            known += "".join(c for c in composed if set(unicodedata.normalize("NFD", c)) <= self._ids.keys())
            return regex.compile(rf"(?V1)\w*[[\p{{L}}\p{{N}}]--[{known}]]\w*")
        script = language.maximize().script or "Latn"
        own = "".join(rf"\p{{scx={name}}}" for name in ("Latn", "Zyyy", *SCRIPTS.get(script, [script])))
        letter = rf"[\p{{L}}--[{own}]]"
        lone_greek = r"(?<!\p{Greek})\p{Greek}(?!\p{Greek})"  # a symbol, such as π, whose name is what to say
        return regex.compile(rf"(?V1)(?!{lone_greek}){letter}(?:\p{{M}}|\s*{letter})*")

    def _say(self, text: str, speed: float) -> NDArray[np.float32]:
        """With the network's noise off, so that a line has the same sound and length each time."""
        sounds = self.sounds(text)
        if not any(sound.isalpha() for sound in sounds):
            return np.zeros(0, np.float32)
        ids = [k for sound in (BEGIN, *sounds) for k in (*self._ids[sound], *self._ids[PAD])] + self._ids[END]
        length = self._config.get("inference", {}).get("length_scale", 1)
        feed: dict[str, NDArray[Any]] = {
            "input": np.array([ids], np.int64),
            "input_lengths": np.array([len(ids)], np.int64),
            "scales": np.array([0, length / speed, 0], np.float32),
            "sid": np.array([self._config.get("default_speaker_id", 0)], np.int64),
        }
        return self._session.run({item.name: feed[item.name] for item in self._session.inputs})[0].ravel()


def _fetched(name: str, reporter: Reporter) -> Path:
    if not (parts := re.fullmatch(r"(([a-z]+)_[A-Z]+)-(\w+)-(\w+)", name)):
        raise UsageError(f"{name}: not a Piper voice. Give a name such as en_US-john-medium, or an .onnx file.")
    file, home = f"{parts[2]}/{parts[1]}/{parts[3]}/{parts[4]}/{name}.onnx", cache_root() / "voices"
    if missing := [each for each in (file, f"{file}.json") if not (home / each).exists()]:
        card = f"https://huggingface.co/{REPOSITORY}/blob/main/{file.rpartition('/')[0]}/MODEL_CARD"
        reporter.notice(f"Fetching the voice {name}, which is needed only once. Its licence is in {card}")
        try:
            for each in missing:
                huggingface_hub.hf_hub_download(REPOSITORY, each, local_dir=home)
        except Exception as error:  # the hub's client raises its own errors, its HTTP library's and the OS's
            raise ModelError(
                f"{name}: cannot be downloaded from {REPOSITORY}. Check the name and the network."
            ) from error
    return home / file
