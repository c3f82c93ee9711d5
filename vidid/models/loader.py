"""Hands out the networks, each loaded on first use and then kept for the next video."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from vidid.errors import ModelError
from vidid.models.cache import PRECISION, Export
from vidid.models.registry import BODY_MODEL, FACE_MODEL, NO_FACE_MODEL, SENTENCE_MODEL, TEXT_MODEL, export_of
from vidid.progress import Reporter
from vidid.settings import Device, Settings
from vidid.shipped import shipped

if TYPE_CHECKING:
    from vidid.models.bodies import BodyDetector
    from vidid.models.describer import Describer
    from vidid.models.faces import FaceDetector
    from vidid.models.fillin import FillinNetwork
    from vidid.models.ocr import TextReader
    from vidid.models.recogniser import Recogniser
    from vidid.models.sentences import SentenceEncoder
    from vidid.models.siglip import Siglip
    from vidid.models.speech_detector import SpeechDetector
    from vidid.models.text import TextEncoder
    from vidid.models.voices import VoiceEncoder
    from vidid.models.whisper import Whisper

Network = TypeVar("Network")


class Models:
    """The wrappers are imported as they are needed, so that a run with nothing to do starts at once."""

    def __init__(self, device: Device = "auto", reporter: Reporter | None = None) -> None:
        self._wanted, self._reporter = device, reporter or Reporter()
        self._loaded: dict[Export | str, Any] = {}

    @cached_property
    def device(self) -> str:
        from vidid.models.runtime import choose_device

        device, obstacle = choose_device(self._wanted)
        where = "the GPU (CUDA)" if device == "cuda" else "the CPU"
        self._reporter.notice(f"Running on {where}" + (f": {obstacle}" if obstacle else ""))
        return device

    @cached_property
    def faces(self) -> FaceDetector:
        from vidid.models.faces import FaceDetector

        return FaceDetector(self.device)

    @cached_property
    def text_reader(self) -> TextReader:
        from vidid.models.ocr import TextReader

        export = export_of("pp-ocr", Settings(), self.device)
        assert export
        return TextReader(export.prepare(self._reporter), self.device)

    @cached_property
    def speech_detector(self) -> SpeechDetector:
        from vidid.models.speech_detector import SpeechDetector

        return SpeechDetector()

    @property
    def text(self) -> TextEncoder:
        from vidid.models.text import TextEncoder

        return self._load("distilbert", TEXT_MODEL, TextEncoder)

    @property
    def bodies(self) -> BodyDetector:
        from vidid.models.bodies import BodyDetector

        return self._load("detr", BODY_MODEL, BodyDetector)

    @property
    def sentences(self) -> SentenceEncoder:
        from vidid.models.sentences import SentenceEncoder

        return self._load("bert", SENTENCE_MODEL, SentenceEncoder)

    def fillin(self, path: Path | None = None) -> FillinNetwork:
        from vidid.models.fillin import FillinNetwork

        return FillinNetwork(path or shipped("fillin.onnx"))

    def recogniser(self, model: str | None) -> Recogniser | None:
        """One that is named must load. The default is done without, if it cannot be had."""
        from vidid.models.recogniser import Recogniser

        name = model or FACE_MODEL
        if name != NO_FACE_MODEL and name not in self._loaded:
            try:
                self._loaded[name] = Recogniser(name, self.device)
            except ModelError:
                if model:
                    raise
                self._loaded[name] = None
                self._reporter.notice(f"{name} cannot be downloaded, so people are told apart by appearance alone")
        return self._loaded.get(name)

    def voices(self, model: str | None) -> VoiceEncoder:
        from vidid.models.voices import VoiceEncoder

        return VoiceEncoder(model)

    def whisper(self, model: str) -> Whisper:
        from vidid.models.whisper import Whisper

        return self._load("whisper", model, Whisper)

    def siglip(self, model: str) -> Siglip:
        from vidid.models.siglip import Siglip

        return self._load("siglip", model, Siglip)

    def describer(self, model: str) -> Describer:
        from vidid.models.describer import Describer

        return self._load("smolvlm", model, Describer)

    def _load(self, family: str, model: str, wrapper: Callable[[Path, str], Network]) -> Network:
        export = Export(family, model, PRECISION[self.device])
        if export not in self._loaded:
            self._loaded[export] = wrapper(export.prepare(self._reporter), self.device)
        return self._loaded[export]
