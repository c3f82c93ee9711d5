"""Clustering face tracks into people."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from vidid.people.embeddings import face_distance
from vidid.people.linkage import average_linkage
from vidid.records import Track
from vidid.vectors import Vectors


def cluster(tracks: Sequence[Track], vectors: Vectors, distance: float) -> list[list[int]]:
    """Rows of `tracks`, grouped by person and ordered by first appearance.

    Faces seen at once are different people. They also show how alike strangers look in this video (very, in
    a grey film or in uniform), so the threshold is lowered to stay under their usual distance.
    """
    if len(tracks) < 2:
        return [[row] for row in range(len(tracks))]
    if together := _seen_together(tracks):
        distance = min(distance, float(np.percentile([face_distance(vectors[a], vectors[b]) for a, b in together], 25)))
    labels, groups = average_linkage(vectors, distance, together), defaultdict(list)
    for row in sorted(range(len(tracks)), key=lambda row: (tracks[row].start, tracks[row].faces[0].box)):
        groups[labels[row]].append(row)
    return list(groups.values())


def _seen_together(tracks: Sequence[Track]) -> list[tuple[int, int]]:
    pairs: list[tuple[int, int]] = []
    in_view: list[int] = []
    for row in sorted(range(len(tracks)), key=lambda row: tracks[row].faces[0].time):
        track = tracks[row]
        in_view = [k for k in in_view if tracks[k].faces[-1].time >= track.faces[0].time]
        pairs += ((k, row) for k in in_view if tracks[k].shot == track.shot)
        in_view.append(row)
    return pairs
