"""Knowing the same people in two encodings of one film, by where their faces are at each moment.

Scaling and compression change a face's appearance more than a stranger's differs from it. They leave its path alone.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from vidid.records import Box, Track

SAME_LENGTH_SECONDS = 0.5
"""Encoders pad a film by a few frames."""
LEAST_SIGHTINGS, LEAST_SHARE = 6, 0.5
"""Two paths are compared only where both are known: so many times, and for this share of each."""
STRAY_SHARE = 0.5
"""Two paths are one if they are apart by less than this share of how far the face moves. Still faces prove nothing."""


def same_people(first: Sequence[Track], second: Sequence[Track]) -> dict[str, str]:
    """For people in the first film's face tracks, who they are in the second's."""
    ones, others = _by_person(first), _by_person(second)
    return {
        one: other
        for one, tracks in ones.items()
        for other, other_tracks in others.items()
        if _follows(tracks, other_tracks) and _follows(other_tracks, tracks)
    }


def _by_person(tracks: Sequence[Track]) -> dict[str, list[Track]]:
    people = defaultdict(list)
    for track in sorted(tracks, key=lambda track: track.start):
        if track.person:
            people[track.person].append(track)
    return people


def _follows(tracks: Sequence[Track], others: Sequence[Track]) -> bool:
    """Each track is judged by its own movement, since a cut moves any face."""
    starts = [other.start for other in others]
    apart, moved = [], []
    for track in tracks:
        middle = np.mean([_centre(face.box) for face in track.faces], axis=0)
        for face in track.faces:
            if box := others[bisect_right(starts, face.time) - 1].box_at(face.time):
                apart.append(np.linalg.norm(_centre(face.box) - _centre(box)))
                moved.append(np.linalg.norm(_centre(face.box) - middle))
    sightings = sum(len(track.faces) for track in tracks)
    is_known = len(apart) >= max(LEAST_SIGHTINGS, LEAST_SHARE * sightings)
    return is_known and bool(np.median(apart) < STRAY_SHARE * np.median(moved))


def _centre(box: Box) -> np.ndarray:
    return np.array([box[0] + box[2], box[1] + box[3]]) / 2
