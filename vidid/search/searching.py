"""One search, from the query to the hits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from PIL import Image

from vidid.errors import InputError
from vidid.link.tagger import captions
from vidid.models.loader import Models
from vidid.models.registry import NO_FACE_MODEL
from vidid.people.recognition import identity_in
from vidid.progress import Reporter
from vidid.records import Hit, Source
from vidid.search import matching
from vidid.search.cataloguing import update
from vidid.search.filters import Filters
from vidid.search.hits import Match, ranked
from vidid.settings import Settings
from vidid.store.catalogue import Catalogue, DamagedCatalogue, open_catalogue
from vidid.store.location import video_of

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


def search(
    query: Query, folders: Sequence[Path], models: Models, reporter: Reporter, rebuild: bool = False
) -> list[tuple[Hit, Source]]:
    try:
        with open_catalogue(rebuild) as catalogue:
            videos = catalogue.videos(update(catalogue, folders, models, reporter))
            if not videos:
                raise InputError("no finished index was found. Run `vidid index` on the videos first.")
            catalogue.confine(videos)
            windows = query.filters.windows(catalogue, videos)
            catalogue.confine(windows)
            matches = list(_matches(query, catalogue, windows, {v: videos[v][1] for v in windows}, models))
    except DamagedCatalogue:
        if rebuild:
            raise
        return search(query, folders, models, reporter, rebuild=True)
    found = {match.video for match in matches}
    places = {video: (str(video_of(Path(videos[video][0]), videos[video][2])), videos[video][0]) for video in found}
    sources = {folder: source for folder, _, source in videos.values()}
    return [(hit, sources[hit.index]) for hit in ranked(matches, places)[: query.limit]]


def _matches(
    query: Query, catalogue: Catalogue, windows: matching.Windows, model_of: dict[int, str], models: Models
) -> Iterator[Match]:
    most, sources = max(LEAST_MATCHES, MATCHES_PER_HIT * query.limit), query.filters.sources
    siglips = {name: models.siglip(name) for name in set(model_of.values())}
    if query.image:
        vectors = {name: siglip.pictures([query.image]) for name, siglip in siglips.items()}
        wanted = {video: vectors[name] for video, name in model_of.items()}
        yield from matching.in_pictures(
            catalogue, wanted, lambda _, *signs: matching.alike(*signs), windows, "a picture like it", most
        )
        for recogniser in catalogue.recognisers():
            if (face := identity_in(query.image, _settings(recogniser), models)) is not None:
                yield from matching.in_faces(catalogue, recogniser, face, FACE_DISTANCE, windows)
    elif query.text:
        yield from matching.in_words(catalogue, query.text, windows, sources, most)
        if "seen" in sources and any(word.lower() not in matching.SMALL_WORDS for word in matching.terms(query.text)):
            vectors = {name: siglip.texts(captions(query.text)) for name, siglip in siglips.items()}
            yield from matching.in_pictures(
                catalogue,
                {video: vectors[name] for video, name in model_of.items()},
                lambda video, cosines, best: matching.shown(siglips[model_of[video]].log_odds(cosines), best),
                windows,
                f'looks like "{query.text}"',
                most,
            )
    else:  # the longest stretches that pass the filters
        reason = " and ".join([*query.filters.people, *query.filters.kinds])
        yield from (Match(v, a, b, (b - a) / (b - a + 5), "seen", reason) for v, own in windows.items() for a, b in own)


def _settings(recogniser: str) -> Settings:
    image_model, _, face_model = recogniser.partition("\n")
    return Settings(image_model=image_model, face_model=face_model or NO_FACE_MODEL)
