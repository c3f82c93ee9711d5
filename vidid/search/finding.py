"""All the matches of a query's words or picture, with the networks that it takes."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

from PIL import Image

from vidid.errors import ModelError
from vidid.intervals import complement, touching, union
from vidid.link.tagger import captions
from vidid.models.loader import Models
from vidid.models.registry import MINILM, NO_FACE_MODEL, RECOGNISER, RETINAFACE, SIGLIP
from vidid.people.recognition import identity_in
from vidid.search import matching
from vidid.search.filters import SOURCES
from vidid.search.hits import ADJACENT_SECONDS, Match
from vidid.search.matching import Scope
from vidid.search.passages import CHAPTER_SECONDS, TRUST
from vidid.search.scale import SURE
from vidid.search.wording import Wording
from vidid.store.catalogue import Passage, Place

FACE_DISTANCE = 0.2
"""A little beyond that at which tracks are one person: a wrong hit costs less than a wrong name."""
UNWANTED = 0.45
"""What is to be left out is left out from this score, at which it is as likely there as not."""
MIDDLING_SECONDS = 5.0
"""In a list with no query, a stretch of this length scores halfway between sure and certain."""


class Finder:
    def __init__(self, places: Sequence[Place], models: Models) -> None:
        self._places = places
        self._models = models

    def by_words(self, scope: Scope, text: str, of_person: bool = False) -> list[Match]:
        wording = Wording(text)
        if topic := wording.topic():
            speech = replace(scope, sources={"said"}.intersection(scope.sources))
            if speech.sources:
                return matching.in_words(scope, wording) + self._by_wording(speech, topic, of_person)
        matches = self._by_wording(scope, wording, of_person)
        if "record" in scope.sources and wording.terms:
            matches += self._in_file_names(scope, wording)
        answered = {match.video for match in matches if match.source != "record" and not match.guess}
        return [match for match in matches if match.source != "record" or match.video not in answered]

    def by_picture(self, scope: Scope, picture: Image.Image) -> Iterator[Match]:
        models = self._models
        for model, videos in self._videos_by_model(scope).items():
            yield from matching.like_picture(scope, models.open(SIGLIP, model).pictures([picture])[0], videos)
        for embedder in scope.catalogue.embedders():
            image_model, _, face_model = embedder.partition("\n")
            networks = (
                models.open(RETINAFACE),
                models.open(SIGLIP, image_model),
                models.open(RECOGNISER, face_model or NO_FACE_MODEL),
            )
            if (face := identity_in(picture, *networks)) is not None:
                yield from matching.like_face(scope, embedder, face, FACE_DISTANCE)

    def without(self, scope: Scope, matches: Sequence[Match], text: str) -> Iterator[Match]:
        """What is left where the text is not found. A stretch of picture is cut short, and words go whole."""
        windows = scope.windows.narrowed(match[:3] for match in matches)
        sources = set(SOURCES) - {"record"}
        found = self.by_words(Scope(scope.catalogue, windows, sources, max(scope.most, 2 * len(matches))), text)
        films = {place.video: place.source.fingerprint for place in self._places}
        times = defaultdict(list)
        for match in found:
            if match.score >= UNWANTED:
                times[films[match.video]].append((match.start, match.end))
        unwanted = {film: union(own) for film, own in times.items()}
        for match in matches:
            span = (match.start, match.end)
            left = complement(touching(unwanted.get(films[match.video], []), span), span)
            if left == [span]:
                yield match
            elif match.source in ("seen", "face"):
                yield from (match._replace(start=a, end=b) for a, b in left if b - a >= ADJACENT_SECONDS)

    def _by_wording(self, scope: Scope, wording: Wording, of_person: bool) -> list[Match]:
        if not wording.may_be_guessed:
            return matching.in_words(scope, wording)
        styles = captions(wording.text)
        if of_person:
            styles.append(f"a person with {wording.text}")
        videos = self._videos_by_model(scope) if "seen" in scope.sources else {}
        siglips = {model: self._models.open(SIGLIP, model) for model in videos}
        with ThreadPoolExecutor(1) as pool:  # SigLIP loads and reads while the words are looked up
            vectors = pool.submit(lambda: {model: siglip.texts(styles) for model, siglip in siglips.items()})
            matches = matching.in_words(scope, wording)
            if set(matching.SENTENCES).intersection(scope.sources):
                with suppress(ModelError):  # without the model, words are still found
                    matches += matching.in_meaning(scope, wording, self._models.open(MINILM)([wording.text])[0])
        for model, own in vectors.result().items():
            matches += matching.in_pictures(scope, wording, own, siglips[model], videos[model])
        return matches

    def _in_file_names(self, scope: Scope, wording: Wording) -> Iterator[Match]:
        for place in self._places:
            end = min(place.source.duration, CHAPTER_SECONDS)
            name = Passage("record", 0.0, end, "the file's name", place.file_words, TRUST["record"])
            if place.video in scope.windows.videos and (match := matching.literal_match(place.video, [name], wording)):
                yield from scope.inside(match)

    def _videos_by_model(self, scope: Scope) -> dict[str, set[int]]:
        """Vectors of different models are never compared."""
        videos = defaultdict(set)
        for place in self._places:
            if place.model and place.video in scope.windows.videos:
                videos[place.model].add(place.video)
        return videos


def longest(scope: Scope, places: Sequence[Place], source: str, reason: str) -> Iterator[Match]:
    """The longest stretches that pass the filters."""
    durations = {place.video: place.source.duration for place in places}
    stretches = (
        (end - start, video, start)
        for video in scope.windows.videos
        for start, end in scope.windows.within(video, 0.0, durations[video])
    )
    for seconds, video, start in heapq.nlargest(scope.most, stretches):
        score = SURE + (1 - SURE) * seconds / (seconds + MIDDLING_SECONDS)
        yield Match(video, start, start + seconds, score, source, reason)
