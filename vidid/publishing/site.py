"""The folder that `-o` names: which video is where in it, and replacing files without losing any of the user's."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from filelock import FileLock

from vidid.atomic import digest, file_digest, write_whole
from vidid.errors import InputError, UsageError
from vidid.media.files import PUBLICATION_RECORD
from vidid.outputs import Output
from vidid.publishing.folder import Edition
from vidid.publishing.pages import SEARCH_DATA, library_page, search_data
from vidid.publishing.record import PAGE, VOICED_FILES, Publication, read_publication
from vidid.store.location import index_holding

LOCK, LIST_RECEIPTS = ".vidid-lock", "list.vidid.json"
SCRATCH = ".vidid-unfinished-"
NAME_CHARACTERS = 60
"""At four bytes each, within what a file system allows."""


class Site:
    def __init__(self, path: Path, overwrite: bool) -> None:
        self.path = path
        self._overwrite = overwrite
        self._publications = self._read()
        self._claimed: set[str] = set()
        self._list_outputs()  # refused before any work is done

    @classmethod
    @contextmanager
    def opened(cls, path: Path, overwrite: bool) -> Iterator["Site"]:
        """One run at a time writes to it."""
        if path.exists() and not path.is_dir():
            raise UsageError(f"{path}: is a file. Give -o a folder.")
        if index_holding(path.resolve() / PAGE):
            raise UsageError(f"{path}: is in an index. Give -o another folder.")
        if read_publication(path):
            raise UsageError(f"{path}: is one video's folder. Give -o the folder that it is in.")
        try:
            path.mkdir(parents=True, exist_ok=True)
            held = FileLock(path / LOCK).acquire()
        except OSError as error:
            raise InputError(f"{path}: cannot be written ({error.strerror})") from error
        with held:
            for left in path.glob(f"{SCRATCH}*"):  # by a run that was killed
                shutil.rmtree(left, ignore_errors=True)
            yield cls(path, overwrite)

    def earlier(self, edition: Edition) -> str | None:
        """The folder of the video at this path, or else of the same video under the same name, which has been moved."""
        free = {name: known for name, known in self._publications.items() if name not in self._claimed}
        identity = (edition.index.manifest.source.fingerprint, edition.title)
        here = [name for name, known in free.items() if known.place == edition.place]
        moved = [name for name, known in free.items() if (known.fingerprint, known.title) == identity]
        return next(iter(here + moved), None)

    def publish(self, edition: Edition) -> Path:
        """Nothing is replaced until every file is made, so a failure leaves the earlier page whole."""
        name = self.earlier(edition) or self._new_name(edition.video)
        home = self.path / name
        if home.exists() and not home.is_dir():
            raise UsageError(f"{home}: is a file, and the video's folder needs its name. Move it.")
        earlier = self._publications.get(name)
        receipts = earlier.files if earlier else {}
        inputs = (edition.video, edition.index.folder)
        outputs = {
            file: Output(home / file, self._overwrite, inputs, receipt=receipts.get(file))
            for file in edition.file_names
        }
        with TemporaryDirectory(prefix=SCRATCH, dir=self.path) as scratch:
            publication = edition.make(Path(scratch), home, earlier)
            home.mkdir(exist_ok=True)
            for file, output in outputs.items():
                if Path(scratch, file).exists():
                    with output.replacing() as target:
                        shutil.move(Path(scratch, file), target)
        self._remove_outdated(home, receipts, publication, edition)
        write_whole(home / PUBLICATION_RECORD, msgspec.json.encode(publication))
        self._publications[name] = publication
        self._claimed.add(name)
        return home

    def write_list(self) -> None:
        """Of every video that is in the folder, from this run or an earlier one."""
        if not self._publications:
            return
        data = search_data(self._publications)
        texts = {SEARCH_DATA: data, PAGE: library_page(self._publications, data)}
        for name, output in self._list_outputs().items():
            output.write(texts[name])
        receipts = {name: digest(text.encode()) for name, text in texts.items()}
        write_whole(self.path / LIST_RECEIPTS, msgspec.json.encode(receipts))

    def _read(self) -> dict[str, Publication]:
        folders = sorted(path for path in self.path.iterdir() if not path.name.startswith("."))
        return {folder.name: known for folder in folders if (known := read_publication(folder))}

    def _list_outputs(self) -> dict[str, Output]:
        try:
            receipts = msgspec.json.decode((self.path / LIST_RECEIPTS).read_bytes(), type=dict[str, str])
        except (OSError, msgspec.DecodeError):
            receipts = {}
        return {
            name: Output(self.path / name, self._overwrite, receipt=receipts.get(name)) for name in (SEARCH_DATA, PAGE)
        }

    def _new_name(self, video: Path) -> str:
        """Fit for an address, and apart from the others on a disk that ignores case."""
        stem = re.sub(r"""[\s\x00-\x1f.,;:!?#%&+*/\\<>|"'`$()\[\]]+""", "-", video.stem)
        stem = stem[:NAME_CHARACTERS].strip("-") or "video"
        taken = {name.casefold() for name in self._publications}
        candidates = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        return next(name for name in candidates if name.casefold() not in taken)

    def _remove_outdated(self, home: Path, receipts: dict[str, str], now: Publication, edition: Edition) -> None:
        """A narration that is no longer made may still speak a line that the user has since deleted."""
        for name in VOICED_FILES:
            path = home / name
            if name in receipts and name not in now.files and path.is_file():
                if file_digest(path) == receipts[name]:
                    path.unlink()
                else:
                    edition.reporter.warning(f"{path}: is out of date. It is kept, since you have changed it.")
