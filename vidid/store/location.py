"""Which index folder belongs to which video."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from vidid.errors import InputError
from vidid.media.files import fingerprint, is_excluded
from vidid.records import Source
from vidid.store.folder import IndexFolder
from vidid.store.layout import LOCK, MANIFEST, PEOPLE

SUFFIX = ".vidid"


def is_index(path: Path) -> bool:
    return path.is_dir() and path.suffix == SUFFIX


def index_holding(path: Path) -> Path | None:
    """The index folder that the path is inside. One that was reached through a link may have any name."""
    for folder in path.parents:
        if folder.suffix == SUFFIX or all(os.path.lexists(folder / name) for name in (MANIFEST, LOCK)):
            return folder
    return None


def locate(path: Path, index_dir: Path | None = None) -> tuple[Path, IndexFolder]:
    """The video and its index folder, given either. A video that has an index may be absent."""
    path = _real(path)
    if is_index(path):
        folder = IndexFolder(path)
        beside = path.with_suffix("")
        return (beside if beside.is_file() else Path(folder.require_manifest().source.path)), folder
    if path.is_dir():
        raise InputError(f"{path}: is a folder. Name one video, or use `vidid index` for a folder of them.")
    folder = IndexFolder(Path(f"{_mirrored(path, index_dir)}{SUFFIX}"))
    if not path.is_file() and not os.path.isdir(folder.path):  # noqa: PTH112, which does not mind a long name
        raise InputError(f"{path}: {'is a link that leads nowhere' if path.is_symlink() else 'no such file'}")
    return path, folder


def locate_current(path: Path, index_dir: Path | None = None) -> tuple[Path, IndexFolder]:
    """As `locate`, for a command that reads the index and does not renew it."""
    video, folder = locate(path, index_dir)
    if (manifest := folder.manifest()) and is_replaced(video, manifest.source):
        raise InputError(f"{video}: is not the video that was indexed under this name. Run `vidid index` on it.")
    if manifest is None and (orphan := orphan_of(video, folder)):
        raise InputError(f"{video}: its index is {orphan}, from before it was renamed. `vidid index` reattaches it.")
    return video, folder


def is_replaced(video: Path, source: Source) -> bool:
    return video.is_file() and os.access(video, os.R_OK) and fingerprint(video) != source.fingerprint


def orphan_of(video: Path, folder: IndexFolder) -> Path | None:
    """An index in the same place that is of this very video, and whose own video is gone."""
    if os.path.lexists(folder.path) or not (video.is_file() and os.path.isdir(folder.path.parent)):  # noqa: PTH112
        return None
    videos = set(os.listdir(video.parent))  # noqa: PTH208
    for name in sorted(os.listdir(folder.path.parent)):  # noqa: PTH208
        if name.endswith(SUFFIX) and name.removesuffix(SUFFIX) not in videos:
            with suppress(InputError):
                manifest = IndexFolder(folder.path.with_name(name)).manifest()
                if manifest and manifest.source.fingerprint == fingerprint(video):
                    return folder.path.with_name(name)
    return None


def video_of(folder: Path, source: Source) -> Path:
    """The file beside the folder, if they were moved together, and otherwise where it was indexed."""
    beside = folder.with_suffix("")
    return beside if beside.is_file() else Path(source.path)


def indexes_under(
    paths: Sequence[Path], index_dir: Path | None = None, exclude: Sequence[str] | None = None
) -> list[Path]:
    """For videos, index folders and folders of either. With an index directory, the videos need not be there."""
    found: dict[Path, None] = {}
    for path in map(_real, paths or [index_directory(index_dir) or Path()]):
        roots = (_mirrored(path, index_dir), path)
        under = ([*_walk(root, path, exclude), *_walk(Path(f"{root}{SUFFIX}"), path, exclude)] for root in roots)
        own = next(filter(None, under), [])
        if not own:
            advice = "has no index. Run `vidid index` on it first, or give --index-dir."
            if exclude and any(any(_walk(root, path, None)) for root in roots):
                advice = "--exclude leaves none of its indexes."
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


def _walk(root: Path, library: Path, exclude: Sequence[str] | None) -> Iterator[Path]:
    """`root` holds the indexes of the videos in `library`. An index is excluded if its video is."""
    if is_index(root):
        yield root
        return
    for parent, folders, _ in os.walk(root):
        place = library / Path(parent).relative_to(root)
        wanted = [name for name in folders if not is_excluded(place / name.removesuffix(SUFFIX), exclude)]
        yield from (Path(parent, name) for name in wanted if name.endswith(SUFFIX))
        folders[:] = [name for name in wanted if not name.endswith(SUFFIX)]


def _real(path: Path) -> Path:
    real = os.path.realpath(path)
    if real != real.encode(errors="replace").decode():
        raise InputError(f"{real}: its name is not UTF-8, as the index must be. Rename it, with `convmv` for example.")
    return Path(real)


def index_directory(given: Path | None) -> Path | None:
    named = given or os.environ.get("VIDID_INDEX_DIR")
    return _real(Path(named).expanduser()) if named else None


def _mirrored(path: Path, index_dir: Path | None) -> Path:
    home = index_directory(index_dir)
    return Path(home, path.drive.replace(":", "").strip("\\"), *path.parts[1:]) if home else path
