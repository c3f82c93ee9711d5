"""The table of networks: each one's job, its wrapper, and where it comes from."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from vidid.models.cache import PRECISION, Export
from vidid.settings import THROUGH_ONNX, is_chat
from vidid.shipped import ocr_file, shipped

if TYPE_CHECKING:
    from vidid.models import answering, blip, bodies, describer, faces, fillin, ocr, recogniser, sentences  # noqa: I001
    from vidid.models import music, segmenter, siglip, speech_detector, text, voices, whisper

Network = TypeVar("Network")
TEXT_MODEL = "distilbert/distilbert-base-uncased"
"""Not a setting: the shipped fill-in model was trained on its vectors."""
SENTENCE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
WITNESS_MODEL = "Salesforce/blip-image-captioning-large"
BODY_MODEL = "facebook/detr-resnet-50"
SEGMENTER_MODEL = "onnx-community/pyannote-segmentation-3.0"
FACE_MODEL, NO_FACE_MODEL = "opencv/face_recognition_sface", "none"


@dataclass(frozen=True)
class Model(Generic[Network]):
    name: str
    job: str
    wrapper: str
    """Its module in `vidid.models` and its class, which takes a path and a device."""
    shipped: str | None = None
    """Its file in `exported_models/`."""
    family: str | None = None
    """The module of `vidid.export` that converts it on first use."""
    checkpoint: str | None = None
    setting: str | None = None
    """The setting by which the user chooses it."""
    cpu_only: bool = False
    is_optional: bool = False
    """Whether vidid does without it, if its default checkpoint cannot be had."""
    is_large: bool = False
    """Whether the other networks are dropped to make room for it. Those that are wanted again are loaded again."""

    def wrapped(self, path: Path, device: str) -> Network:
        module, _, wrapper = self.wrapper.partition(".")
        return getattr(import_module(f"vidid.models.{module}"), wrapper)(path, device)

    def is_sure_to_run(self, settings: Mapping[str, Any]) -> bool:
        """Whether a stage that declares it uses it on nearly any video, so that it is worth fetching ahead."""
        return self in (SIGLIP, DISTILBERT, MINILM, SMOLVLM, BLIP) or (self is DETR and settings["bodies"])

    def export(self, choice: str | None, device: str) -> Export | None:
        """None for a model that needs no conversion, or that runs elsewhere."""
        if self is PP_OCR:  # installed with a package, and the same on any device
            return Export("ppocr", ocr_file("det").stem, "fp32", ocr_file("det"))
        if self is RETINAFACE:
            return Export("retinaface", "retinaface", "fp32", shipped("retinaface.onnx"))
        checkpoint = choice or self.checkpoint
        if self is SEGMENTER:  # it runs as it is published
            return Export("segmenter", SEGMENTER_MODEL, "fp32")
        if self is QWEN and checkpoint:
            is_ours = checkpoint.startswith(THROUGH_ONNX)
            return Export("qwen3vl", checkpoint.removeprefix(THROUGH_ONNX), PRECISION[device]) if is_ours else None
        if not (self.family and checkpoint) or is_chat(checkpoint):
            return None
        return Export(self.family, checkpoint, PRECISION[device])


# fmt: off
RETINAFACE: "Model[faces.FaceDetector]" = Model("retinaface", "faces", "faces.FaceDetector", family="retinaface")
SILERO: "Model[speech_detector.SpeechDetector]" = Model(
    "silero_vad", "speech", "speech_detector.SpeechDetector", "silero_vad.onnx", cpu_only=True)
MUSIC: "Model[music.MusicDetector]" = Model("music", "music", "music.MusicDetector", "music.onnx", cpu_only=True)
FILLIN: "Model[fillin.FillinNetwork]" = Model("fillin", "fill-in", "fillin.FillinNetwork", "fillin.onnx", cpu_only=True)
VOICES: "Model[voices.VoiceEncoder]" = Model(
    "ge2e", "voices", "voices.VoiceEncoder", "ge2e.onnx", setting="voice_model", cpu_only=True)
SEGMENTER: "Model[segmenter.Segmenter]" = Model(
    "segmenter", "turns", "segmenter.Segmenter", family="segmenter", checkpoint=SEGMENTER_MODEL, cpu_only=True)
WHISPER: "Model[whisper.Whisper]" = Model(
    "whisper", "words", "whisper.Whisper", family="whisper", setting="transcriber")
SIGLIP: "Model[siglip.Siglip]" = Model("siglip", "pictures", "siglip.Siglip", family="siglip", setting="image_model")
SMOLVLM: "Model[describer.Describer]" = Model(
    "smolvlm", "describer", "describer.Describer", family="smolvlm", setting="describer")
BLIP: "Model[blip.Blip]" = Model("blip", "witness", "blip.Blip", family="blip", checkpoint=WITNESS_MODEL)
QWEN: "Model[answering.Answerer]" = Model(
    "qwen3vl", "chat", "answering.Answerer", family="qwen3vl", setting="describer", is_large=True)
DISTILBERT: "Model[text.TextEncoder]" = Model(
    "distilbert", "text", "text.TextEncoder", family="distilbert", checkpoint=TEXT_MODEL)
MINILM: "Model[sentences.SentenceEncoder]" = Model(
    "minilm", "meaning", "sentences.SentenceEncoder", family="bert", checkpoint=SENTENCE_MODEL)
DETR: "Model[bodies.BodyDetector]" = Model(
    "detr", "bodies", "bodies.BodyDetector", family="detr", checkpoint=BODY_MODEL)
PP_OCR: "Model[ocr.TextReader]" = Model("pp-ocr", "writing", "ocr.TextReader", family="ppocr")
RECOGNISER: "Model[recogniser.Recogniser | None]" = Model(
    "sface", "recogniser", "recogniser.Recogniser", checkpoint=FACE_MODEL, setting="face_model", is_optional=True)
# fmt: on

MODELS: list[Model[Any]] = [value for value in list(globals().values()) if isinstance(value, Model)]
