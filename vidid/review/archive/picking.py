"""The bin's part of the server: showing it, changing it, and handing it over."""

import shutil
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from tempfile import mkdtemp
from typing import Any
from zipfile import ZipFile

import msgspec
from msgspec.structs import asdict, replace
from starlette.background import BackgroundTask
from starlette.requests import Request
from starlette.responses import FileResponse, Response

from vidid.errors import InputError, UsageError
from vidid.progress import Collector
from vidid.records import Hit, Why
from vidid.review.archive.bin import Bin, Pick
from vidid.review.archive.shelf import Shelf, key_of
from vidid.search import exports
from vidid.search.clips import cut_clips
from vidid.search.timelines import Hits, source_timecode
from vidid.settings import HANDLE_SECONDS
from vidid.store.location import is_replaced

TITLE = "vidid bin"


class Adding(msgspec.Struct):
    key: str
    start: float
    end: float
    score: float
    why: list[Why]
    thumbnail: str | None
    doubtful: bool


class Moving(msgspec.Struct):
    id: str
    place: int


class Picking:
    """Each method but `export` answers with the bin as it then is."""

    def __init__(self, bin: Bin, shelf: Shelf, scratch: Path) -> None:
        self._bin, self._shelf, self._scratch = bin, shelf, scratch
        self._removed: list[list[tuple[int, Pick]]] = []

    def show(self, request: Request, body: bytes) -> dict[str, Any]:
        return {"picks": [self.shown(pick) for pick in self._picks()], "can_undo": bool(self._removed)}

    def shown(self, pick: Pick) -> dict[str, Any]:
        """A hit, as the page is given it."""
        hit, source = pick.hit, pick.source
        entry = self._shelf.entries.get(key_of(hit.index))
        return asdict(hit) | {
            "id": pick.id,
            "key": entry.key if entry else None,
            "name": entry.name if entry else hit.video,
            "has_picture": source.has_picture,
            "timecode": source.start_timecode and source_timecode(source, hit.start),
        }

    def add(self, request: Request, body: bytes) -> dict[str, Any]:
        fields = asdict(msgspec.json.decode(body, type=Adding))
        entry = self._shelf.entry(fields.pop("key"))
        hit = Hit(str(entry.video), str(entry.folder.path), **fields)
        if not 0 <= hit.start <= hit.end:
            raise UsageError("A hit must end after it starts.")
        self._bin.add(Pick(hit, entry.folder.require_manifest().source))
        return self.show(request, body)

    def move(self, request: Request, body: bytes) -> dict[str, Any]:
        wanted = msgspec.json.decode(body, type=Moving)
        for pick in self._bin.picks():
            if pick.id == wanted.id:
                self._bin.add(pick, max(0, wanted.place))
        return self.show(request, body)

    def remove(self, request: Request, body: bytes) -> dict[str, Any]:
        if removed := self._bin.remove(msgspec.json.decode(body, type=list[str])):
            self._removed.append(removed)
        return self.show(request, body)

    def undo(self, request: Request, body: bytes) -> dict[str, Any]:
        """Put back what was last removed."""
        if self._removed:
            for place, pick in self._removed[-1]:
                self._bin.add(pick, place)
            self._removed.pop()
        return self.show(request, body)

    def export(self, request: Request, body: bytes) -> Response:
        name = request.path_params["format"]
        hits = [(pick.hit, pick.source) for pick in self._picks()]
        if not hits:
            raise UsageError("The bin is empty.")
        if name == "zip":
            return self._clips(hits)
        if name not in exports.FORMATS:
            raise UsageError("There is no such export.")
        headers = {"Content-Disposition": f'attachment; filename="bin.{name}"'}
        return Response(exports.exported(name, hits, TITLE), 200, headers, "application/octet-stream")

    def _clips(self, hits: Hits) -> Response:
        """With a page that plays them, and a table of their timecodes."""
        folder = Path(mkdtemp(dir=self._scratch))
        try:
            clips = cut_clips(hits, folder, HANDLE_SECONDS, nullcontext, Collector())
            with ZipFile(folder / "bin.zip", "w") as archive:
                archive.writestr("bin/hits.html", exports.exported("html", hits, TITLE, clips, folder))
                archive.writestr("bin/hits.csv", exports.exported("csv", hits, TITLE))
                for clip in filter(None, clips):
                    archive.write(clip.path, f"bin/{clip.path.name}")
        except OSError as error:
            raise InputError(f"{folder}: cannot be written ({error.strerror})") from error
        return FileResponse(folder / "bin.zip", filename="bin.zip", background=BackgroundTask(shutil.rmtree, folder))

    def _picks(self) -> Sequence[Pick]:
        return [self._followed(pick) for pick in self._bin.picks()]

    def _followed(self, pick: Pick) -> Pick:
        """At the place where its file is now."""
        video = Path(pick.hit.video)
        is_there = video.is_file() and not is_replaced(video, pick.source)
        if not is_there or key_of(pick.hit.index) not in self._shelf.entries:
            for entry in self._shelf.copies_of(pick.source.fingerprint):
                if entry.video.is_file() and not is_replaced(entry.video, pick.source):
                    hit = replace(pick.hit, video=str(entry.video), index=str(entry.folder.path), online=True)
                    return replace(pick, hit=hit)
        return replace(pick, hit=replace(pick.hit, online=is_there))
