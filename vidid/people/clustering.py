"""Clustering face tracks into people.

Average linkage first finds a person's looks: one for each light and costume. Two looks are then one person if their
nearest tracks are near, as where someone walks from one light into another, and nothing in the film says otherwise.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from vidid.people.likeness import Likeness
from vidid.people.linkage import average_linkage
from vidid.people.presence import prominence, seen_together
from vidid.records import Track

REFLECTION = 0.5
"""Two faces in one frame that are within this share of the distance are a mirror's or twins', and teach nothing."""
CLEAR_SECONDS = 1.5
"""Any two glimpses look alike, being dark or blurred, so those teach nothing either."""
FIT_PAIRS, FIT_RANGE = 3, (0.75, 1.15)
"""So many pairs of strangers move the distance halfway to what they show, within these shares of the setting."""
BRIDGE = {False: 0.78, True: 0.88}
"""The share of the distance within which two looks' nearest tracks join them: in live action, and in animation,
whose characters are drawn to be told apart."""
LOOK_TRACKS, RIVALS = 40, 12
"""A look is compared by this many of its tracks, with this many of the looks nearest to it."""
REVERSE_CUTS = 3
"""Two looks between which the film cuts this often are two people who face each other."""
DOUBT = 1.15
"""Up to this share of the distance, two people are shown as perhaps the same."""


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


def cluster(
    tracks: Sequence[Track],
    likeness: Likeness,
    distance: float,
    is_drawn: bool = False,
    names: Mapping[int, CaptionName] = NO_NAMES,
) -> Clusters:
    """Faces seen at once are different people. They also show how alike strangers look in this film.

    `names` are from name captions, by track id. Tracks with different ones stay apart, and those with the same join.
    A track that may have a name joins nobody who surely has another, since it would then be given the wrong one.
    """
    if not tracks:
        return Clusters([], [])
    together = {(a, b): float(likeness([a], [b])[0, 0]) for a, b in seen_together(tracks)}
    clear = {pair: d for pair, d in together.items() if min(tracks[row].seconds for row in pair) >= CLEAR_SECONDS}
    clear = {pair: d for pair, d in clear.items() if d > REFLECTION * distance}
    distance = _fitted(distance, list(clear.values()))
    reflections = {
        min(pair, key=lambda row: prominence(tracks[row])) for pair, d in together.items() if d <= REFLECTION * distance
    }
    named = {row: names[track.id] for row, track in enumerate(tracks) if track.id in names}
    pairs = [(a, b) for a, b in combinations(named, 2) if named[a].is_sure or named[b].is_sure]
    namesakes = [(a, b) for a, b in pairs if named[a] == named[b]]
    others = [(a, b) for a, b in pairs if named[a].key != named[b].key]
    apart = [*together, *others, *((row, other) for row in reflections for other in range(len(tracks)) if other != row)]
    look_of = average_linkage(likeness, len(tracks), distance, apart)
    strangers = {frozenset((look_of[a], look_of[b])) for a, b in [*together, *others]}
    bridges = _bridges(tracks, look_of, likeness)
    # If two who share a frame are this near, then nearness proves nothing in this film.
    proven = {frozenset((look_of[a], look_of[b])) for a, b in clear}
    known = [d for d, a, b in bridges if frozenset((a, b)) in proven and d > REFLECTION * distance]
    limit = min([BRIDGE[is_drawn] * distance, *(0.95 * each for each in known)])
    rivals = strangers | (set() if is_drawn else _reverse_shots(tracks, look_of))
    person = {look: {look} for look in look_of}

    def are(pairs: set[frozenset[int]], first: int, second: int) -> bool:
        return any(frozenset((a, b)) in pairs for a in person[first] for b in person[second])

    for nearness, first, second in [*((0.0, look_of[a], look_of[b]) for a, b in namesakes), *bridges]:
        if nearness < limit and not are(rivals, first, second):
            person |= dict.fromkeys(joined := person[first] | person[second], joined)
    groups = defaultdict(list)
    for row in sorted(range(len(tracks)), key=lambda row: (tracks[row].start, tracks[row].faces[0].box)):
        groups[min(person[look_of[row]])].append(row)
    number = {look: k for k, key in enumerate(groups) for look in person[key]}
    doubles: dict[tuple[int, int], float] = {}
    for nearness, first, second in bridges:
        if nearness < DOUBT * distance and number[first] != number[second] and not are(strangers, first, second):
            pair = min(number[first], number[second]), max(number[first], number[second])
            doubles.setdefault(pair, round(1 / (1 + math.exp((nearness / distance - 0.9) / 0.15)), 3))
    return Clusters(list(groups.values()), [(*pair, chance) for pair, chance in doubles.items()])


def _fitted(distance: float, strangers: Sequence[float]) -> float:
    """Strangers in one frame share its light, so few other strangers are nearer than they."""
    if not strangers:
        return distance
    shown = np.clip(0.95 * np.percentile(strangers, 10), *np.multiply(FIT_RANGE, distance))
    return float(distance + (shown - distance) * len(strangers) / (len(strangers) + FIT_PAIRS))


def _bridges(tracks: Sequence[Track], look_of: Sequence[int], likeness: Likeness) -> list[tuple[float, int, int]]:
    """Pairs of looks, nearest first. Large looks count more of their pairs, or chance alone would bring them near."""
    rows = defaultdict(list)
    for row in sorted(range(len(tracks)), key=lambda row: -prominence(tracks[row])):
        rows[look_of[row]].append(row)
    looks, clearest = list(rows), [own[0] for own in rows.values()]
    pairs = set()
    for look, row in zip(looks, clearest, strict=True):
        nearest = np.argsort(likeness([row], clearest)[0], kind="stable")[: RIVALS + 1]
        pairs |= {(min(look, looks[k]), max(look, looks[k])) for k in nearest if looks[k] != look}
    bridges = []
    for first, second in pairs:
        distances = np.sort(likeness(rows[first][:LOOK_TRACKS], rows[second][:LOOK_TRACKS]), axis=None)
        bridges.append((float(distances[: max(3, math.isqrt(distances.size))].mean()), first, second))
    return sorted(bridges)


def _reverse_shots(tracks: Sequence[Track], look_of: Sequence[int]) -> set[frozenset[int]]:
    in_shot = defaultdict(set)
    for track, look in zip(tracks, look_of, strict=True):
        in_shot[track.shot].add(look)
    cuts = Counter(
        frozenset(in_shot[a] | in_shot[b])
        for a, b in pairwise(sorted(in_shot))
        if b == a + 1 and len(in_shot[a]) == len(in_shot[b]) == 1
    )
    return {pair for pair, count in cuts.items() if count >= REVERSE_CUTS and len(pair) == 2}
