"""Reading an index folder."""

import os
from pathlib import Path
from typing import TypeVar

import msgspec
from PIL import Image

from vidid.errors import InputError
from vidid.records import EDITS_FORMAT, FORMAT, WORK_LAYOUT, Edits, Manifest
from vidid.store.layout import EDITS, MANIFEST, Content, Stored
from vidid.store.migration import migrate, missing_file, upgraded_edits

Document = TypeVar("Document")


class _Version(msgspec.Struct):
    format: int
    work_layout: int = 1


class IndexFolder:
    def __init__(self, path: Path, staged: Path | None = None) -> None:
        """A file in the folder `staged` is read in the place of the index's own."""
        self.path = path
        self._homes = [staged, path] if staged else [path]

    def manifest(self) -> Manifest | None:
        """None if nothing has been indexed here."""
        stored = self._document(MANIFEST, Manifest, "Delete it and run `vidid index` again.")
        return migrate(stored, self.path) if stored else None

    def require_manifest(self) -> Manifest:
        manifest = self.manifest()
        if manifest is None:
            raise InputError(f"{self.path}: holds no index. Run `vidid index` on the video first.")
        return manifest

    def edits(self, fingerprint: str) -> Edits:
        """Those made on this video. Any made on another are carried along in `other_videos`."""
        stored = self._document(EDITS, Edits, "It holds your edits: mend it, or move it away to do without them.")
        videos = [msgspec.structs.replace(stored, other_videos=[]), *stored.other_videos] if stored else []
        own = next((edits for edits in videos if edits.fingerprint == fingerprint), Edits(EDITS_FORMAT, fingerprint))
        own.other_videos = [edits for edits in videos if edits is not own]
        return own

    def version(self) -> str:
        """It changes whenever the index does."""
        facts = (path.stat() for name in (MANIFEST, EDITS) if (path := self.path / name).exists())
        return "-".join(f"{fact.st_mtime_ns:x}.{fact.st_ino:x}" for fact in facts)

    def has(self, name: str) -> bool:
        return self._place(name) is not None

    def read(self, file: Stored[Content]) -> Content:
        content = self.optional(file)
        if content is None:
            advice = "Run `vidid index` on the video first, with --upgrade if it is old."
            raise InputError(f"{self.path / file.name}: has not been written. {advice}")
        return content

    def optional(self, file: Stored[Content]) -> Content | None:
        """None if the file's stage has not run."""
        place = self._place(file.name)
        try:
            return file.decode(place.read_bytes()) if place else missing_file(file.name, self.path)
        except (OSError, ValueError, EOFError, msgspec.DecodeError) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"{place}: cannot be read ({cause}). Delete it and run `vidid index` again.") from error

    def picture(self, name: str) -> Image.Image:
        file = self.path / name
        if not self._holds(name):
            raise InputError(f"{self.path}: names a file outside itself, {name}. Run `vidid index --force`.")
        try:
            with Image.open(file) as image:
                return image.convert("RGB")
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"{file}: cannot be read ({cause}). Run `vidid index --force`.") from error

    def _holds(self, name: str) -> bool:
        return Path(os.path.normpath(self.path / name)).is_relative_to(os.path.normpath(self.path))

    def _place(self, name: str) -> Path | None:
        for home in self._homes:
            if (home / name).exists():
                return home / name
        manifest = self.manifest()
        if manifest is None or name not in manifest.stand_ins:
            return None
        stand_in = manifest.stand_ins[name]
        if stand_in is None:
            return Path(os.devnull)
        return self.path / stand_in if self._holds(stand_in) and (self.path / stand_in).exists() else None

    def _document(self, name: str, record: type[Document], advice: str) -> Document | None:
        file = self.path / name
        try:
            content = file.read_bytes().decode("utf-8-sig")
            version = msgspec.json.decode(content, type=_Version)
            if version.format > (EDITS_FORMAT if name == EDITS else FORMAT) or version.work_layout > WORK_LAYOUT:
                raise InputError(f"{self.path}: is in a format newer than this vidid's. Upgrade vidid.")
            if name == EDITS and version.format < EDITS_FORMAT:
                content = upgraded_edits(self.path).decode()
            return msgspec.json.decode(content, type=record)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise InputError(f"{file}: cannot be read ({error.strerror})") from error
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise InputError(f"{file}: is damaged ({error}). {advice}") from error
