"""Where the indexes of a video have been seen, by its fingerprint. A place is only a hint, and must be checked."""

import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs

from vidid.atomic import digest
from vidid.errors import InputError
from vidid.store.folder import IndexFolder
from vidid.store.naming import SUFFIX, index_folders


def note(fingerprint: str, folder: Path, home: Path | None) -> None:
    """`home` is the index directory. Each has its own register, so an index never leaves one."""
    entry = _entries(fingerprint, home) / digest(os.fsencode(folder))
    with suppress(OSError):  # the index is then found only by looking
        if not entry.exists():
            entry.parent.mkdir(parents=True, exist_ok=True)
            entry.write_bytes(os.fsencode(folder))


def note_all_under(root: Path) -> None:
    """For indexes beside their videos, which another user or machine may have made."""
    for fingerprint, folders in _by_fingerprint(index_folders(root)).items():
        for folder in folders:
            note(fingerprint, folder, None)


def places(fingerprint: str, video: Path, home: Path | None) -> list[Path]:
    """Those that were noted, and those in the index directory, or without one in the video's folder."""
    found = set((_anywhere_in(home) if home else _directly_in(video.parent)).get(fingerprint, []))
    with suppress(OSError):
        found.update(Path(os.fsdecode(entry.read_bytes())) for entry in _entries(fingerprint, home).iterdir())
    return sorted(folder for folder in found if folder.suffix == SUFFIX)


def _entries(fingerprint: str, home: Path | None) -> Path:
    key = digest(os.fsencode(f"{fingerprint} {home or ''}"))
    return platformdirs.user_state_path("vidid") / "indexes" / key


@cache
def _anywhere_in(home: Path) -> dict[str, list[Path]]:
    """Read once in a process, for thousands of videos. What changes after that is noted."""
    return _by_fingerprint(index_folders(home))


@cache
def _directly_in(folder: Path) -> dict[str, list[Path]]:
    return _by_fingerprint(folder.glob(f"*{SUFFIX}"))


def _by_fingerprint(folders: Iterable[Path]) -> dict[str, list[Path]]:
    found = defaultdict(list)
    for folder in folders:
        with suppress(InputError):
            if manifest := IndexFolder(folder).manifest():
                found[manifest.source.fingerprint].append(folder)
    return found
