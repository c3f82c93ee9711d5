"""How well an index tells people apart: B³ (Bagga and Baldwin, 1998) over labelled faces."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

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
    pairs = Counter((face.person, found) for face in gold if (found := _person_at(face, tracks)))
    true_sizes = Counter(face.person for face in gold)
    found_sizes = Counter(found for _, found in pairs.elements())
    precision = sum(n * n / found_sizes[found] for (_, found), n in pairs.items()) / max(1, pairs.total())
    recall = sum(n * n / true_sizes[true] for (true, _), n in pairs.items()) / len(gold)
    f1 = 2 * precision * recall / (precision + recall) if pairs else 0.0
    return PeopleScore(round(precision, 4), round(recall, 4), round(f1, 4), len(gold), len(gold) - pairs.total())


def _person_at(face: LabelledFace, tracks: Sequence[Track]) -> str | None:
    around = [
        (abs(box[0] + box[2] - 2 * face.x) + abs(box[1] + box[3] - 2 * face.y), track.id, track.person)
        for track in tracks
        if (box := track.box_at(face.time + ROUNDING)) and box[0] <= face.x <= box[2] and box[1] <= face.y <= box[3]
    ]
    return min(around)[2] if around else None
