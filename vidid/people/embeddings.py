"""The vectors by which faces are told apart, and the distance between them."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from vidid.people.presence import prominence
from vidid.records import Track
from vidid.settings import Settings
from vidid.vectors import Vectors, unit

CROP_WEIGHTS = np.array([0.35, 0.65], np.float32)
"""The face, then the head and shoulders, which separate people better when the face is small or turned."""
RECOGNISER_WEIGHT, RECOGNISER_DISTANCE = 0.7, 0.637
"""A recogniser's share of the decision, and the cosine distance within which OpenCV has SFace see one person."""


def face_distance(first: Vectors, second: Vectors) -> Vectors:
    """The cosine distance between identity vectors: of each row of one to each row of the other."""
    return 1 - first @ second.T


def identity_vectors(track_vectors: Vectors, recognised: Vectors | None = None) -> Vectors:
    """Both crops as one unit vector, whose cosines are the weighted mean of theirs.

    A recogniser's vectors are joined on, scaled so that its usual threshold falls on ours.
    """
    count, crops, width = track_vectors.shape
    appearance = (track_vectors * np.sqrt(CROP_WEIGHTS)[:, None]).reshape(count, crops * width)
    if recognised is None or not recognised.size:
        return appearance
    own, its = 1 - RECOGNISER_WEIGHT, RECOGNISER_WEIGHT * Settings().person_distance / RECOGNISER_DISTANCE
    parts = [appearance * own**0.5, recognised * its**0.5, np.full((count, 1), (1 - own - its) ** 0.5)]
    return np.hstack(parts).astype(np.float32)


def mean_vector(tracks: Sequence[Track], vectors: Vectors) -> Vectors:
    """The mean of these tracks' vectors, in which long, close views count most."""
    return unit(np.average(vectors, axis=0, weights=[prominence(track) + 1e-6 for track in tracks]))


def mean_vectors(tracks: Sequence[Track], vectors: Vectors) -> dict[str, Vectors]:
    """For each person."""
    rows = defaultdict(list)
    for row, track in enumerate(tracks):
        if track.person:
            rows[track.person].append(row)
    return {who: mean_vector([tracks[row] for row in own], vectors[own]) for who, own in rows.items()}
