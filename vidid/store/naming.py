"""What a video's index folder is called, and where it lies."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from vidid.atomic import digest
from vidid.media.files import is_excluded
from vidid.records import Source

SUFFIX = ".vidid"
NAME_BYTES = 255
"""The longest name that most file systems allow."""


def is_index(path: Path) -> bool:
    return path.is_dir() and path.suffix == SUFFIX


def mirrored(path: Path, home: Path | None) -> Path:
    """The path's place in an index directory, if there is one."""
    return Path(home, path.drive.replace(":", "").strip("\\"), *path.parts[1:]) if home else path


def index_path(video: Path, home: Path | None) -> Path:
    """A name with no room for the suffix is cut short, and told from others by a digest."""
    whole = Path(f"{mirrored(video, home)}{SUFFIX}")
    name = os.fsencode(video.name)
    if len(name) + len(SUFFIX) <= NAME_BYTES or os.path.isdir(whole):  # noqa: PTH112, as some count characters
        return whole
    ending = f"~{digest(name)}{SUFFIX}"
    return whole.with_name(within_bytes(video.name, NAME_BYTES - len(ending)) + ending)


def within_bytes(name: str, most: int) -> str:
    return os.fsencode(name)[:most].decode(errors="ignore")


def video_beside(folder: Path, source: Source) -> Path:
    """The file that has this index folder, where there is no index directory."""
    as_indexed = folder.parent / Path(source.path).name
    return as_indexed if index_path(as_indexed, None) == folder else folder.with_suffix("")


def video_of(folder: Path, source: Source) -> Path:
    """The file beside the folder, if they were moved together, and otherwise where it was indexed."""
    beside = video_beside(folder, source)
    return beside if beside.is_file() else Path(source.path)


def index_folders(root: Path, exclude: Sequence[str] | None = None, library: Path | None = None) -> Iterator[Path]:
    """At any depth, but for those of videos that are excluded. The videos are under `library`, or else under `root`."""
    if is_index(root):
        yield root
        return
    for parent, folders, _ in os.walk(root):
        place = (library or root) / Path(parent).relative_to(root)
        wanted = [name for name in folders if not is_excluded(place / name.removesuffix(SUFFIX), exclude)]
        yield from (Path(parent, name) for name in wanted if name.endswith(SUFFIX))
        folders[:] = [name for name in wanted if not name.endswith(SUFFIX)]
