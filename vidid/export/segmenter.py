"""pyannote's segmentation network, which the hub already has as ONNX."""

import shutil
from pathlib import Path
from typing import Any


def export(source: Path, target: Path, precision: str) -> dict[str, Any]:
    shutil.copyfile(source / "onnx" / "model.onnx", target / "model.onnx")
    return {}
