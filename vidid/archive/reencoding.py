"""Knowing the same people in two encodings of one film, by where their faces are at each moment.

Scaling and compression change a face's appearance more than a stranger's differs from it. They leave its path alone.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from vidid.records import Track
from vidid.vectors import Vectors

SAME_LENGTH_SECONDS = 0.5
"""Encoders pad a film by a few frames."""
LEAST_SIGHTINGS, LEAST_SHARE = 6, 0.5
"""Two paths are compared only where both are known: so many times, and for this share of each."""
STRAY_SHARE = 0.5
"""Two paths are one if they are apart by less than this share of how far the face moves. Still faces prove nothing."""


@dataclass(frozen=True)
class FacePath:
    """Where one person's face is, at each sighting."""

    times: Vectors
    centres: Vectors
    moves: Vectors
    """From the middle of its own track, since a cut moves any face."""
    starts: Vectors
    ends: Vectors
    """These two are of the tracks."""

    @classmethod
    def of(cls, tracks: Sequence[Track]) -> "FacePath":
        boxes = [np.array([face.box for face in track.faces]) for track in tracks]
        centres = [(own[:, :2] + own[:, 2:]) / 2 for own in boxes]
        return cls(
            times=np.array([face.time for track in tracks for face in track.faces]),
            centres=np.concatenate(centres),
            moves=np.concatenate([np.linalg.norm(own - own.mean(axis=0), axis=1) for own in centres]),
            starts=np.array([track.start for track in tracks]),
            ends=np.array([track.end for track in tracks]),
        )

    def follows(self, other: "FacePath") -> bool:
        latest = np.searchsorted(other.starts, self.times, "right") - 1
        is_known = (latest >= 0) & (self.times < other.ends[latest])
        if is_known.sum() < max(LEAST_SIGHTINGS, LEAST_SHARE * len(self.times)):
            return False
        there = np.column_stack([np.interp(self.times[is_known], other.times, axis) for axis in other.centres.T])
        apart = np.linalg.norm(self.centres[is_known] - there, axis=1)
        return bool(np.median(apart) < STRAY_SHARE * np.median(self.moves[is_known]))


def face_paths(tracks: Sequence[Track]) -> dict[str, FacePath]:
    """For each person."""
    people = defaultdict(list)
    for track in sorted(tracks, key=lambda track: track.start):
        if track.person:
            people[track.person].append(track)
    return {person: FacePath.of(own) for person, own in people.items()}


def same_people(first: Mapping[str, FacePath], second: Mapping[str, FacePath]) -> dict[str, str]:
    """For people in the first film, who they are in the second."""
    return {
        one: other
        for one, path in first.items()
        for other, other_path in second.items()
        if path.follows(other_path) and other_path.follows(path)
    }
