"""One search, from the query to the hits."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from threading import Lock

from PIL import Image

from vidid.errors import InputError, ModelError
from vidid.intervals import touching, union
from vidid.link.tagger import captions
from vidid.models.loader import Models
from vidid.models.registry import MINILM, NO_FACE_MODEL, RECOGNISER, RETINAFACE, SIGLIP
from vidid.people.recognition import identity_in
from vidid.progress import Reporter
from vidid.records import Hit, Keyframe, Source
from vidid.search import matching
from vidid.search.cataloguing import update
from vidid.search.filters import Filters, people_apart
from vidid.search.hits import Match, ranked
from vidid.store.catalogue import Catalogue, DamagedCatalogue, open_catalogue
from vidid.store.folder import IndexFolder
from vidid.store.location import is_replaced, video_of
from vidid.view import Index

SURE_LINE = 0.48
MATCHES_PER_HIT, LEAST_MATCHES = 50, 2000
"""Taken from each source before they are merged."""
FACE_DISTANCE = 0.2
"""A little beyond that at which tracks are one person: a wrong hit costs less than a wrong name."""


@dataclass(frozen=True)
class Query:
    text: str = ""
    image: Image.Image | None = None
    filters: Filters = field(default_factory=Filters)
    limit: int = 20
    without: Sequence[str] = ()
    """Queries whose moments are left out."""


class Searcher:
    """Keep one for as long as a page is served: the networks are loaded once. Threads may share it."""

    def __init__(self, models: Models, reporter: Reporter | None = None) -> None:
        self._models = models
        self._reporter = reporter or Reporter()
        self._lock = Lock()

    def search(self, query: Query, folders: Sequence[Path], rebuild: bool = False) -> list[tuple[Hit, Source]]:
        """The best hits first. `folders` are index folders, as `indexes_under` gives them."""
        with self._lock:
            return search(query, folders, self._models, self._reporter, rebuild)


def search(
    query: Query, folders: Sequence[Path], models: Models, reporter: Reporter, rebuild: bool = False
) -> list[tuple[Hit, Source]]:
    try:
        with open_catalogue(rebuild) as catalogue:
            videos = catalogue.videos(update(catalogue, folders, models, reporter))
            if not videos:
                raise InputError("no finished index was found. Run `vidid index` on the videos first.")
            catalogue.confine(videos)
            text, people = people_apart(query.text, catalogue)
            asked = replace(query, text=text, filters=replace(query.filters, people=[*query.filters.people, *people]))
            windows, has_dialogue = asked.filters.windows(catalogue, videos), catalogue.has_dialogue()
            catalogue.confine(windows)
            matches = list(_matches(asked, catalogue, windows, {v: videos[v][1] for v in windows}, models))
    except DamagedCatalogue:
        if rebuild:
            raise
        return search(query, folders, models, reporter, rebuild=True)
    found = {match.video for match in matches}
    places = {video: (str(video_of(Path(videos[video][0]), videos[video][2])), videos[video][0]) for video in found}
    sources = {folder: source for folder, _, source in videos.values()}
    hits: list[tuple[Hit, Source]] = []
    replaced: dict[str, bool] = {}
    for hit in ranked(matches, places):
        if len(hits) == query.limit:
            break
        if hit.video not in replaced:
            replaced[hit.video] = is_replaced(Path(hit.video), sources[hit.index])
        if not replaced[hit.video]:
            hits.append((_placed(hit, text), sources[hit.index]))
    for video in (each for each, gone in replaced.items() if gone):
        reporter.warning(f"{video}: is not the video that was indexed under this name. Run `vidid index` on it.")
    if not hits:
        reporter.notice(
            "Nothing found" + ("" if has_dialogue else ". These videos have no subtitles or transcript to search.")
        )
    return hits


def _placed(hit: Hit, query: str) -> Hit:
    """With its keyframe, and starting at the very word if that was transcribed."""
    index = Index(IndexFolder(Path(hit.index)))
    wanted = [term.strip('"').casefold().split()[0][:5] for term in matching.terms(query)]
    if [each.source for each in hit.why] == ["said"] and wanted:
        said = (x for x in index.utterances if x.source == "model")
        words = (x for each in said for x in each.words if hit.start <= x.start < hit.end)
        hit.start = next((x.start for x in words if x.text.casefold().startswith(tuple(wanted))), hit.start)
    frames = (each for shot in index.shots if shot.end > hit.start for each in shot.keyframes)
    hit.thumbnail = (
        min(frames, key=lambda each: abs(2 * each.time - hit.start - hit.end), default=Keyframe(0, "")).thumbnail
        or None
    )
    return hit


def _matches(
    query: Query, catalogue: Catalogue, windows: matching.Windows, model_of: dict[int, str], models: Models
) -> Iterator[Match]:
    most, sources = max(LEAST_MATCHES, MATCHES_PER_HIT * query.limit), query.filters.sources
    siglip = partial(models.open, SIGLIP)
    if query.image:
        vectors = {name: siglip(name).pictures([query.image]) for name in set(model_of.values())}
        wanted = {video: vectors[name] for video, name in model_of.items()}
        yield from matching.in_pictures(
            catalogue, wanted, lambda _, *signs: matching.alike(*signs), windows, "a picture like it", most
        )
        for recogniser in catalogue.recognisers():
            image_model, _, face_model = recogniser.partition("\n")
            networks = (
                models.open(RETINAFACE),
                siglip(image_model),
                models.open(RECOGNISER, face_model or NO_FACE_MODEL),
            )
            if (face := identity_in(query.image, *networks)) is not None:
                yield from matching.in_faces(catalogue, recogniser, face, FACE_DISTANCE, windows)
    elif query.text:
        words = [word for word in matching.terms(query.text) if word.lower() not in matching.SMALL_WORDS]
        if matching.QUOTED.search(query.text) or not words:
            yield from matching.in_words(catalogue, query.text, windows, sources, most)
            return
        wordings = [*captions(query.text), *[f"a person with {query.text}"] * bool(query.filters.people)]
        with ThreadPoolExecutor(1) as pool:  # SigLIP loads while the words are looked up
            encoders = {name: siglip(name) for name in set(model_of.values()) if "seen" in sources}
            encoded = pool.submit(lambda: {name: each.texts(wordings) for name, each in encoders.items()})
            found, seen = matching.in_words(catalogue, query.text, windows, sources, most), []
            if len(query.text.split()) > 1 and matching.SAME_MEANING.keys() & set(sources):
                with suppress(ModelError):  # without the model, words are still found
                    found += matching.in_meaning(catalogue, query.text, models.open(MINILM), windows, sources)
        if vectors := encoded.result():
            seen = matching.in_pictures(
                catalogue,
                {video: vectors[name] for video, name in model_of.items()},
                lambda video, cosines, best: matching.shown(siglip(model_of[video]).log_odds(cosines), best),
                windows,
                f'looks like "{query.text}"',
                most,
            )
        if found or any(each.score >= matching.SURE_SCORE for each in seen):
            weight = matching.REMARK_SIGHT if matching.REMARK.search(query.text) else 1
            yield from (replace(each, score=weight * each.score) for each in seen)
        yield from _weighed(found, seen) if "seen" in sources else found
    else:  # the longest stretches that pass the filters
        reason = " and ".join([*query.filters.people, *query.filters.kinds, *filter(None, [query.filters.speaker])])
        source = "said" if query.filters.speaker else "seen"
        yield from (Match(v, a, b, (b - a) / (b - a + 5), source, reason) for v, own in windows.items() for a, b in own)


def _weighed(found: Sequence[Match], seen: Sequence[Match]) -> Iterator[Match]:
    """A model's line that the picture does not bear out counts for less, and if it was doubtful for nothing."""
    shown = defaultdict(list)
    for each in (*seen, *(x for x in found if x.source == "seen")):
        shown[each.video].append((each.start, each.end))
    spans = {video: union(own, 1.5) for video, own in shown.items()}
    for each in found:
        if not each.is_guess or touching(spans.get(each.video, []), (each.start, each.end)):
            yield each
        elif each.score >= SURE_LINE:
            yield replace(each, score=each.score / 2)
