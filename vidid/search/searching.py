"""One search, from the query to the hits."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path
from threading import Lock

from PIL import Image

from vidid.errors import InputError
from vidid.intervals import overlap
from vidid.models.loader import Models
from vidid.progress import Reporter
from vidid.records import Hit, Source, Why
from vidid.search.filters import Filters, people_apart
from vidid.search.finding import Finder, longest
from vidid.search.hits import Match, Moment, ranked
from vidid.search.matching import Scope
from vidid.search.scale import FAINT, SURE
from vidid.search.updating import update
from vidid.store import layout
from vidid.store.catalogue import Catalogue, DamagedCatalogue, Place, open_catalogue
from vidid.store.folder import IndexFolder
from vidid.store.location import is_replaced, video_of

MATCHES_PER_HIT, LEAST_MATCHES = 10, 400
"""Of each kind, weighed before they are merged."""
BEFORE_EXCLUSION = 5
"""So many times as many are weighed if some are to be left out."""
DOUBTFUL_HITS = 5
"""At most. The later ones are hardly ever right."""


@dataclass(frozen=True)
class Query:
    text: str = ""
    image: Image.Image | None = None
    """With words too, they are looked for only where this face or picture is."""
    filters: Filters = field(default_factory=Filters)
    limit: int = 20
    without: Sequence[str] = ()
    """Queries whose moments are left out."""
    is_strict: bool = False
    """Whether to give no doubtful hit, even where there is no other."""


class Searcher:
    """Keep one for as long as a page is served: the networks are loaded once. Threads may share it."""

    def __init__(self, models: Models, reporter: Reporter | None = None) -> None:
        self._models = models
        self._reporter = reporter or Reporter()
        self._lock = Lock()

    def search(self, query: Query, folders: Sequence[Path], rebuild: bool = False) -> list[tuple[Hit, Source]]:
        """The best hits first. `folders` are index folders, as `indexes_under` gives them."""
        try:
            with self._lock, open_catalogue(rebuild) as catalogue:
                places = catalogue.places(update(catalogue, folders, self._models, self._reporter))
                if not places:
                    raise InputError("no finished index was found. Run `vidid index` on the videos first.")
                return self._search(query, catalogue, [place for place in places if query.filters.admits(place.date)])
        except DamagedCatalogue:
            if rebuild:
                raise
            return self.search(query, folders, rebuild=True)

    def _search(self, query: Query, catalogue: Catalogue, places: Sequence[Place]) -> list[tuple[Hit, Source]]:
        catalogue.confine({place.video for place in places})
        text, people = people_apart(query.text, catalogue)
        query = replace(query, text=text, filters=replace(query.filters, people=[*query.filters.people, *people]))
        scope = scope_of(query, catalogue, places)
        moments = _moments(query, scope, places, Finder(places, self._models))
        hits = list(self._hits(query, moments, places))
        if query.filters.speaker and not query.text:
            moment_videos = {place.folder: place.video for place in places}
            for hit, _ in hits:
                hit.why = _speech(scope, moment_videos[hit.index], hit) or hit.why
        if not hits:
            catalogue.confine({place.video for place in places})
            is_silent = bool(places) and not catalogue.has_speech()
            advice = ". These videos have no subtitles or transcript to search." if is_silent else ""
            self._reporter.notice(f"Nothing found{advice}")
        return hits

    def _hits(self, query: Query, moments: Sequence[Moment], places: Sequence[Place]) -> Iterator[tuple[Hit, Source]]:
        """The sure ones, or if there are none, a few doubtful ones."""
        files = _Files(places, self._reporter)
        limit, least = query.limit, SURE if query.is_strict else FAINT
        given = 0
        for moment in moments:
            if given == limit or moment.score < least:
                return
            if found := files.hit(moment):
                given += 1
                if moment.score >= SURE:
                    least = SURE
                else:
                    limit = min(limit, DOUBTFUL_HITS)
                yield found


def scope_of(query: Query, catalogue: Catalogue, places: Sequence[Place]) -> Scope:
    filters = query.filters
    windows = filters.windows(catalogue, places)
    voices = {(video, speaker) for video, ids in filters.voices(catalogue, places) for speaker in ids.split()}
    catalogue.confine(windows.videos)
    most = max(LEAST_MATCHES, MATCHES_PER_HIT * query.limit) * (BEFORE_EXCLUSION if query.without else 1)
    return Scope(catalogue, windows, filters.sources, most, voices)


def _moments(query: Query, scope: Scope, places: Sequence[Place], finder: Finder) -> list[Moment]:
    filters = query.filters
    pictured = list(finder.by_picture(scope, query.image)) if query.image else []
    if query.text:
        if query.image:
            scope = replace(scope, windows=scope.windows.narrowed(match[:3] for match in pictured))
        matches = finder.by_words(scope, query.text, of_person=bool(filters.people))
    elif query.image:
        matches = pictured
    else:
        reason = " and ".join(filter(None, [*filters.people, *filters.kinds, filters.speaker]))
        source = "said" if filters.speaker else "seen" if reason else "record"
        matches = list(longest(scope, places, source, reason or "its date"))
    for text in query.without:
        matches = list(finder.without(scope, matches, text))
    first_folders: dict[str, str] = {}
    for place in sorted(places, key=lambda place: place.folder):
        first_folders.setdefault(place.source.fingerprint, place.folder)
    moments = ranked(matches, {place.video: first_folders[place.source.fingerprint] for place in places})
    return _with_reasons(moments, pictured) if query.text and query.image else moments


def _with_reasons(moments: Sequence[Moment], pictured: Sequence[Match]) -> list[Moment]:
    own = defaultdict(list)
    for match in pictured:
        own[match.video].append(match)
    for moment in moments:
        there = (x for x in own[moment.video] if overlap((x.start, x.end), (moment.start, moment.end)) > 0)
        moment.why.extend(Why(*reason) for reason in dict.fromkeys((x.source, x.text) for x in there))
    return list(moments)


def _speech(scope: Scope, video: int, hit: Hit) -> list[Why]:
    said = takewhile(lambda passage: passage.source == "said", scope.catalogue.passages_of(video))
    within = (passage for passage in said if overlap((passage.start, passage.end), (hit.start, hit.end)) > 0)
    return [Why("said", passage.text) for passage in within if scope.admits(video, passage)]


class _Files:
    """Where each video's file is now. Only those with a hit are looked for."""

    def __init__(self, places: Sequence[Place], reporter: Reporter) -> None:
        self._reporter = reporter
        self._fingerprints = {place.video: place.source.fingerprint for place in places}
        self._places: dict[str, list[Place]] = defaultdict(list)
        for place in places:
            self._places[place.source.fingerprint].append(place)
        self._found: dict[str, list[tuple[Place, Path, bool]]] = {}

    def hit(self, moment: Moment) -> tuple[Hit, Source] | None:
        """In a file that is there, if any is. None if another video has taken the name of each."""
        fingerprint = self._fingerprints[moment.video]
        if fingerprint not in self._found:
            self._found[fingerprint] = list(self._look_for(fingerprint))
        files = self._found[fingerprint]
        if not files:
            return None
        place, path, is_online = min(files, key=lambda file: (not file[2], file[0].video != moment.video, file[1]))
        copies = sorted({str(other) for _, other, is_there in files if is_there and other != path})
        hit = Hit(str(path), place.folder, moment.start, moment.end, moment.score, moment.why)
        hit.thumbnail = _thumbnail(place, moment)
        hit.doubtful = moment.score < SURE
        hit.online = is_online
        hit.copies = copies
        return hit, place.source

    def _look_for(self, fingerprint: str) -> Iterator[tuple[Place, Path, bool]]:
        for place in self._places[fingerprint]:
            path = video_of(Path(place.folder), place.source)
            if is_replaced(path, place.source):
                self._reporter.warning(
                    f"{path}: is not the video that was indexed under this name. Run `vidid index` on it."
                )
            else:
                yield place, path, path.is_file()


def _thumbnail(place: Place, moment: Moment) -> str | None:
    shots = IndexFolder(Path(place.folder)).optional(layout.SHOTS) or []
    frames = [
        frame for shot in shots if shot.end > moment.start and shot.start < moment.end for frame in shot.keyframes
    ]
    middle = (moment.start + moment.end) / 2
    return min(frames, key=lambda frame: abs(frame.time - middle)).thumbnail or None if frames else None
