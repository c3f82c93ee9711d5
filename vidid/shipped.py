"""Where the models are that come with an install."""

from importlib import resources
from pathlib import Path


def shipped(name: str) -> Path:
    """The folder is inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).parent
    inside = package / "exported_models"
    return (inside if inside.is_dir() else package.parent / "exported_models") / name


def ocr_file(part: str) -> Path:
    """`rapidocr` would open sessions of its own, outside our choice of device and threads."""
    return max((Path(str(resources.files("rapidocr"))) / "models").glob(f"*_{part}_*.onnx"))
