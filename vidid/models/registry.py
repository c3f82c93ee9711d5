"""Every model that a stage may name: its job, and where it comes from."""

from dataclasses import dataclass

from vidid.models.cache import PRECISION, Export
from vidid.settings import THROUGH_TRANSFORMERS, Settings, is_server
from vidid.shipped import ocr_file

TEXT_MODEL = "distilbert/distilbert-base-uncased"
"""Not a setting: the shipped fill-in model was trained on its vectors."""
SENTENCE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
BODY_MODEL = "facebook/detr-resnet-50"
FACE_MODEL, NO_FACE_MODEL = "opencv/face_recognition_sface", "none"


@dataclass(frozen=True)
class Model:
    job: str
    shipped: str | None = None
    """Its file in `exported_models/`. A model without one is exported on first use."""
    family: str = ""
    """The module of `vidid.export` that converts it."""
    checkpoint: str | None = None
    """None if the setting of the same name gives it."""
    cpu_only: bool = False


MODELS = {
    "retinaface": Model("faces", "retinaface.onnx"),
    "silero_vad": Model("speech", "silero_vad.onnx", cpu_only=True),
    "fillin": Model("fill-in", "fillin.onnx", cpu_only=True),
    "ge2e": Model("voices", "ge2e.onnx", cpu_only=True),
    "transcriber": Model("words", family="whisper"),
    "image_model": Model("pictures", family="siglip"),
    "describer": Model("describer", family="smolvlm"),
    "distilbert": Model("text", family="distilbert", checkpoint=TEXT_MODEL),
    "minilm": Model("meaning", family="bert", checkpoint=SENTENCE_MODEL),
    "detr": Model("bodies", family="detr", checkpoint=BODY_MODEL),
    "pp-ocr": Model("writing", family="ppocr"),
}


def export_of(key: str, settings: Settings, device: str) -> Export | None:
    """None for a model that ships, or that runs elsewhere."""
    model = MODELS[key]
    if model.family == "ppocr":  # installed with a package, and the same on any device
        return Export(model.family, ocr_file("det").stem, "fp32", ocr_file("det"))
    checkpoint = model.checkpoint or getattr(settings, key, None)
    if not checkpoint or is_server(checkpoint) or checkpoint.startswith(THROUGH_TRANSFORMERS):
        return None
    return Export(model.family, checkpoint, PRECISION[device])
