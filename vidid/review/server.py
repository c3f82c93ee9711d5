"""One video's editor, as an app that can be mounted at any path: its page uses relative addresses only."""

import re
from functools import partial
from importlib import resources
from pathlib import Path
from threading import Lock
from typing import Any
from urllib.parse import quote

import msgspec
from starlette.requests import Request
from starlette.responses import FileResponse, Response

from vidid.atomic import digest
from vidid.errors import UsageError
from vidid.intervals import spans
from vidid.limits import QUERY_CHARACTERS
from vidid.media.subtitles import plain_lines
from vidid.models.cache import cache_root
from vidid.models.loader import Models
from vidid.narration.narrate import Film
from vidid.review import advice, media
from vidid.review.actions import Action, Editor
from vidid.review.hosting import route, router
from vidid.review.suggestions import NamedChat, Suggester
from vidid.review.voice import Voice, Voicing
from vidid.script import captions
from vidid.script.formats import FORMATS, OFFICE, exported
from vidid.search.searching import Query, Searcher
from vidid.store import layout
from vidid.view import Index, programme

PAGE_FILE = re.compile(r"page\.css|static/(?:\w+/)?[\w-]+\.(?:js|css)")
MEDIA_TYPES = {"html": "text/html", "js": "text/javascript", "css": "text/css"}
PICTURE = re.compile(r"(?:portraits|figures|keyframes)/\d+\.jpg")
NARRATED_FROM = (layout.DESCRIPTIONS_SRT, layout.DIALOGUE, layout.TRANSCRIPT, layout.SPEAKERS)
"""A narrated film is stale once one of these has changed."""


class Spoken(advice.Trial):
    voicing: Voicing = msgspec.field(default_factory=Voicing)


def page_file(name: str) -> Response:
    """A file of this package, such as "static/vendor/preact.js"."""
    file = resources.files("vidid.review") / name
    if not file.is_file():
        return Response(None, 404)
    return Response(file.read_bytes(), media_type=MEDIA_TYPES[name.rpartition(".")[2]])


class Site:
    def __init__(
        self,
        video: Path,
        index: Index,
        scratch: Path,
        models: Models,
        home: str | None = None,
        chat: NamedChat | None = None,
    ) -> None:
        """`scratch` is a folder of its own. `home` is the relative address of a page that the editor links back to."""
        self._video, self._index, self._scratch, self._models, self._home = video, index, scratch, models, home
        self._source = index.manifest.source
        self._track = index.audio_track
        self._editor = Editor(index, models)
        self._editing = Lock()
        self._voice = Voice(index)
        self._suggester = Suggester(index, chat or NamedChat(), models)
        self._proxy, self._narrated = media.Work(), media.Work()
        self._narration: tuple[list[str], Voicing] | None = None
        if not video.is_file():
            self._proxy.message = f"{video} is not there."
        elif media.browsers_play(video, self._track):
            self._proxy.result = video
        else:
            self._make_proxy()
        self.app = router(
            [
                route("POST", "/join", self._join),
                route("GET", "/state", self._state),
                route("GET", "/status", self._status),
                route("GET", "/findings", self._findings),
                route("POST", "/edit", self._edit),
                route("POST", "/check", self._check),
                route("POST", "/fit", self._fit),
                route("POST", "/say", self._say),
                route("POST", "/describe", partial(self._suggest, False)),
                route("POST", "/shorten", partial(self._suggest, True)),
                route("POST", "/narrate", self._narrate),
                route("POST", "/proxy", lambda request, body: self._make_proxy()),
                route("GET", "/film", self._film),
                route("GET", "/waveform", self._waveform),
                route("GET", "/search", self._search),
                route("GET", "/export/{name}", self._export),
                route("GET", "/{name:path}", self._file),
            ]
        )

    def _join(self, request: Request, body: bytes) -> str:
        with self._editing:
            return self._editor.join()

    def _state(self, request: Request, body: bytes) -> dict[str, Any]:
        about = {"title": self._video.name, "home": self._home, "can_suggest": self._suggester.is_available}
        with self._editing:
            self._editor.meet(author := request.query_params.get("author", ""))
            return self._editor.state(author) | about

    def _status(self, request: Request, body: bytes) -> dict[str, Any]:
        with self._editing:
            self._editor.meet(request.query_params.get("author", ""))
            narrated = self._narrated.progress() | {"is_stale": self._is_narration_stale()}
            narrated["voicing"] = self._narration and self._narration[1]
            return {"version": self._index.folder.version(), "film": self._proxy.progress(), "narrated": narrated}

    def _findings(self, request: Request, body: bytes) -> dict[str, Any]:
        with self._editing:
            editor = self._editor.lines
        return advice.on_script(self._index, editor)

    def _edit(self, request: Request, body: bytes) -> dict[str, Any]:
        with self._editing:
            return self._editor.apply(msgspec.json.decode(body, type=Action))

    def _check(self, request: Request, body: bytes) -> dict[str, Any]:
        with self._editing:
            return advice.on_line(msgspec.json.decode(body, type=advice.Trial), self._editor.lines)

    def _fit(self, request: Request, body: bytes) -> bool | None:
        """Whether narration would speak the line. None if the voice cannot tell now."""
        trial = msgspec.json.decode(body, type=Spoken)
        if self._narrated.running or not self._voice.is_ready or len(trial.wanted.text) > QUERY_CHARACTERS:
            return None
        with self._editing:
            editor = self._editor.lines
            line, _ = editor.timed(trial.line, trial.wanted)
            film = Film(self._video, self._source, spans(editor.film.speech))
        others = [other for other in editor.script.lines if other.id != line.id]
        return self._voice.speaks(line, others, film, trial.voicing)

    def _say(self, request: Request, body: bytes) -> Response:
        trial = msgspec.json.decode(body, type=Spoken)
        return Response(self._voice.wav(trial.wanted.text[:QUERY_CHARACTERS], trial.voicing), media_type="audio/wav")

    def _suggest(self, is_shortened: bool, request: Request, body: bytes) -> str:
        trial = msgspec.json.decode(body, type=advice.Trial)
        with self._editing:
            editor = self._editor.lines
            line, seconds = editor.timed(trial.line, trial.wanted)
        words = advice.words_in(seconds + line.pause, editor.film.settings.wpm)
        others = [other for other in editor.script.lines if other.id != line.id]
        return self._suggester.suggest(line, words, others, editor.film, is_shortened)

    def _narrate(self, request: Request, body: bytes) -> None:
        voicing = msgspec.json.decode(body, type=Voicing)
        target = self._scratch / f"described{'.mp4' if self._video.suffix.lower() == '.mp4' else '.mkv'}"
        with self._editing:
            if self._narrated.running:
                raise UsageError("The film is being narrated. Wait until that has finished.")
            index = self._index
            film = Film(self._video, self._source, spans(index.dialogue), index.captions, self._track)
            self._narration = self._narrated_from(), voicing
            self._narrated.start(partial(self._voice.narrate, index.script, film, voicing, target))

    def _narrated_from(self) -> list[str]:
        files = {name: content for run in self._index.manifest.stages.values() for name, content in run.files.items()}
        return [files.get(file.name, "") for file in NARRATED_FROM]

    def _is_narration_stale(self) -> bool:
        return self._narration is not None and self._narration[0] != self._narrated_from()

    def _make_proxy(self) -> None:
        target = self._cached("mp4")
        self._proxy.start(partial(media.make_proxy, self._video, self._track, self._source.duration, target))

    def _cached(self, suffix: str) -> Path:
        return cache_root() / "proxies" / f"{digest(self._source.fingerprint.encode())}-{self._track or 0}.{suffix}"

    def _film(self, request: Request, body: bytes) -> Response:
        return FileResponse(self._proxy.result) if self._proxy.result else Response(None, 404)

    def _waveform(self, request: Request, body: bytes) -> Response:
        peaks = media.waveform(self._video, self._track, self._cached("peaks")) if self._video.is_file() else b""
        return Response(peaks, media_type="application/octet-stream")

    def _search(self, request: Request, body: bytes) -> Any:
        query = Query(plain_lines(request.query_params.get("q", "")[:QUERY_CHARACTERS]))
        return [hit for hit, _ in Searcher(self._models).search(query, [self._index.path])] if query.text else []

    def _export(self, request: Request, body: bytes) -> Response:
        stem, _, kind = request.path_params["name"].partition(".")
        with self._editing:
            if stem == "described" and (film := self._narrated.result):
                if self._is_narration_stale():
                    raise UsageError("The script has changed since the film was narrated. Narrate it again.")
                return FileResponse(film, filename=f"{self._video.stem}.described{film.suffix}")
            content = self._exported(stem, kind)
        name = quote(f"{self._video.stem}.{stem}.{kind.replace('dapt', 'xml')}")
        return Response(
            content, 200, {"Content-Disposition": f"attachment; filename*=UTF-8''{name}"}, "application/octet-stream"
        )

    def _exported(self, stem: str, kind: str) -> str | bytes:
        if stem == "transcript" and kind in {"html", "txt"}:
            return self._index.descriptive_transcript(kind, as_draft=False)
        if stem == "captions" and kind in captions.FORMATS:
            return self._index.exported_captions(kind)
        if stem == "script" and kind in FORMATS + OFFICE:
            return exported(kind, self._index.script, programme(kind, self._index))
        raise UsageError("There is no such export.")

    def _file(self, request: Request, body: bytes) -> Response:
        name = request.path_params["name"]
        if not name or PAGE_FILE.fullmatch(name):
            return page_file(name or "static/editor.html")
        is_there = PICTURE.fullmatch(name) and (path := self._index.path / name).is_file()
        if is_there and path.resolve().is_relative_to(self._index.path.resolve()):
            return FileResponse(path)
        return Response(None, 404)
