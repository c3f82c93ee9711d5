"""When the picture comes to show something else."""

from collections.abc import Sequence
from itertools import pairwise

from vidid.picture.keyframes import stretches
from vidid.records import Body, Shot
from vidid.vectors import Vectors

SAME_VIEW = 0.9
"""The cosine above which two keyframes show the same thing, as after a jump cut in an interview."""


def picture_changes(shots: Sequence[Shot], vectors: Vectors, bodies: Sequence[Body]) -> list[float]:
    """In order: each keyframe that is unlike the one before, and each time that someone comes or goes."""
    times = [
        later.start
        for earlier, later in pairwise(stretches(shots))
        if vectors[earlier.row] @ vectors[later.row] < SAME_VIEW
    ]
    times += [body.start for body in bodies if body.enters]
    times += [body.end for body in bodies if body.leaves]
    return sorted(times)
