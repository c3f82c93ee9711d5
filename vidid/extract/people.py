"""Clustering face tracks into people."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from vidid.extract.linkage import average_linkage
from vidid.extract.tracks import SURE_SCORE
from vidid.intervals import union
from vidid.records import Track
from vidid.settings import Settings
from vidid.vectors import Vectors, unit

CROP_WEIGHTS = np.array([0.35, 0.65], np.float32)
"""The face, then the head and shoulders, which separate people better when the face is small or turned."""
RECOGNISER_WEIGHT, RECOGNISER_DISTANCE = 0.7, 0.62
"""A recogniser's share of the decision, and the cosine distance within which such models see one person."""
MIN_SECONDS = 1.0
"""Seen for less than this in all, anyone is a passer-by."""
BACKGROUND_HEIGHT, BACKGROUND_SECONDS = 0.1, 3.0
"""A face that is never this share of the picture's height must be seen for this long to be a character."""


def identity_vectors(track_vectors: Vectors, recognised: Vectors | None = None) -> Vectors:
    """Both crops as one unit vector, whose cosines are the weighted mean of theirs.

    A recogniser's vectors are joined on, scaled so that its usual threshold falls on ours.
    """
    count, crops, width = track_vectors.shape
    looks = (track_vectors * np.sqrt(CROP_WEIGHTS)[:, None]).reshape(count, crops * width)
    if recognised is None or not recognised.size:
        return looks
    own, its = 1 - RECOGNISER_WEIGHT, RECOGNISER_WEIGHT * Settings().person_distance / RECOGNISER_DISTANCE
    parts = [looks * own**0.5, recognised * its**0.5, np.full((count, 1), (1 - own - its) ** 0.5)]
    return np.hstack(parts).astype(np.float32)


def cluster(tracks: Sequence[Track], vectors: Vectors, distance: float) -> list[list[int]]:
    """Rows of `tracks`, grouped by person and ordered by first appearance.

    Faces seen at once are different people. They also show how alike strangers look in this video (very, in
    a grey film or in uniform), so the threshold is lowered to stay under their usual distance.
    """
    if len(tracks) < 2:
        return [[row] for row in range(len(tracks))]
    if together := _seen_together(tracks):
        distance = min(distance, float(np.percentile([1 - vectors[a] @ vectors[b] for a, b in together], 25)))
    labels, groups = average_linkage(vectors, distance, together), defaultdict(list)
    for row in sorted(range(len(tracks)), key=lambda row: (tracks[row].start, tracks[row].faces[0].box)):
        groups[labels[row]].append(row)
    return list(groups.values())


def screen_time(tracks: Sequence[Track]) -> float:
    return round(sum(end - start for start, end in union((track.start, track.end) for track in tracks)), 3)


def face_height(track: Track) -> float:
    return max(face.box[3] - face.box[1] for face in track.faces)


def is_character(tracks: Sequence[Track]) -> bool:
    near = max(map(face_height, tracks)) >= BACKGROUND_HEIGHT
    scores = [face.score for track in tracks for face in track.faces]
    is_sure = sum(score >= SURE_SCORE for score in scores) >= min(2, len(scores))
    return is_sure and screen_time(tracks) >= (MIN_SECONDS if near else BACKGROUND_SECONDS)


def typical_look(tracks: Sequence[Track], vectors: Vectors) -> Vectors:
    """The mean of these tracks' vectors, in which long, close views count most."""
    return unit(np.average(vectors, axis=0, weights=[prominence(track) + 1e-6 for track in tracks]))


def typical_looks(tracks: Sequence[Track], vectors: Vectors) -> dict[str, Vectors]:
    """For each person."""
    rows = defaultdict(list)
    for row, track in enumerate(tracks):
        if track.person:
            rows[track.person].append(row)
    return {who: typical_look([tracks[row] for row in own], vectors[own]) for who, own in rows.items()}


def prominence(track: Track) -> float:
    return min(track.seconds, 5.0) * min(face_height(track), 0.25)


def _seen_together(tracks: Sequence[Track]) -> list[tuple[int, int]]:
    pairs: list[tuple[int, int]] = []
    in_view: list[int] = []
    for row in sorted(range(len(tracks)), key=lambda row: tracks[row].faces[0].time):
        track = tracks[row]
        in_view = [k for k in in_view if tracks[k].faces[-1].time >= track.faces[0].time]
        pairs += ((k, row) for k in in_view if tracks[k].shot == track.shot)
        in_view.append(row)
    return pairs
