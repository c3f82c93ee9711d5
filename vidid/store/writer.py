"""Changing an index folder, so that a run stopped at any moment leaves it consistent."""

import errno
import hashlib
import io
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from vidid.atomic import write_whole
from vidid.errors import InputError
from vidid.progress import Reporter
from vidid.records import Edits, Manifest, StageRun
from vidid.store.folder import IndexFolder
from vidid.store.journal import Journal, Record
from vidid.store.layout import DESCRIPTIONS_SRT, EDITED_SCRIPT, EDITS, LOCK, MANIFEST, WORK

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from PIL.Image import Image

JPEG_QUALITY = 88


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


class Staging:
    """A stage's files, kept aside until the stage has finished."""

    def __init__(self, path: Path, purpose: str = "") -> None:
        self.path, self.purpose = path, purpose
        self.files: dict[str, str] = {}
        """Each file's digest. A folder of pictures counts as one file."""

    def journal(self, record: type[Record]) -> Journal[Record]:
        return Journal(self.path / "journal", record)

    def records(self, name: str, records: Iterable[msgspec.Struct]) -> None:
        self._write(name, msgspec.json.Encoder().encode_lines(list(records)))

    def text(self, name: str, text: str) -> None:
        self._write(name, text.encode())

    def vectors(self, name: str, vectors: "NDArray[Any]") -> None:
        import numpy as np

        np.save(buffer := io.BytesIO(), vectors.astype(np.float16))
        self._write(name, buffer.getvalue())

    def picture_folder(self, name: str) -> None:
        (self.path / name).mkdir(parents=True, exist_ok=True)
        self.files[name] = ""

    def picture(self, name: str, picture: "Image") -> None:
        picture.save(self.path / name, "JPEG", quality=JPEG_QUALITY)

    def _write(self, name: str, content: bytes) -> None:
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        write_whole(self.path / name, content)
        self.files[name] = digest(content)


class IndexWriter:
    """Exists only while its process holds the index's lock."""

    def __init__(self, folder: IndexFolder, reporter: Reporter) -> None:
        self._path, self._reporter = folder.path, reporter

    def staging(self, stage: str, purpose: str) -> Staging:
        """What a stopped run left is kept if it was for the same purpose."""
        path = self._path / WORK / f"staging-{stage}"
        if not (path / purpose).exists():
            shutil.rmtree(path, ignore_errors=True)
            path.mkdir()
            (path / purpose).touch()
        return Staging(path, purpose)

    def commit(self, manifest: Manifest, stage: str, run: StageRun, staging: Staging) -> None:
        """While its files are being swapped, the manifest does not list the stage."""
        manifest.stages.pop(stage, None)
        if script := run.files.get(DESCRIPTIONS_SRT):
            manifest.scripts = [*manifest.scripts, script]
            self._keep_edited(manifest.scripts)
        self.save(manifest)
        (staging.path / staging.purpose).unlink()
        for name in run.files:
            if (target := self._path / name).is_dir():
                target.rename(staging.path / f"{name}.old")
            (staging.path / name).replace(target)
        shutil.rmtree(staging.path)
        manifest.stages[stage] = run
        manifest.scripts = [script] if script else manifest.scripts
        self.save(manifest)

    def save(self, manifest: Manifest) -> None:
        write_whole(self._path / MANIFEST, msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")

    def save_edits(self, edits: Edits) -> None:
        write_whole(self._path / EDITS, msgspec.json.format(msgspec.json.encode(edits), indent=1) + b"\n")

    def _keep_edited(self, ours: list[str]) -> None:
        script = self._path / DESCRIPTIONS_SRT
        if script.exists() and digest(content := script.read_bytes()) not in ours:
            names = (script.with_name(EDITED_SCRIPT.format(n)) for n in count(1))
            copy = next(each for each in names if not each.exists() or each.read_bytes() == content)
            write_whole(copy, content)
            advice = "`vidid script import` takes it in."
            self._reporter.warning(f"{script}: had been edited. Your version is kept as {copy.name}; {advice}")


@contextmanager
def writing(folder: IndexFolder, reporter: Reporter) -> Iterator[IndexWriter]:
    """Take the index's one lock, waiting for any other run."""
    from filelock import FileLock, Timeout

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
