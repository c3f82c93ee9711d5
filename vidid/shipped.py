"""Where the files of `exported_models/` are."""

from pathlib import Path


def shipped(name: str) -> Path:
    """The folder is inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).parent
    inside = package / "exported_models"
    return (inside if inside.is_dir() else package.parent / "exported_models") / name
