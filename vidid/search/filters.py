"""Narrowing a search by person, kind and time."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import msgspec

from vidid.intervals import Interval, intersection, union
from vidid.store.catalogue import Catalogue

SOURCES = ("seen", "said", "described", "written", "linked")


@dataclass(frozen=True)
class Filters:
    people: Sequence[str] = ()
    """Names or ids. All must be on screen."""
    kinds: Sequence[str] = ()
    """Of source, or of entity. Something of one of the entity kinds must be on screen or spoken of."""
    span: Interval = (0.0, math.inf)

    @property
    def sources(self) -> Collection[str]:
        return set(self.kinds).intersection(SOURCES) or SOURCES

    def windows(self, catalogue: Catalogue, videos: Collection[int]) -> dict[int, list[Interval]]:
        """For each video that is left, when a hit may be."""
        decode = msgspec.json.Decoder(list[Interval]).decode
        conditions: list[dict[int, list[Interval]]] = []
        for wanted in self.people:
            conditions.append(defaultdict(list))
            for video, entity, name, seen, _ in catalogue.entities("person"):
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


def _is_called(wanted: str, entity: str, name: str) -> bool:
    """By id, by name, or by a first or last name alone."""
    wanted, words = wanted.casefold(), name.casefold().split()
    return wanted in {entity.casefold(), " ".join(words)} or (name[:1].isupper() and wanted in words)
