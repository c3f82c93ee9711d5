"""Finding videos on disk, and recognising them again."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from vidid.errors import InputError
from vidid.limits import SMALL_FILE_BYTES

VIDEO_SUFFIXES = frozenset(
    ".3gp .asf .avi .dv .flv .m2ts .m4v .mkv .mov .mp4 .mpeg .mpg .mts .mxf .ogv .ts .vob .webm .wmv".split()
)
SOUND_SUFFIXES = frozenset(
    ".aac .aif .aiff .amr .bwf .caf .flac .m4a .m4b .mka .mp2 .mp3 .oga .ogg .opus .w64 .wav .weba .wma".split()
)
MEDIA_SUFFIXES = VIDEO_SUFFIXES | SOUND_SUFFIXES
BIN = "bin.vidid.json"
"""The hits that the user has picked in `vidid review FOLDER`."""
PUBLICATION_RECORD = "published.vidid.json"
"""It marks a folder that `publish` wrote, whose films are copies and no part of a library."""
SYSTEM_FOLDER = re.compile(
    r"@eaDir|[#@]recycle|[#~.]snapshots?|@Recently-Snapshot|@sharesnap|\.zfs|\$RECYCLE\.BIN|RECYCLER|\.Trash(es|-\d+)?"
    r"|Network Trash Folder|System Volume Information|__MACOSX|lost\+found",
    re.IGNORECASE,
)
"""Where a NAS or an operating system keeps previews, deleted files and old copies."""
FINGERPRINT_SAMPLES, FINGERPRINT_BYTES = 32, 32_768
"""A megabyte in all: quick on a network share, and any new encoding changes it."""


def videos_under(
    folder: Path, unreadable: Callable[[OSError], None], exclude: Sequence[str] | None = None
) -> Iterator[Path]:
    """With the sound files, in a steady order. Links to folders are followed, each folder once.

    Hidden names, published folders and whatever `is_excluded` are passed over.
    """

    def is_wanted(parent: str, name: str) -> bool:
        return not name.startswith(".") and not is_excluded(Path(parent, name), exclude)

    visited = set()
    for parent, folders, names in os.walk(folder, onerror=unreadable, followlinks=True):
        if (real := os.path.realpath(parent)) in visited or PUBLICATION_RECORD in names:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.endswith(".vidid") and is_wanted(parent, name))
        for name in sorted(names):
            if Path(name).suffix.lower() in MEDIA_SUFFIXES and is_wanted(parent, name):
                yield Path(parent, name)


def is_excluded(path: Path, globs: Sequence[str] | None) -> bool:
    """Whether it is a system's folder, or the end of its path fits one of the user's globs."""
    if SYSTEM_FOLDER.fullmatch(path.name):
        return True
    patterns = (composed(glob).removeprefix("**/") for glob in globs or ())
    return any(Path(composed(os.path.abspath(path))).match(glob) for glob in patterns if Path(glob).parts)  # noqa: PTH100


def composed(name: str) -> str:
    """A Mac may store "é" as two characters, where other systems have one."""
    return unicodedata.normalize("NFC", name)


def read_bytes(path: Path) -> bytes:
    """A small file of the user's: subtitles, a script or a photograph."""
    try:
        with path.open("rb") as file:
            content = file.read(SMALL_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror})") from error
    if len(content) > SMALL_FILE_BYTES:
        raise InputError(f"{path}: is over the limit of {SMALL_FILE_BYTES // 2**20} MB. Is it the right file?")
    return content


def fingerprint(path: Path) -> str:
    """A hash of the size and of evenly spaced stretches of the content."""
    try:
        size = path.stat().st_size
        digest = hashlib.sha256(str(size).encode())
        with path.open("rb") as file:
            for sample in range(FINGERPRINT_SAMPLES):
                file.seek(max(0, size - FINGERPRINT_BYTES) * sample // (FINGERPRINT_SAMPLES - 1))
                digest.update(file.read(FINGERPRINT_BYTES))
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror})") from error
    return digest.hexdigest()[:32]
