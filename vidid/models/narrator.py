"""A Piper voice."""

import json
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import huggingface_hub
import numpy as np
from langcodes import Language
from numpy.typing import NDArray

from vidid.errors import ModelError, UsageError
from vidid.models.cache import cache_root
from vidid.models.phonemes import phonemes
from vidid.models.runtime import Session
from vidid.progress import Reporter

REPOSITORY = "rhasspy/piper-voices"
PAD, BEGIN, END = "_", "^", "$"


class Narrator:
    """On the CPU, where it is many times faster than speech."""

    def __init__(self, name: str, reporter: Reporter) -> None:
        phonemes("", "en")  # fails before any download, if the extra is missing
        path = Path(name) if name.endswith(".onnx") else _fetched(name, reporter)
        try:
            config = json.loads(Path(f"{path}.json").read_bytes())
            self.rate: int = config["audio"]["sample_rate"]
            self._ids, self._language = config["phoneme_id_map"], config["espeak"]["voice"]
            self._config = config
        except (OSError, ValueError, KeyError) as error:
            raise ModelError(f"{path}: not a Piper voice with its .onnx.json file beside it") from error
        self.language = Language.get(self._language[:2]).to_alpha3()
        self._session = Session(path, "cpu")

    def say(self, texts: Sequence[str], speed: float = 1.0) -> list[NDArray[np.float32]]:
        return [self._say(text, speed) for text in texts]

    def _say(self, text: str, speed: float) -> NDArray[np.float32]:
        """With the network's noise off, so that a line has the same sound and length each time."""
        config = self._config
        spelt = (
            unicodedata.normalize("NFD", text)
            if config.get("phoneme_type") == "text"
            else phonemes(text, self._language)
        )
        mapped = (each for sound in spelt for each in config.get("phoneme_map", {}).get(sound, [sound]))
        sounds, length = (
            [each for each in mapped if each in self._ids],
            config.get("inference", {}).get("length_scale", 1),
        )
        if not sounds:
            return np.zeros(0, np.float32)
        ids = [k for each in (BEGIN, *sounds) for k in (*self._ids[each], *self._ids[PAD])] + self._ids[END]
        feed: dict[str, NDArray[Any]] = {
            "input": np.array([ids], np.int64),
            "input_lengths": np.array([len(ids)], np.int64),
            "scales": np.array([0, length / speed, 0], np.float32),
            "sid": np.array([config.get("default_speaker_id", 0)], np.int64),
        }
        return self._session.run({item.name: feed[item.name] for item in self._session.inputs})[0].ravel()


def _fetched(name: str, reporter: Reporter) -> Path:
    if not (parts := re.fullmatch(r"(([a-z]+)_[A-Z]+)-(\w+)-(\w+)", name)):
        raise UsageError(f"{name}: not a Piper voice. Give a name such as en_US-john-medium, or an .onnx file.")
    file, home = f"{parts[2]}/{parts[1]}/{parts[3]}/{parts[4]}/{name}.onnx", cache_root() / "voices"
    if missing := [each for each in (file, f"{file}.json") if not (home / each).exists()]:
        reporter.notice(f"Fetching the voice {name}, which is needed only once")
        try:
            for each in missing:
                huggingface_hub.hf_hub_download(REPOSITORY, each, local_dir=home)
        except Exception as error:  # the hub's client raises its own errors, its HTTP library's and the OS's
            raise ModelError(
                f"{name}: cannot be downloaded from {REPOSITORY}. Check the name and the network."
            ) from error
    return home / file
