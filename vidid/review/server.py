"""One video's editor, as an app that can be mounted at any path: its page uses relative addresses only."""

import io
import re
import wave
from functools import cached_property, partial
from importlib import resources
from pathlib import Path
from threading import Lock
from typing import Any
from urllib.parse import quote

import msgspec
from starlette.requests import Request
from starlette.responses import FileResponse, Response

from vidid.atomic import digest
from vidid.editing.script import grown
from vidid.errors import UsageError
from vidid.intervals import spans
from vidid.limits import QUERY_CHARACTERS
from vidid.media.subtitles import plain_lines
from vidid.models.cache import cache_root
from vidid.models.loader import Models
from vidid.models.narrator import Narrator
from vidid.narration.mixing import Levels, pcm
from vidid.narration.narrate import Film, Narration
from vidid.progress import Reporter
from vidid.review import media
from vidid.review.actions import Action, Editor
from vidid.review.hosting import route, router
from vidid.review.state import state
from vidid.script import captions
from vidid.script.formats import FORMATS, OFFICE, exported
from vidid.search.searching import Query, Searcher
from vidid.settings import VOICE
from vidid.view import Index, programme

PAGE_FILE = re.compile(r"page\.css|static/(?:\w+/)?[\w-]+\.(?:js|css)")
MEDIA_TYPES = {"html": "text/html", "js": "text/javascript", "css": "text/css"}
PICTURE = re.compile(r"(?:portraits|figures|keyframes)/\d+\.jpg")


class Speaking(msgspec.Struct):
    text: str = ""
    pronounce: dict[str, str] = {}
    extended: bool = False
    duck: float = 12.0
    voice: float = 0.0
    r128: bool = False


def page_file(name: str) -> Response:
    """A file of this package, such as "static/vendor/preact.js"."""
    file = resources.files("vidid.review") / name
    if not file.is_file():
        return Response(None, 404)
    return Response(file.read_bytes(), media_type=MEDIA_TYPES[name.rpartition(".")[2]])


class Site:
    def __init__(self, video: Path, index: Index, scratch: Path, models: Models, home: str | None = None) -> None:
        """`scratch` is a folder of its own. `home` is the relative address of a page that the editor links back to."""
        self._home = home
        self._video, self._index, self._scratch, self._manifest = video, index, scratch, index.manifest
        self._track = index.audio_track
        self._editor, self._models, self._editing, self._speaking = Editor(index), models, Lock(), Lock()
        self._proxy, self._narrated = media.Work(), media.Work()
        if not video.is_file():
            self._proxy.message = f"{video} is not there."
        elif media.browsers_play(video):
            self._proxy.result = video
        else:
            self._make_proxy()
        reads = {"film": self._film, "state": self._state, "status": self._status, "waveform": self._waveform}
        reads |= {"search": self._search, "export/{name}": self._export, "{name:path}": self._file}
        writes = {"edit": self._edit, "check": self._check, "say": self._say, "narrate": self._narrate}
        writes |= {"proxy": lambda request, body: self._make_proxy()}
        tables: dict[str, dict[str, Any]] = {"POST": writes, "GET": reads}
        self.app = router([route(how, f"/{path}", handle) for how in tables for path, handle in tables[how].items()])

    def _file(self, request: Request, body: bytes) -> Response:
        name = request.path_params["name"]
        if not name or PAGE_FILE.fullmatch(name):
            return page_file(name or "static/editor.html")
        is_there = PICTURE.fullmatch(name) and (path := self._index.path / name).is_file()
        return (
            FileResponse(path)
            if is_there and path.resolve().is_relative_to(self._index.path.resolve())
            else Response(None, 404)
        )

    def _film(self, request: Request, body: bytes) -> Response:
        return FileResponse(self._proxy.result) if self._proxy.result else Response(None, 404)

    def _make_proxy(self) -> None:
        source = self._manifest.source
        target = cache_root() / "proxies" / f"{digest(source.fingerprint.encode())}-{self._track or 0}.mp4"
        self._proxy.start(partial(media.make_proxy, self._video, self._track, source.duration, target))

    def _state(self, request: Request, body: bytes) -> dict[str, Any]:
        with self._editing:
            return state(self._index) | {"title": self._video.name, "home": self._home}

    def _status(self, request: Request, body: bytes) -> dict[str, Any]:
        works = {"film": self._proxy, "narrated": self._narrated}
        with self._editing:
            return {"version": self._index.folder.version()} | {
                name: vars(x) | {"result": bool(x.result)} for name, x in works.items()
            }

    def _waveform(self, request: Request, body: bytes) -> Response:
        return Response(self._peaks, media_type="application/octet-stream")

    @cached_property
    def _peaks(self) -> bytes:
        return media.waveform(self._video, self._track) if self._video.is_file() else b""

    def _edit(self, request: Request, body: bytes) -> dict[str, Any]:
        with self._editing:
            done = self._editor.apply(msgspec.json.decode(body, type=Action))
            return state(self._index) | {"title": self._video.name, "done": done}

    def _check(self, request: Request, body: bytes) -> list[str]:
        """Of a line as it would be saved."""
        action, stored = msgspec.json.decode(body, type=Action), self._index.script
        lines = grown(action.applied(stored), stored, self._index.gaps, self._index.settings.wpm)
        places = [place for place, line in enumerate(lines) if line.id == (action.line or 0)]
        return [finding.message for finding in self._index.findings(lines) if finding.cue in places]

    def _search(self, request: Request, body: bytes) -> Any:
        query = Query(plain_lines(request.query_params.get("q", "")[:QUERY_CHARACTERS]))
        return [hit for hit, _ in Searcher(self._models).search(query, [self._index.path])] if query.text else []

    def _export(self, request: Request, body: bytes) -> Response:
        stem, _, kind = request.path_params["name"].partition(".")
        content: str | bytes
        if stem == "described" and self._narrated.result:
            return FileResponse(
                self._narrated.result, filename=f"{self._video.stem}.described{self._narrated.result.suffix}"
            )
        if stem == "transcript" and kind in {"html", "txt"}:
            content = self._index.descriptive_transcript(kind)
        elif stem == "captions" and kind in captions.FORMATS:
            content = self._index.exported_captions(kind)
        elif stem == "script" and kind in FORMATS + OFFICE:
            content = exported(kind, self._index.script, programme(kind, self._index))
        else:
            raise UsageError("There is no such export.")
        name = quote(f"{self._video.stem}.{stem}.{kind.replace('dapt', 'xml')}")
        return Response(
            content, 200, {"Content-Disposition": f"attachment; filename*=UTF-8''{name}"}, "application/octet-stream"
        )

    @cached_property
    def _narrator(self) -> Narrator:
        return Narrator(VOICE, Reporter())

    def _say(self, request: Request, body: bytes) -> Response:
        wanted = msgspec.json.decode(body, type=Speaking)
        with self._speaking, wave.open(file := io.BytesIO(), "wb") as sound:
            sound.setparams((1, 2, self._narrator.rate, 0, "NONE", ""))
            sound.writeframes(
                pcm(Narration(self._narrator, wanted.pronounce).say(wanted.text[:QUERY_CHARACTERS]).clip(-1, 1))
            )
        return Response(file.getvalue(), media_type="audio/wav")

    def _narrate(self, request: Request, body: bytes) -> None:
        wanted = msgspec.json.decode(body, type=Speaking)
        levels = Levels(wanted.duck, wanted.voice, -23 if wanted.r128 else None)
        film = Film(self._video, self._manifest.source, spans(self._index.dialogue), self._index.captions, self._track)
        target = self._scratch / f"described{'.mp4' if self._video.suffix.lower() == '.mp4' else '.mkv'}"

        def make(work: media.Work) -> Path:
            with self._speaking:
                Narration(self._narrator, wanted.pronounce, levels, wanted.extended).write(
                    self._index.script, film, target, work
                )
            return target

        self._narrated.start(make)
