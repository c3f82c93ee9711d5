"""The archive's app. Each video's editor is mounted in it, at `editor/KEY/`."""

import re
from collections import Counter
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp
from threading import Lock, Thread
from typing import Any

import msgspec
from msgspec.structs import asdict, replace
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.types import ASGIApp

from vidid.editing.groups import name_group
from vidid.errors import InputError, UsageError, VididError
from vidid.limits import QUERY_CHARACTERS
from vidid.media.facts import iso_date
from vidid.media.subtitles import plain_lines
from vidid.models.loader import Models
from vidid.progress import Collector
from vidid.review import media
from vidid.review.archive.bin import Bin, Pick
from vidid.review.archive.picking import Picking
from vidid.review.archive.shelf import Entry, Shelf, key_of, states_of
from vidid.review.hosting import Handler, mounted, route, router
from vidid.review.server import PICTURE, Site, page_file
from vidid.review.suggestions import NamedChat
from vidid.script.captions import captions_text
from vidid.search.clips import Excerpt, write_clip
from vidid.search.filters import Filters
from vidid.search.recurring import Group, Member, grouped, members_of
from vidid.search.searching import Query, Searcher
from vidid.store import layout
from vidid.store.location import index_directory, is_replaced, locate_current
from vidid.view import Index

PAGE_FILE = re.compile(r"(?:archive/static|static/vendor)/[\w-]+\.(?:js|css)")
PAGE_ROWS = 20
MOST_HITS = 500
PREVIEW_SECONDS = 30.0
"""The most that is converted at once, of a file that browsers cannot play."""


class Searching(msgspec.Struct):
    text: str = ""
    without: str = ""
    person: str = ""
    speaker: str = ""
    kind: str = ""
    since: str = ""
    until: str = ""
    item: str = ""
    """The key of the one item to search."""
    limit: int = PAGE_ROWS


class Listing(msgspec.Struct):
    words: str = ""
    state: str = ""
    order: str = ""
    page: int = 0


class Naming(msgspec.Struct):
    group: str
    name: str
    places: list[int]
    """Those of the group's members that are to have it."""


class Archive:
    def __init__(
        self,
        root: Path,
        index_dir: Path | None,
        scratch: Path,
        models: Models,
        chat: NamedChat,
        exclude: list[str] | None = None,
    ) -> None:
        self._root, self._scratch, self._models, self._chat = root, scratch, models, chat
        self._shelf = Shelf(root, index_dir, exclude)
        if not self._shelf.entries:
            raise InputError(f"{root}: no videos were found")
        self._searcher = Searcher(models)
        self._picking = picking = Picking(Bin(index_directory(index_dir) or root), self._shelf, scratch)
        self._editors: dict[str, tuple[object, Site]] = {}
        self._members: dict[str, tuple[str, list[Member]]] = {}
        self._grouped: list[Group] = []
        self._opening, self._grouping = Lock(), Lock()
        posts: dict[str, Handler] = {
            "look": self._look,
            "items": self._items,
            "search": self._search,
            "people": self._people,
            "people/name": self._name,
            "bin/add": picking.add,
            "bin/move": picking.move,
            "bin/remove": picking.remove,
            "bin/undo": picking.undo,
        }
        gets: dict[str, Handler] = {
            "bin": picking.show,
            "bin.{format}": picking.export,
            "item/{key}/film": self._film,
            "item/{key}/preview": self._preview,
            "item/{key}/captions": self._captions,
            "item/{key}/{name:path}": self._picture,
            "{name:path}": self._file,
        }
        self.app = router(
            [
                mounted("/editor", self._editor),
                *(route("POST", f"/{path}", handle) for path, handle in posts.items()),
                *(route("GET", f"/{path}", handle) for path, handle in gets.items()),
            ]
        )

    def _warm_up(self) -> None:
        """A first search brings the catalogue up to date and loads the networks."""
        with suppress(VididError):  # the user's own search will say what is wrong
            self._searcher.search(Query("a quiet street", limit=1), self._folders())

    def _folders(self) -> list[Path]:
        return [entry.folder.path for entry in self._shelf.entries.values()]

    def _file(self, request: Request, body: bytes) -> Response:
        name = request.path_params["name"]
        if not name:
            return page_file("archive/static/archive.html")
        return page_file(name) if PAGE_FILE.fullmatch(name) else Response(None, 404)

    def _look(self, request: Request, body: bytes) -> dict[str, Any]:
        """The page has been opened."""
        self._shelf.look()
        Thread(target=self._warm_up, daemon=True).start()
        return {"title": self._root.name or str(self._root)}

    def _items(self, request: Request, body: bytes) -> dict[str, Any]:
        shelf, wanted = self._shelf, msgspec.json.decode(body, type=Listing)
        with shelf.in_use():
            chosen = shelf.chosen(wanted.words, wanted.state, wanted.order)
            page = _page(chosen, wanted.page)
            page["rows"] = [asdict(shelf.card(row)) | {"key": row.key, "name": row.name} for row in page["rows"]]
        cards = [card for key in shelf.entries if (card := shelf.cards.get(key))]
        names = Counter(name for card in cards if card.item for name in {*card.item.people, *card.item.speakers})
        return page | {
            "all": len(shelf.entries),
            "unread": len(shelf.entries) - len(cards),
            "seconds": sum(card.duration or 0 for card in cards),
            "states": Counter(state for card in cards for state in states_of(card)),
            "names": sorted(name for name, _ in names.most_common(MOST_HITS)),
        }

    def _search(self, request: Request, body: bytes) -> dict[str, Any]:
        wanted = msgspec.json.decode(body, type=Searching)
        query = _query(wanted)
        folders = [self._shelf.entry(wanted.item).folder.path] if wanted.item else self._folders()
        with self._shelf.in_use():
            hits = self._searcher.search(query, folders)
        return {
            "hits": [self._picking.shown(Pick(hit, source)) for hit, source in hits],
            "has_more": len(hits) == query.limit < MOST_HITS,
            "within": self._shelf.entry(wanted.item).name if wanted.item else None,
        }

    def _people(self, request: Request, body: bytes) -> dict[str, Any]:
        recurring = [group for group in self._groups() if group.recurs]
        page = _page(recurring, msgspec.json.decode(body, type=Listing).page)
        page["rows"] = [{"id": group.id, "members": list(map(self._shown, group.members))} for group in page["rows"]]
        return page

    def _shown(self, member: Member) -> dict[str, Any]:
        entry = self._shelf.entry(key_of(member.index))
        return {"key": entry.key, "file": entry.name} | asdict(member.person)

    def _name(self, request: Request, body: bytes) -> dict[str, Any]:
        wanted = msgspec.json.decode(body, type=Naming)
        group = next((group for group in self._groups() if group.id == wanted.group), None)
        if group is None:
            raise UsageError("That group has changed since it was shown. Reload the page.")
        members = [member for place, member in enumerate(group.members) if place in wanted.places]
        name_group(members, wanted.name, reporter := Collector())
        return {"warnings": reporter.warnings}

    def _groups(self) -> list[Group]:
        """Only an index that has changed is read again."""
        with self._grouping, self._shelf.in_use():
            known = {}
            for key, entry in self._shelf.entries.items():
                stamp, members = self._members.get(key, ("", []))
                now = entry.stamp()
                known[key] = now, members if now == stamp else _members_in(entry)
            if _stamps(known) != _stamps(self._members):
                self._grouped = grouped([member for _, members in known.values() for member in members])
                self._members = known
            return self._grouped

    def _entry(self, request: Request) -> Entry:
        return self._shelf.entry(request.path_params["key"])

    def _online(self, request: Request) -> Entry:
        entry = self._entry(request)
        if not entry.video.is_file() or is_replaced(entry.video, entry.folder.require_manifest().source):
            raise InputError(f"{entry.name} is offline.")
        return entry

    def _film(self, request: Request, body: bytes) -> Response:
        """The file itself, if a browser can play it."""
        entry = self._online(request)
        is_played = media.browsers_play(entry.video, Index(entry.folder).audio_track)
        return FileResponse(entry.video) if is_played else Response(None, 415)

    def _preview(self, request: Request, body: bytes) -> Response:
        entry, start = self._online(request), _start(request)
        source = entry.folder.require_manifest().source
        end = start + min(_seconds(request, "length", PREVIEW_SECONDS), PREVIEW_SECONDS)
        end = min(end, max(source.duration, start + 1))
        target = (
            self._scratch / f"{key_of(f'{source.fingerprint} {start} {end}')}.{'mp4' if source.has_picture else 'wav'}"
        )
        if not target.exists():
            write_clip(Excerpt(entry.video, entry.folder, source, start, end), target, is_preview=True)
        return FileResponse(target)

    def _captions(self, request: Request, body: bytes) -> Response:
        start = _start(request)
        cues = [cue for cue in Index(self._entry(request).folder).captions if cue.end > start]
        moved = [replace(cue, start=max(0.0, cue.start - start), end=cue.end - start) for cue in cues]
        return Response(captions_text("vtt", moved), media_type="text/vtt")

    def _picture(self, request: Request, body: bytes) -> Response:
        home, name = self._entry(request).folder.path, request.path_params["name"]
        file = home / name
        is_there = PICTURE.fullmatch(name) and file.is_file() and file.resolve().is_relative_to(home.resolve())
        return FileResponse(file) if is_there else Response(None, 404)

    def _editor(self, key: str) -> ASGIApp:
        """It is made when it is first opened, and again if its file has come back or been indexed anew."""
        entry = self._shelf.entry(key)
        with self._opening:
            basis = entry.video.is_file(), entry.folder.require_manifest().source
            if key not in self._editors or self._editors[key][0] != basis:
                video, folder = locate_current(entry.folder.path)
                folder.read(layout.PEOPLE)  # fails now, if the index is unfinished
                scratch = Path(mkdtemp(dir=self._scratch))
                self._editors[key] = (
                    basis,
                    Site(video, Index(folder), scratch, self._models, home="../../", chat=self._chat),
                )
            return self._editors[key][1].app


def _stamps(members: dict[str, tuple[str, list[Member]]]) -> dict[str, str]:
    return {key: stamp for key, (stamp, _) in members.items()}


def _members_in(entry: Entry) -> list[Member]:
    try:
        return members_of(entry.video, Index(locate_current(entry.folder.path)[1]))
    except InputError:  # its card says what is wrong
        return []


def _page(rows: list[Any], number: int) -> dict[str, Any]:
    pages = max(1, -(-len(rows) // PAGE_ROWS))
    number = min(max(0, number), pages - 1)
    first = number * PAGE_ROWS
    return {"rows": rows[first : first + PAGE_ROWS], "count": len(rows), "page": number, "pages": pages}


def _query(wanted: Searching) -> Query:
    text, without, person, speaker = (
        plain_lines(words[:QUERY_CHARACTERS]).strip()
        for words in (wanted.text, wanted.without, wanted.person, wanted.speaker)
    )
    since, until = _date(wanted.since), _date(wanted.until)
    if not (text or person or speaker or since or until):
        raise UsageError("There is nothing to look for. Give some words, a person, a speaker or a date.")
    filters = Filters(
        [person] if person else [], wanted.kind.split(), speaker=speaker or None, since=since, until=until
    )
    return Query(text, None, filters, min(max(1, wanted.limit), MOST_HITS), [without] if without else [])


def _date(given: str) -> str | None:
    given = given.strip()
    if given and iso_date(given) != given:
        raise UsageError(f"{given} is not a date. Write 1987, 1987-06 or 1987-06-21.")
    return given or None


def _start(request: Request) -> float:
    return _seconds(request, "start", 0.0)


def _seconds(request: Request, name: str, otherwise: float) -> float:
    given = request.query_params.get(name, "")
    return float(given) if re.fullmatch(r"\d{1,7}(?:\.\d+)?", given, re.ASCII) else otherwise
