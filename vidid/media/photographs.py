"""Users' photographs."""

import re
import unicodedata
from pathlib import Path

from PIL import Image, ImageOps

from vidid.errors import InputError

SUFFIXES = frozenset(".jpg .jpeg .png .webp .avif .bmp .tif .tiff .gif".split())
SIDE = 1280


def read_photograph(path: Path) -> Image.Image:
    """The right way up."""
    try:
        with Image.open(path) as image:
            picture = ImageOps.exif_transpose(image).convert("RGB")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        cause = getattr(error, "strerror", None) or "not a JPEG, PNG or other picture of a usual size"
        raise InputError(f"{path}: cannot be read ({cause})") from error
    picture.thumbnail((SIDE, SIDE))
    return picture


def cast_photographs(folder: Path) -> list[tuple[str, Path]]:
    """With the name that each gives: Ann Lee.jpg, Ann_Lee-2.jpg, or any picture in a folder Ann Lee."""
    paths = (path for pattern in ("*", "*/*") for path in sorted(folder.glob(pattern)))
    named = [
        (_name(path.stem if path.parent == folder else path.parent.name), path)
        for path in paths
        if path.suffix.lower() in SUFFIXES and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]
    if not named:
        raise InputError(f"{folder}: has no photographs. --cast needs a folder of them, each named after its person.")
    return named


def _name(stem: str) -> str:
    name = " ".join(re.sub(r"(?<=\D)[ _.-]*\(?\d+\)?$", "", stem).replace("_", " ").split())
    name = unicodedata.normalize("NFC", name.encode(errors="replace").decode())
    return name.title() if name.islower() else name
