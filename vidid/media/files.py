"""Finding videos on disk, and recognising them again."""

import hashlib
import os
from collections.abc import Callable, Iterator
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
PUBLICATION_RECORD = "published.vidid.json"
"""It marks a folder that `publish` wrote, whose films are copies and no part of a library."""
FINGERPRINT_SAMPLES, FINGERPRINT_BYTES = 32, 32_768
"""A megabyte in all: quick on a network share, and any new encoding changes it."""


def videos_under(folder: Path, unreadable: Callable[[OSError], None]) -> Iterator[Path]:
    """With the sound files, in a steady order. Links to folders are followed, each folder once.

    Hidden names and published folders are passed over.
    """
    visited = set()
    for parent, folders, names in os.walk(folder, onerror=unreadable, followlinks=True):
        if (real := os.path.realpath(parent)) in visited or PUBLICATION_RECORD in names:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith(".") and not name.endswith(".vidid"))
        for name in sorted(names):
            if not name.startswith(".") and Path(name).suffix.lower() in MEDIA_SUFFIXES:
                yield Path(parent, name)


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
