"""Files that the user asks for with `-o`. One that is there is replaced only if it is empty or as vidid wrote it."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from vidid.atomic import digest, file_digest, write_whole
from vidid.errors import InputError, UsageError
from vidid.media.files import BIN, MEDIA_SUFFIXES, SOUND_SUFFIXES, VIDEO_SUFFIXES
from vidid.media.sidecars import is_named_for, language_code, videos_subtitled_by
from vidid.progress import Reporter
from vidid.records import Manifest, WrittenCaptions
from vidid.stages.declaration import SUBTITLE_FILE
from vidid.store.folder import IndexFolder
from vidid.store.layout import is_index_file
from vidid.store.location import index_holding, locate, video_of
from vidid.store.receipts import digests_written, receipts
from vidid.store.writer import writing
from vidid.view import Index


@dataclass(frozen=True)
class Output:
    """It is refused as it is made, so that no work is done in vain."""

    path: Path
    overwrite: bool = False
    inputs: Sequence[Path | IndexFolder | None] = ()
    """The files and indexes that the command reads."""
    index_dir: Path | None = None
    are_captions: bool = False
    """Whether it holds the film's captions, which take over as its subtitles once the user has corrected them."""
    receipt: str | None = None
    """The digest of what vidid wrote here, from a record that travels with the file to other machines."""

    def __post_init__(self) -> None:
        self._check()

    def write(self, text: str | bytes) -> None:
        content = text.encode() if isinstance(text, str) else text
        with self.replacing() as target:
            if self.path.exists() and not self.path.is_file():  # /dev/stdout, a pipe
                self.path.write_bytes(content)
            else:
                self._note_export(target)
                write_whole(target, content)
                if self.are_captions:
                    self._note_captions(target, digest(content))

    @contextmanager
    def replacing(self) -> Iterator[Path]:
        """Yield the path to write to, and then keep a receipt for what was written."""
        try:
            self._check()
            yield self.path.resolve()
        except OSError as error:
            raise InputError(f"{self.path}: cannot be written ({error.strerror})") from error
        with suppress(OSError):  # without a receipt, the next run asks for --overwrite
            for receipt in receipts(self.path):
                receipt.parent.mkdir(parents=True, exist_ok=True)
                receipt.write_text(file_digest(self.path))

    def _check(self) -> None:
        if victim := self._protected():
            raise UsageError(f"{self.path}: is {victim}, and would be lost. Give -o another name.")
        if self.overwrite or not os.path.isfile(self.path) or not self.path.stat().st_size:  # noqa: PTH113
            return
        written = digests_written(self.path)
        if self.receipt:
            written.append(self.receipt)
        if not written or file_digest(self.path) not in written:
            state = "has been changed since vidid wrote it" if written else "is already there"
            raise UsageError(f"{self.path}: {state}, and would be lost. Give another name, or --overwrite.")

    def _protected(self) -> str | None:
        """What the file is, if not even --overwrite may replace it."""
        target = Path(os.path.realpath(self.path))
        for path in (target, Path(os.path.realpath(self.path.parent), self.path.name)):
            if (folder := index_holding(path)) and is_index_file(path.relative_to(folder).as_posix()):
                return "one of an index's own files"
        if target.name.casefold() == BIN:
            return "your bin of hits"
        if not os.path.isfile(target) or not target.stat().st_size:  # noqa: PTH113
            return None
        if any(path.exists() and target.samefile(path) for path in self._files_read(target)):
            return "a file that this command or its index reads"
        if any(receipt.exists() for receipt in receipts(target)):
            return None
        if self.receipt and file_digest(target) == self.receipt:
            return None
        if target.suffix.lower() in VIDEO_SUFFIXES:
            return "a video"
        if target.suffix.lower() in SOUND_SUFFIXES and locate(target, self.index_dir)[1].manifest():
            return "an indexed sound file"
        return next((f"the subtitles of {video.name}" for video in videos_subtitled_by(target)), None)

    def _files_read(self, target: Path) -> Iterator[Path]:
        for source in self.inputs:
            if isinstance(source, Path):
                yield source
            elif source and (manifest := source.manifest()):
                yield video_of(source.path, manifest.source)
                if isinstance(subtitles := manifest.settings.get("subs"), str):
                    yield Path(subtitles)
                read = {run.inputs.get(SUBTITLE_FILE.name) for run in manifest.stages.values()}
                if target.suffix.lower() not in MEDIA_SUFFIXES and file_digest(target) in read:
                    yield target
                if target.stat().st_nlink > 1:
                    yield from source.path.rglob("*")

    def _note_export(self, target: Path) -> None:
        """A file beside a video is noted in that video's index, which then never takes it for subtitles."""
        for _, folder in self._indexes_beside(target):
            with suppress(InputError):
                if not folder.require_manifest().has_exported(target):
                    with _changing(folder) as manifest:
                        manifest.captions = [written for written in manifest.captions if written.name != target.name]
                        manifest.exports.append(str(target))

    def _note_captions(self, target: Path, content: str) -> None:
        """Under another language's name, or another video's, they are only a start for something else."""
        own = [source.path for source in self.inputs if isinstance(source, IndexFolder)]
        for video, folder in self._indexes_beside(target):
            with suppress(InputError):
                index = Index(folder)
                settings = index.settings
                language = index.language or language_code(settings.subs_lang)
                if folder.path in own and is_named_for(target, video, language):
                    written = WrittenCaptions(target.name, content, settings.subs_offset, settings.subs_encoding)
                    with _changing(folder) as manifest:
                        manifest.exports = [path for path in manifest.exports if Path(path).name != target.name]
                        manifest.captions.append(written)

    def _indexes_beside(self, target: Path) -> Iterator[tuple[Path, IndexFolder]]:
        """The videos whose subtitles a file of this name would be, each with its index."""
        indexes = [source for source in self.inputs if isinstance(source, IndexFolder)]
        for video in videos_subtitled_by(target):
            with suppress(InputError):
                folders = [*indexes, locate(video, self.index_dir)[1]]
                if folder := next((folder for folder in folders if _is_index_of(folder, video)), None):
                    yield video, folder


@contextmanager
def _changing(folder: IndexFolder) -> Iterator[Manifest]:
    with writing(folder, Reporter()) as writer:
        manifest = folder.require_manifest()
        yield manifest
        writer.save(manifest)


def _is_index_of(folder: IndexFolder, video: Path) -> bool:
    manifest = folder.manifest()
    return manifest is not None and video_of(folder.path, manifest.source).resolve() == video.resolve()
