"""Changing an index folder, so that a run that fails or is stopped at any moment leaves it consistent."""

import errno
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout
from PIL import Image

from vidid.atomic import digest, write_whole
from vidid.errors import InputError
from vidid.progress import Reporter
from vidid.records import Edits, Manifest
from vidid.store.folder import IndexFolder
from vidid.store.layout import DESCRIPTIONS_SRT, EDITED_SCRIPT, EDITS, LOCK, MANIFEST, WORK, Content, Pictures, Stored
from vidid.store.migration import files_to_upgrade

JPEG_QUALITY = 88
PURPOSE, INTERIM = "purpose", "interim.json"


class Staging:
    """New files, kept aside until all of them are written."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.files: dict[str, str] = {}
        """Each file's digest. A folder of pictures counts as one file, and has an empty digest."""

    def write(self, file: Stored[Content], content: Content) -> None:
        encoded = file.encode(content)
        (self.path / file.name).parent.mkdir(parents=True, exist_ok=True)
        write_whole(self.path / file.name, encoded)
        self.files[file.name] = digest(encoded)

    def begin_pictures(self, folder: Pictures) -> None:
        (self.path / folder.name).mkdir(parents=True, exist_ok=True)
        self.files[folder.name] = ""

    def picture(self, name: str, picture: Image.Image) -> None:
        picture.save(self.path / name, "JPEG", quality=JPEG_QUALITY)


class IndexWriter:
    """Exists only while its process holds the index's lock."""

    def __init__(self, folder: IndexFolder, reporter: Reporter) -> None:
        self._path, self._reporter = folder.path, reporter

    def staging(self, name: str, purpose: str | None = None) -> Staging:
        """What a stopped run left is kept if it was for the same purpose."""
        path = self._path / WORK / f"staging-{name}"
        mark = path / f"{PURPOSE}-{purpose}"
        if not (purpose and mark.exists()):
            shutil.rmtree(path, ignore_errors=True)
            path.mkdir()
            mark.touch()
        return Staging(path)

    def commit(self, manifest: Manifest, staging: Staging, edits: Edits | None = None) -> None:
        """All is written aside first, and then only renamed, so a full disk changes nothing.

        While the files are being swapped, the manifest does not list their stages.
        """
        manifest.stand_ins = {name: other for name, other in manifest.stand_ins.items() if name not in staging.files}
        untouched = {name: run for name, run in manifest.stages.items() if not run.files.keys() & staging.files}
        interim = msgspec.structs.replace(manifest, stages=untouched)
        if script := staging.files.get(DESCRIPTIONS_SRT.name):
            interim.scripts = [*manifest.scripts, script]
            manifest.scripts = [script]
            self._keep_edited(interim.scripts)
        write_whole(staging.path / INTERIM, _as_json(interim))
        write_whole(staging.path / MANIFEST, _as_json(manifest))
        documents = files_to_upgrade(self._path)
        if edits:
            documents[EDITS] = _as_json(edits, indent=1)
        for name, content in documents.items():
            (staging.path / name).parent.mkdir(exist_ok=True)
            write_whole(staging.path / name, content)
        for mark in staging.path.glob(f"{PURPOSE}-*"):
            mark.unlink()
        (staging.path / INTERIM).replace(self._path / MANIFEST)
        for name in [*documents, *staging.files, MANIFEST]:
            if (target := self._path / name).is_dir():
                target.rename(staging.path / f"{name}.old")
            (staging.path / name).replace(target)
        shutil.rmtree(staging.path, ignore_errors=True)

    def save(self, manifest: Manifest) -> None:
        write_whole(self._path / MANIFEST, _as_json(manifest))

    def save_edits(self, edits: Edits) -> None:
        """For a folder in which nothing has been indexed yet."""
        write_whole(self._path / EDITS, _as_json(edits, indent=1))

    def _keep_edited(self, ours: list[str]) -> None:
        script = self._path / DESCRIPTIONS_SRT.name
        if script.exists() and digest(content := script.read_bytes()) not in ours:
            names = (script.with_name(EDITED_SCRIPT.format(n)) for n in count(1))
            copy = next(path for path in names if not path.exists() or path.read_bytes() == content)
            write_whole(copy, content)
            advice = "`vidid script import` takes it in."
            self._reporter.warning(f"{script}: had been edited. Your version is kept as {copy.name}; {advice}")


def _as_json(document: Manifest | Edits, indent: int = 2) -> bytes:
    return msgspec.json.format(msgspec.json.encode(document), indent=indent) + b"\n"


@contextmanager
def writing(folder: IndexFolder, reporter: Reporter) -> Iterator[IndexWriter]:
    """Take the index's one lock, waiting for any other run."""
    try:
        (folder.path / WORK).mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder.path / LOCK)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            reporter.notice(f"{folder.path}: waiting for another run to finish")
            lock.acquire()
        try:
            for left in folder.path.glob(".*.partial"):  # by a run that was killed
                left.unlink(missing_ok=True)
            yield IndexWriter(folder, reporter)
        finally:
            lock.release()
    except OSError as error:
        advice = "Make room and run it again" if error.errno == errno.ENOSPC else "Use --index-dir to put it elsewhere"
        raise InputError(f"{folder.path}: cannot be written ({error.strerror or error}). {advice}.") from error
