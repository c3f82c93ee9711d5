"""Reading an index folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import msgspec

from vidid.errors import InputError
from vidid.records import FORMAT, Body, Edits, Manifest, Person, Speech, Track
from vidid.store.layout import BODIES, DIALOGUE, EDITS, MANIFEST, PEOPLE, SPEECH, TRACKS, UNSEEN

if TYPE_CHECKING:
    from numpy import float32
    from numpy.typing import NDArray
    from PIL.Image import Image

Record = TypeVar("Record")


class _Version(msgspec.Struct):
    format: int


class IndexFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def manifest(self) -> Manifest | None:
        """None if nothing has been indexed here."""
        return self._document(MANIFEST, Manifest, "Delete it and run `vidid index` again.")

    def edits(self, fingerprint: str) -> Edits:
        """Those made on this video. Any made on another are carried along in `other_videos`."""
        stored = self._document(EDITS, Edits, "It holds your edits: mend it, or move it away to do without them.")
        videos = [msgspec.structs.replace(stored, other_videos=[]), *stored.other_videos] if stored else []
        own = next((each for each in videos if each.fingerprint == fingerprint), Edits(FORMAT, fingerprint))
        own.other_videos = [each for each in videos if each is not own]
        return own

    def _document(self, name: str, record: type[Record], advice: str) -> Record | None:
        file = self.path / name
        try:
            content = file.read_bytes().decode("utf-8-sig")
            version = msgspec.json.decode(content, type=_Version).format
            if version > FORMAT:
                raise InputError(f"{self.path}: is in format {version}, newer than this vidid's. Upgrade vidid.")
            return msgspec.json.decode(content, type=record)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise InputError(f"{file}: cannot be read ({error.strerror})") from error
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise InputError(f"{file}: is damaged ({error}). {advice}") from error

    def version(self) -> str:
        """It changes whenever the index does."""
        facts = (path.stat() for name in (MANIFEST, EDITS) if (path := self.path / name).exists())
        return "-".join(f"{each.st_mtime_ns:x}.{each.st_ino:x}" for each in facts)

    def require_manifest(self) -> Manifest:
        manifest = self.manifest()
        if manifest is None:
            raise InputError(f"{self.path}: holds no index. Run `vidid index` on the video first.")
        return manifest

    def read(self, name: str, record: type[Record]) -> list[Record]:
        with self._opened(name) as file:
            return msgspec.json.Decoder(record).decode_lines(file.read_bytes())

    def read_any(self, name: str, record: type[Record]) -> list[Record]:
        """Nothing if the file's stage has not run."""
        return self.read(name, record) if (self.path / name).exists() else []

    def dialogue(self) -> list[Speech]:
        """As `speech.jsonl`, with any transcribed words in the place of subtitles."""
        return self.read_any(DIALOGUE, Speech) or self.read(SPEECH, Speech)

    def everyone(self) -> list[Person]:
        """The people, and then those whose face is never seen."""
        return self.read(PEOPLE, Person) + self.read_any(UNSEEN, Person)

    def all_tracks(self) -> list[Track]:
        """Of faces, and then of bodies."""
        return self.read(TRACKS, Track) + [each.as_track() for each in self.read_any(BODIES, Body)]

    def anchor_tracks(self) -> list[Track]:
        """Those by which people are found again: their faces, or their bodies if they have no face."""
        faces = self.read(TRACKS, Track)
        faced = {track.person for track in faces}
        return faces + [each.as_track() for each in self.read_any(BODIES, Body) if each.person not in faced]

    def vectors(self, name: str) -> "NDArray[float32]":
        import numpy as np

        with self._opened(name) as file:
            return np.load(file).astype(np.float32)

    def picture(self, name: str) -> "Image":
        from PIL import Image

        with self._opened(name) as file, Image.open(file) as image:
            return image.convert("RGB")

    @contextmanager
    def _opened(self, name: str) -> Iterator[Path]:
        file = self.path / name
        if not Path(os.path.normpath(file)).is_relative_to(os.path.normpath(self.path)):
            raise InputError(f"{self.path}: names a file outside itself, {name}. Run `vidid index --force`.")
        is_picture = file.suffix == ".jpg"
        try:
            yield file
        except (OSError, ValueError, EOFError, msgspec.DecodeError) as error:
            if isinstance(error, FileNotFoundError) and not is_picture:
                raise InputError(
                    f"{file}: has not been written. Run `vidid index` on the video first, with --upgrade if it is old."
                ) from error
            advice = "Run `vidid index --force`" if is_picture else "Delete it and run `vidid index` again"
            raise InputError(
                f"{file}: cannot be read ({getattr(error, 'strerror', None) or error}). {advice}."
            ) from error
