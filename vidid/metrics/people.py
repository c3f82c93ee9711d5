"""How well an index tells people apart: B³ (Bagga and Baldwin, 1998) over labelled faces."""

from collections.abc import Sequence
from statistics import harmonic_mean

from msgspec import Struct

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


class PeopleScore(Struct):
    precision: float
    recall: float
    f1: float
    faces: int
    missed: int


def score_people(gold: Sequence[LabelledFace], tracks: Sequence[Track]) -> PeopleScore:
    """A face that was not found, or was given to nobody, adds nothing to recall and is not in precision."""
    finder = TrackFinder(tracks)
    found = (finder.at(face.time + ROUNDING, face.x, face.y) for face in gold)
    response: Chains = {row: track.person for row, track in enumerate(found) if track and track.person}
    recall, precision = b_cubed({row: face.person for row, face in enumerate(gold)}, response)
    f1 = harmonic_mean([recall, precision])
    return PeopleScore(round(precision, 4), round(recall, 4), round(f1, 4), len(gold), len(gold) - len(response))
