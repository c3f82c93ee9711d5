"""Which index folder belongs to which video."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from vidid.errors import InputError
from vidid.media.files import fingerprint, videos_under
from vidid.progress import Reporter
from vidid.records import Source
from vidid.store import register
from vidid.store.folder import IndexFolder
from vidid.store.following import SET_ASIDE, follow, present_index
from vidid.store.layout import LOCK, MANIFEST, PEOPLE
from vidid.store.naming import SUFFIX, index_folders, index_path, mirrored
from vidid.store.naming import is_index as is_index
from vidid.store.naming import video_of as video_of


def index_holding(path: Path) -> Path | None:
    """The index folder that the path is inside. One that was reached through a link may have any name."""
    for folder in path.parents:
        if folder.suffix == SUFFIX or all(os.path.lexists(folder / name) for name in (MANIFEST, LOCK)):
            return folder
    return None


def locate(
    path: Path, index_dir: Path | None = None, reporter: Reporter | None = None, dry_run: bool = False
) -> tuple[Path, IndexFolder]:
    """The video and its index folder, given either. A video that has an index may be absent.

    The index of a video that was moved or copied is brought to its place, or in a dry run given where it lies.
    """
    path = _real(path)
    if is_index(path):
        folder = IndexFolder(path)
        beside = path.with_suffix("")
        return (beside if beside.is_file() else video_of(path, folder.require_manifest().source)), folder
    if path.is_dir():
        raise InputError(f"{path}: is a folder. Name one video, or use `vidid index` for a folder of them.")
    home = index_directory(index_dir)
    folder = IndexFolder(index_path(path, home))
    if not path.is_file() and not os.path.isdir(folder.path):  # noqa: PTH112, which does not mind a long name
        raise InputError(f"{path}: {'is a link that leads nowhere' if path.is_symlink() else 'no such file'}")
    if path.is_file() and os.access(path, os.R_OK):
        if dry_run:
            return path, present_index(path, folder, home)
        follow(path, folder, home, reporter or Reporter())
    return path, folder


def note_index(folder: IndexFolder, index_dir: Path | None) -> None:
    """After indexing, so that it is found again wherever its video goes."""
    register.note(folder.require_manifest().source.fingerprint, folder.path, index_directory(index_dir))


def follow_all(videos: Sequence[Path], roots: Sequence[Path], index_dir: Path | None, reporter: Reporter) -> None:
    """Before any is indexed, since a new video may have the old name of another. `roots` are searched for indexes."""
    if index_directory(index_dir) is None:
        for root in roots:
            with suppress(OSError):  # it is reported when its turn comes
                register.note_all_under(Path(os.path.realpath(root)))
    for video in videos:
        with suppress(InputError, OSError):  # it is reported when its turn comes
            locate(video, index_dir, reporter)


def locate_current(path: Path, index_dir: Path | None = None) -> tuple[Path, IndexFolder]:
    """As `locate`, for a command that reads the index and does not renew it."""
    video, folder = locate(path, index_dir)
    if (manifest := folder.manifest()) and is_replaced(video, manifest.source):
        raise InputError(f"{video}: is not the video that was indexed under this name. Run `vidid index` on it.")
    return video, folder


def is_replaced(video: Path, source: Source) -> bool:
    return video.is_file() and os.access(video, os.R_OK) and fingerprint(video) != source.fingerprint


def indexes_under(
    paths: Sequence[Path], index_dir: Path | None = None, exclude: Sequence[str] | None = None
) -> list[Path]:
    """For videos, index folders and folders of either. With an index directory, the videos need not be there."""
    home = index_directory(index_dir)
    found: dict[Path, None] = {}
    for path in map(_real, paths or [home or Path()]):
        own = _indexes_of(path, home, exclude)
        if exclude and not own and _indexes_of(path, home, None):
            raise InputError(f"{path}: --exclude leaves none of its indexes.")
        if not own:  # it may have been renamed
            videos = list(videos_under(path, lambda _: None, exclude)) if path.is_dir() else [path]
            follow_all(videos, [], home, Reporter())
            own = _indexes_of(path, home, exclude)
        if not own:
            advice = "has no index. Run `vidid index` on it first, or give --index-dir."
            raise InputError(f"{path}: {advice if path.exists() else 'no such file or folder'}")
        found |= dict.fromkeys(sorted(own))
    return list(found)


def current_under(
    root: Path, index_dir: Path | None, warn: Callable[[str], None], exclude: Sequence[str] | None = None
) -> Iterator[tuple[Path, IndexFolder]]:
    """Each video under a folder with its index. One that cannot be read as it is gets a warning."""
    for path in indexes_under([root], index_dir, exclude):
        try:
            video, folder = locate_current(path)
            folder.read(PEOPLE)
        except InputError as error:
            warn(str(error))
        else:
            yield video, folder


def _indexes_of(path: Path, home: Path | None, exclude: Sequence[str] | None) -> list[Path]:
    """Those in the index directory, or if it has none, those beside the videos."""
    for directory in (home, None):
        folders = [
            *index_folders(mirrored(path, directory), exclude, path),
            *index_folders(index_path(path, directory)),
        ]
        if listed := [folder for folder in folders if not folder.name.startswith(SET_ASIDE)]:
            return listed
    return []


def _real(path: Path) -> Path:
    real = os.path.realpath(path)
    if real != real.encode(errors="replace").decode():
        raise InputError(f"{real}: its name is not UTF-8, as the index must be. Rename it, with `convmv` for example.")
    return Path(real)


def index_directory(given: Path | None) -> Path | None:
    named = given or os.environ.get("VIDID_INDEX_DIR")
    return _real(Path(named).expanduser()) if named else None
