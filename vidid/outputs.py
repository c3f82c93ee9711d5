"""Files that the user asks for with `-o`. None may replace a video, its subtitles or a file of an index.

A target is judged by what is there, and not by where an index remembers its video, since folders are moved and copied.
"""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from vidid.atomic import write_whole
from vidid.errors import InputError, UsageError
from vidid.limits import SMALL_FILE_BYTES
from vidid.media.files import VIDEO_SUFFIXES
from vidid.media.sidecars import videos_subtitled_by
from vidid.progress import Reporter
from vidid.records import Manifest
from vidid.store.folder import IndexFolder
from vidid.store.layout import is_index_file
from vidid.store.location import index_holding, locate, video_of
from vidid.store.writer import digest, writing


@dataclass(frozen=True)
class Output:
    path: Path
    folders: Sequence[IndexFolder] = ()
    """The indexes that the command reads."""
    inputs: Sequence[Path | None] = ()
    """The other files that it reads."""
    index_dir: Path | None = None
    is_earlier_result: Callable[[Path], bool] = lambda video: False
    """Whether a video that is in the way is one that this same command wrote."""

    def check(self) -> None:
        target = Path(os.path.realpath(self.path))
        if victim := self._index_file(target) or (os.path.isfile(target) and self._victim(target)):  # noqa: PTH113
            raise UsageError(f"{self.path}: is {victim}, and would be lost. Give -o another name.")

    def write(self, text: str | bytes) -> None:
        """A script beside a video is noted in that video's index, which then never takes it for subtitles."""
        content = text.encode() if isinstance(text, str) else text
        try:
            if self.path.exists() and not self.path.is_file():  # /dev/stdout, a pipe
                self.path.write_bytes(content)
                return
            self.check()
            target = self.path.resolve()
            for folder in filter(None, map(self._index_of, videos_subtitled_by(target))):
                _note_export(folder, target)
            write_whole(target, content)
        except OSError as error:
            raise InputError(f"{self.path}: cannot be written ({error.strerror})") from error

    def _index_file(self, target: Path) -> str | None:
        for path in (target, Path(os.path.realpath(self.path.parent), self.path.name)):
            if (folder := index_holding(path)) and is_index_file(path.relative_to(folder).as_posix()):
                return "one of an index's own files"
        is_hard_link = os.path.isfile(target) and target.stat().st_nlink > 1  # noqa: PTH113
        files = (each for folder in self.folders for each in folder.path.rglob("*")) if is_hard_link else ()
        return "one of an index's own files" if _is_among(target, files) else None

    def _victim(self, target: Path) -> str | None:
        manifests = [(folder, manifest) for folder in self.folders if (manifest := _manifest(folder))]
        if _is_among(target, (video_of(folder.path, manifest.source) for folder, manifest in manifests)):
            return "the video itself"
        if _is_among(target, self.inputs):
            return "a file being read"
        if _is_video(target) and (self._index_of(target) or not self.is_earlier_result(target)):
            return "a video"
        for path in (target, self.path.absolute()):
            for video in videos_subtitled_by(path):
                manifest = _manifest(folder) if (folder := self._index_of(video)) else None
                if not (manifest and manifest.has_exported(path)):
                    return f"the subtitles of {video.name}"
        content = digest(target.read_bytes()) if target.stat().st_size <= SMALL_FILE_BYTES else None
        for _, manifest in manifests:
            named, read = manifest.settings.get("subs"), manifest.stages.get("subtitles")
            is_named = isinstance(named, str) and _is_among(target, [Path(named)])
            if is_named or (read and content in read.inputs.values()):
                return f"the subtitles of {Path(manifest.source.path).name}"
        return None

    def _index_of(self, video: Path) -> IndexFolder | None:
        """Among those being read, or else where it would be looked for."""
        for folder in self.folders:
            if (manifest := _manifest(folder)) and _is_among(video, [video_of(folder.path, manifest.source)]):
                return folder
        with suppress(InputError):
            folder = locate(video, self.index_dir)[1]
            return folder if _manifest(folder) else None
        return None


def _manifest(folder: IndexFolder) -> Manifest | None:
    with suppress(InputError):
        return folder.manifest()
    return None


def _is_among(target: Path, paths: Iterable[Path | None]) -> bool:
    return any(path and path.exists() and target.samefile(path) for path in paths)


def _is_video(path: Path) -> bool:
    """By its name or by its content. An empty file, as `mktemp` leaves, is none."""
    from vidid.media.container import probe

    if path.suffix.lower() in VIDEO_SUFFIXES:
        return path.stat().st_size > 0
    with suppress(InputError):
        return bool(probe(path))
    return False


def _note_export(folder: IndexFolder, target: Path) -> None:
    if not folder.require_manifest().has_exported(target):
        with writing(folder, Reporter()) as writer:
            manifest = folder.require_manifest()
            manifest.exports.append(str(target))
            writer.save(manifest)
