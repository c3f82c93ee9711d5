"""Which videos a run of `publish` is about, and which of them are ready."""

from collections.abc import Sequence
from pathlib import Path

from vidid.errors import InputError
from vidid.media.container import is_sound_file, require_picture
from vidid.media.files import videos_under
from vidid.progress import Reporter
from vidid.store.location import is_index, locate_current
from vidid.view import Index


def videos_in(paths: Sequence[Path], reporter: Reporter, exclude: Sequence[str] | None = None) -> list[Path]:
    """Each once. An index folder stands for its video."""

    def unlisted(error: OSError) -> None:
        reporter.warning(f"{error.filename}: cannot be listed ({error.strerror})")

    found: dict[Path, None] = {}
    for path in paths:
        is_library = path.is_dir() and not is_index(path.resolve())
        for video in videos_under(path, unlisted, exclude) if is_library else [path]:
            if is_library and is_sound_file(video):
                reporter.notice(f"{video}: is passed over, as it is sound alone")
            else:
                found[video.resolve()] = None
    return list(found)


def finished_index(path: Path, index_dir: Path | None) -> tuple[Path, Index]:
    """The video and its index, given either."""
    video, folder = locate_current(path, index_dir)
    if not video.is_file():
        raise InputError(f"{video}: no such file. Its index alone cannot be published.")
    require_picture(folder.require_manifest().source)
    index = Index(folder)
    if not index.is_scanned:
        raise InputError(f"{video}: its indexing has not finished. Run `vidid index` on it.")
    return video, index
