"""Narrowing a search by person, speaker, kind, time and date."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vidid.errors import UsageError
from vidid.intervals import Interval, intersection, union
from vidid.search.words import words_of
from vidid.store.catalogue import Catalogue, Place
from vidid.store.sketch import Spans

SOURCES = ("seen", "said", "described", "written", "linked", "chapter", "record")
ALWAYS = (0.0, math.inf)
Names = Sequence[tuple[int, str, str]]
"""Each entity's video, ids and name."""


class Windows:
    """When a hit may be: in these videos, at the times that meet every condition."""

    def __init__(self, videos: Iterable[int], conditions: Sequence[Mapping[int, Spans]] = ()) -> None:
        """A condition has stretches for each video, in order and without overlaps."""
        self.videos = {video for video in videos if all(len(times.get(video, ())) for times in conditions)}
        self._conditions = conditions

    def narrowed(self, times: Iterable[tuple[int, float, float]]) -> "Windows":
        own = defaultdict(list)
        for video, start, end in times:
            own[video].append((start, end))
        return Windows(self.videos, [*self._conditions, {video: np.array(union(own[video])) for video in own}])

    def within(self, video: int, start: float, end: float) -> list[Interval]:
        """The parts of this stretch that meet them."""
        shared = [(start, max(end, start + 0.001))]
        for times in self._conditions:
            starts, ends = times[video].T
            near = times[video][ends.searchsorted(start, "right") : starts.searchsorted(end, "right")]
            shared = intersection(shared, near.tolist())
        return shared

    def reaches(self, video: int, spans: Spans) -> NDArray[np.bool_]:
        """Which of these stretches meet each condition at some time."""
        reached = np.ones(len(spans), bool)
        for times in self._conditions:
            starts, ends = times[video].T
            reached &= starts.searchsorted(spans[:, 1]) > ends.searchsorted(spans[:, 0], "right")
        return reached


@dataclass(frozen=True)
class Filters:
    people: Sequence[str] = ()
    """Names or ids. All must be on screen."""
    kinds: Sequence[str] = ()
    """Of source, or of entity. Something of one of the entity kinds must be on screen or spoken of."""
    span: Interval = ALWAYS
    speaker: str | None = None
    """A name or an id. Only what they say is kept."""
    since: str | None = None
    until: str | None = None
    """The item's date, as YYYY, YYYY-MM or YYYY-MM-DD. Both ends are included."""

    @property
    def sources(self) -> Collection[str]:
        return ("said",) if self.speaker else set(self.kinds).intersection(SOURCES) or SOURCES

    def admits(self, date: str | None) -> bool:
        """An item of "1987" may be of any day in it. One with no date passes only if none is asked for."""
        if not date:
            return not (self.since or self.until)
        is_early = bool(self.since) and date < str(self.since)[: len(date)]
        is_late = bool(self.until) and date[: len(str(self.until))] > str(self.until)
        return not (is_early or is_late)

    def voices(self, catalogue: Catalogue, places: Sequence[Place]) -> list[tuple[int, str]]:
        """The video and ids of each voice that is the speaker's."""
        return _called(self.speaker, catalogue.names("speaker"), places) if self.speaker else []

    def windows(self, catalogue: Catalogue, places: Sequence[Place]) -> Windows:
        videos = {place.video for place in places}
        conditions = [] if self.span == ALWAYS else [dict.fromkeys(videos, np.array([self.span]))]
        for person in self.people:
            found = _called(person, catalogue.names("person"), places)
            conditions.append(_joined((video, catalogue.times(video, "person", who)[0]) for video, who in found))
        if self.speaker:
            found = self.voices(catalogue, places)
            conditions.append(_joined((video, catalogue.times(video, "speaker", who)[0]) for video, who in found))
        if kinds := set(self.kinds).difference(SOURCES):
            listed = [(video, kind, entity) for kind in kinds for video, entity, _ in catalogue.names(kind)]
            conditions.append(_joined((key[0], times) for key in listed for times in catalogue.times(*key)))
        return Windows(videos, conditions)


def people_apart(query: str, catalogue: Catalogue) -> tuple[str, list[str]]:
    """ "Thom and Celia" and "Celia with a dog" ask for people on screen. Returns the rest of the query, and them."""
    parts = re.split(r"(?i)\s+(?:and|with|&)\s+", query)
    if len(parts) < 2 or re.search('["“”]', query):
        return query, []
    names = catalogue.names("person")
    people = [part for part in parts if _by_id(part, names) or len(_by_name(part, names)) == 1]
    return " and ".join(part for part in parts if part not in people) if people else query, people


def _called(wanted: str, names: Names, places: Sequence[Place]) -> list[tuple[int, str]]:
    """The video and ids of each entity that is this one person."""
    if found := _by_id(wanted, names):
        videos = {video for video, _ in found}
        films = {place.source.fingerprint for place in places if place.video in videos}
        if len(films) > 1:
            raise UsageError(f"{wanted} is someone else in each of {len(films)} videos. Give a name, or one video.")
        return found
    fitting = _by_name(wanted, names)
    if len(fitting) > 1:
        choices = " or ".join(sorted(min(spellings) for spellings in fitting))
        raise UsageError(f"{wanted} may be {choices}. Give the whole name.")
    return [(video, ids) for video, ids, name in names if fitting and name in fitting[0]]


def _by_id(wanted: str, names: Names) -> list[tuple[int, str]]:
    return [(video, ids) for video, ids, _ in names if wanted.upper() in ids.split()]


def _by_name(wanted: str, names: Names) -> list[set[str]]:
    """The spellings of each name that fits. A first or last name alone fits only if it is nobody's whole name."""
    words = tuple(words_of(wanted))
    spellings = defaultdict(set)
    for name in {name for _, _, name in names if name}:
        spellings[tuple(words_of(name))].add(name)
    if words in spellings:
        return [spellings[words]]
    proper = {whole: own for whole, own in spellings.items() if any(name[:1].isupper() for name in own)}
    return [own for whole, own in proper.items() if len(words) == 1 and words[0] in whole]


def _joined(times: Iterable[tuple[int, Spans]]) -> dict[int, Spans]:
    joined: dict[int, Spans] = {}
    for video, spans in times:
        if video in joined:
            spans = np.array(union([(start, end) for start, end in [*joined[video].tolist(), *spans.tolist()]]))
        joined[video] = spans
    return joined
