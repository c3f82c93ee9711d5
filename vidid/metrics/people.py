"""How well an index tells people apart: B³ (Bagga and Baldwin, 1998) over labelled faces."""

from collections import Counter
from collections.abc import Sequence
from statistics import harmonic_mean

import numpy as np
from msgspec import Struct
from scipy.optimize import linear_sum_assignment

from vidid.metrics.b_cubed import Chains, b_cubed
from vidid.people.anchors import TrackFinder
from vidid.records import Track

ROUNDING = 0.005
"""A frame's time written to two decimals may fall this far before the frame, and so before its shot."""


class LabelledFace(Struct):
    """A point inside a face, in 0..1 of the picture."""

    time: float
    x: float
    y: float
    person: str


class HiddenPerson(Struct):
    """Someone who is on screen at this time, and whose face is not."""

    time: float
    person: str


class PeopleScore(Struct):
    precision: float
    recall: float
    f1: float
    faces: int
    missed: int
    people: int
    """Who are labelled."""
    listed: int
    """The ids that the tracks have."""


def track_at(face: LabelledFace, finder: TrackFinder) -> Track | None:
    return finder.at(face.time + ROUNDING, face.x, face.y)


def ids_of(gold: Sequence[LabelledFace], tracks: Sequence[Track]) -> list[str | None]:
    """For each labelled face. None if it was not found, or was given to nobody."""
    finder = TrackFinder(tracks)
    return [track.person if (track := track_at(face, finder)) else None for face in gold]


def score_people(gold: Sequence[LabelledFace], tracks: Sequence[Track]) -> PeopleScore:
    """A face that has no id adds nothing to recall and is not in precision."""
    response: Chains = {row: who for row, who in enumerate(ids_of(gold, tracks)) if who}
    recall, precision = b_cubed({row: face.person for row, face in enumerate(gold)}, response)
    f1 = harmonic_mean([recall, precision])
    return PeopleScore(
        round(precision, 4),
        round(recall, 4),
        round(f1, 4),
        faces=len(gold),
        missed=len(gold) - len(response),
        people=len({face.person for face in gold}),
        listed=len({track.person for track in tracks if track.person}),
    )


def hidden_with_own_id(hidden: Sequence[HiddenPerson], gold: Sequence[LabelledFace], tracks: Sequence[Track]) -> int:
    """At how many of these moments the person's own id is on screen. `tracks` are of faces and of bodies.

    No two people have one id. Whoever has labelled faces gets theirs by those, and the rest share out the other ids.
    """
    faces = [track for track in tracks if track.kind == "face"]
    own = _one_to_one(Counter((face.person, who) for face, who in zip(gold, ids_of(gold, faces), strict=True) if who))
    shown = [
        (moment.person, who)
        for moment in hidden
        for who in {track.person for track in tracks if track.start <= moment.time < track.end}
        if who
    ]
    own |= _one_to_one(Counter((person, who) for person, who in shown if person not in own and who not in own.values()))
    return sum(own.get(person) == who for person, who in shown)


def _one_to_one(votes: Counter[tuple[str, str]]) -> dict[str, str]:
    """The ids for the labelled people that get the most votes."""
    people, ids = (sorted({pair[side] for pair in votes}) for side in (0, 1))
    table = np.array([[votes[person, who] for who in ids] for person in people]).reshape(len(people), len(ids))
    pairs = zip(*linear_sum_assignment(table, maximize=True), strict=True)
    return {people[row]: ids[column] for row, column in pairs if table[row, column]}
