"""Finding every video that an audit is about."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from vidid.auditing.rows import Row, audited, unreadable
from vidid.errors import InputError
from vidid.media.files import videos_under
from vidid.store.location import indexes_under, is_index, locate


def audit_rows(paths: Sequence[Path], index_dir: Path | None, exclude: Sequence[str] | None = None) -> Iterator[Row]:
    """Each video once. An index stands for a video that is not there, as in an archive that is not mounted."""
    met: set[str] = set()
    for path in paths:
        unlisted: list[OSError] = []
        for found in _under(path, index_dir, exclude, unlisted):
            identity = os.path.realpath(found)
            with suppress(InputError, OSError):  # its row will say so
                identity = os.path.realpath(locate(found, index_dir)[0])
            if identity not in met:
                met.add(identity)
                yield audited(found, index_dir)
        for error in unlisted:
            yield unreadable(Path(error.filename), f"this folder cannot be listed ({error.strerror})")


def _under(path: Path, index_dir: Path | None, exclude: Sequence[str] | None, unlisted: list[OSError]) -> list[Path]:
    """The videos, and then the indexes."""
    is_folder = os.path.isdir(path)  # noqa: PTH112, which does not mind a long name
    if os.path.exists(path) and (not is_folder or is_index(path)):  # noqa: PTH110
        return [path]
    indexes: list[Path] = []
    with suppress(InputError):  # it has none
        indexes = indexes_under([path], index_dir, exclude)
    if not is_folder:
        return indexes or [path]
    return [*videos_under(path, unlisted.append, exclude), *indexes]
