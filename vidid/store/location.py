"""Which index folder belongs to which video."""

import os
from pathlib import Path

from vidid.errors import InputError
from vidid.store.folder import IndexFolder

SUFFIX = ".vidid"


def is_index(path: Path) -> bool:
    return path.is_dir() and path.suffix == SUFFIX


def locate(path: Path, index_dir: Path | None = None) -> tuple[Path, IndexFolder]:
    """The video and its index folder, given either. The video of an index folder may be absent."""
    path = Path(os.path.realpath(path))
    if is_index(path):
        folder = IndexFolder(path)
        beside = path.with_suffix("")
        return (beside if beside.is_file() else Path(folder.require_manifest().source.path)), folder
    index_dir = index_dir or (Path(named) if (named := os.environ.get("VIDID_INDEX_DIR")) else None)
    home = path.parent
    if index_dir:
        drive = path.drive.replace(":", "").strip("\\")
        home = Path(os.path.realpath(index_dir.expanduser()), drive, *home.parts[1:])
    if path.is_dir():
        raise InputError(f"{path}: is a folder. Name one video, or use `vidid index` for a folder of them.")
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    return path, IndexFolder(home / f"{path.name}{SUFFIX}")
