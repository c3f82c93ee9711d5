"""Clustering face tracks into people.

A first pass finds the tracks that plainly look alike, and the film's metric is learnt from those groups. The second
starts again under that metric, and goes by the calibrated chance that two groups are one person.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from types import MappingProxyType
from typing import NamedTuple

from scipy.special import expit, logit

from vidid.people.fitted import fitted
from vidid.people.likeness import Metric, track_weights, with_recogniser
from vidid.people.linkage import Calibration, Likeness, link
from vidid.people.presence import prominence, seen_together
from vidid.records import Track
from vidid.settings import Settings
from vidid.vectors import Vectors

PLAINLY_ALIKE = 0.6
"""The nearness at which the first pass joins two groups."""
BY_NEARNESS = Calibration(nearness=1, cohesion=0, bias=0)
JOINED = 0.75
"""The chance at which two groups become one person. It is high, as a split is easier to mend than a merge."""
DISTANCE_LOG_ODDS = 7.0
"""The log-odds that are needed fall by this much for each factor of e by which `--person-distance` is raised."""
DOUBTED = 0.25
"""Pairs that stay apart are reported down to this chance."""
REFLECTION = 0.8
"""Two faces in one frame with this cosine are a mirror's or twins'. The lesser is kept out, lest it split a person."""


class CaptionName(NamedTuple):
    key: str
    is_sure: bool
    """False if the caption may be another face's."""


NO_NAMES: Mapping[int, CaptionName] = MappingProxyType({})


@dataclass(frozen=True)
class Clusters:
    groups: list[list[int]]
    """Rows of the tracks, by person, in order of first appearance."""
    doubles: list[tuple[int, int, float]]
    """Two groups that may be one person, and the chance of it."""


def film_likeness(tracks: Sequence[Track], looks: Vectors, metric: Metric, faces: Vectors | None = None) -> Likeness:
    """`faces` are a recogniser's."""
    alone = [[row] for row in range(len(tracks))]
    plain = metric(looks)
    first = link(
        alone, Likeness(plain, plain), track_weights(tracks), seen_together(tracks), BY_NEARNESS, PLAINLY_ALIKE
    )
    groups = [group for group in first.groups if group]
    vectors = metric.learnt(tracks, looks, groups)(looks)
    if faces is None or not faces.size:
        return Likeness(vectors, vectors)
    return Likeness(vectors, with_recogniser(vectors, faces, tracks, groups))


def cluster(
    tracks: Sequence[Track], likeness: Likeness, distance: float, names: Mapping[int, CaptionName] = NO_NAMES
) -> Clusters:
    """Faces seen at once are different people.

    `names` are from name captions, by track id. Tracks with different ones stay apart, and those with the same join.
    A track that may have a name joins nobody who surely has another, since it would then be given the wrong one.
    """
    together = seen_together(tracks)
    mirrored = [(a, b) for a, b in together if likeness.evidence[a] @ likeness.evidence[b] >= REFLECTION]
    reflections = {min(pair, key=lambda row: prominence(tracks[row])) for pair in mirrored}
    named = {row: names[track.id] for row, track in enumerate(tracks) if track.id in names}
    reflections -= named.keys()
    pairs = ((a, b) for a, b in combinations(named, 2) if named[a].is_sure or named[b].is_sure)
    apart = together + [(a, b) for a, b in pairs if named[a].key != named[b].key]
    begun = _namesakes([row for row in range(len(tracks)) if row not in reflections], named, together)
    least = logit(JOINED) - DISTANCE_LOG_ODDS * math.log(distance / Settings().person_distance)
    linkage = link(begun, likeness, track_weights(tracks), apart, fitted().calibration, least)

    def appearance(row: int) -> tuple[float, ...]:
        return tracks[row].start, *tracks[row].faces[0].box

    groups = [sorted(group, key=appearance) for group in linkage.groups if group] + [[row] for row in reflections]
    groups.sort(key=lambda group: appearance(group[0]))
    number_of = {row: number for number, group in enumerate(groups) for row in group}
    doubles = []
    for pair in linkage.pairs(logit(DOUBTED)):
        first, second = (number_of[linkage.groups[key][0]] for key in (pair.first, pair.second))
        doubles.append((first, second, round(float(expit(pair.log_odds)), 3)))
    return Clusters(groups, doubles)


def _namesakes(
    rows: Sequence[int], named: Mapping[int, CaptionName], together: Sequence[tuple[int, int]]
) -> list[list[int]]:
    """Each row as a group, but those that surely have one name as one."""
    shared = {max(a, b) for a, b in together if a in named and named[a] == named.get(b)}
    groups: dict[str | int, list[int]] = defaultdict(list)
    for row in rows:
        is_named = row in named and named[row].is_sure and row not in shared
        groups[named[row].key if is_named else row].append(row)
    return list(groups.values())
