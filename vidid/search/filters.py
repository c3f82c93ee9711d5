"""Narrowing a search by person, kind and time."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import msgspec

from vidid.intervals import Interval, intersection, union
from vidid.store.catalogue import Catalogue

SOURCES = ("seen", "said", "described", "written", "linked", "chapter")


@dataclass(frozen=True)
class Filters:
    people: Sequence[str] = ()
    """Names or ids. All must be on screen."""
    kinds: Sequence[str] = ()
    """Of source, or of entity. Something of one of the entity kinds must be on screen or spoken of."""
    span: Interval = (0.0, math.inf)
    speaker: str | None = None
    """A name or an id. Only what they say is kept."""
    since: str | None = None
    until: str | None = None
    """The item's date, as YYYY, YYYY-MM or YYYY-MM-DD. Both ends are included."""

    @property
    def sources(self) -> Collection[str]:
        return ("said",) if self.speaker else set(self.kinds).intersection(SOURCES) or SOURCES

    def windows(self, catalogue: Catalogue, videos: Collection[int]) -> dict[int, list[Interval]]:
        """For each video that is left, when a hit may be."""
        decode = msgspec.json.Decoder(list[Interval]).decode
        conditions: list[dict[int, list[Interval]]] = []
        for kind, wanted in [
            *(("person", each) for each in self.people),
            *[("speaker", self.speaker or "")] * bool(self.speaker),
        ]:
            conditions.append(defaultdict(list))
            for video, entity, name, seen, _ in catalogue.entities(kind):
                if _is_called(wanted, entity, name):
                    conditions[-1][video] += decode(seen)
        if kinds := set(self.kinds).difference(SOURCES):
            conditions.append(defaultdict(list))
            for video, _, _, seen, spoken in (row for kind in kinds for row in catalogue.entities(kind)):
                conditions[-1][video] += decode(seen) + decode(spoken)
        windows = {video: [self.span] for video in videos}
        for times in conditions:
            windows = {video: intersection(own, union(times.get(video, ()))) for video, own in windows.items()}
        return {video: own for video, own in windows.items() if own}


def people_apart(query: str, catalogue: Catalogue) -> tuple[str, list[str]]:
    """ "Thom and Celia" and "Celia with a dog" ask for people on screen. Returns the rest of the query, and them."""
    if len(parts := re.split(r"(?i)\s+(?:and|with|&)\s+", query)) < 2:
        return query, []
    known = {(entity, name) for _, entity, name, _, _ in catalogue.entities("person")}
    people = [part for part in parts if any(_is_called(part, *each) for each in known)]
    return " and ".join(part for part in parts if part not in people) if people else query, people


def _is_called(wanted: str, entity: str, name: str) -> bool:
    """By id, by name, or by a first or last name alone."""
    wanted, words = wanted.casefold(), name.casefold().split()
    return wanted in {entity.casefold(), " ".join(words)} or (name[:1].isupper() and wanted in words)
