"""Following faces from sample to sample within one shot."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from PIL import Image
from scipy.optimize import linear_sum_assignment

from vidid.models.faces import Detection
from vidid.people.mouths import grey_face, movement
from vidid.people.portraits import Portrait, palette, portrait, quality
from vidid.people.presence import SURE_SCORE
from vidid.records import Face
from vidid.vectors import Vectors

MIN_SCORE = 0.6
"""Weaker detections are ignored."""
LOST_SECONDS = 1.1
"""A face not seen for this long starts a new track: someone else may have taken its place."""
MAX_COST = 1.5
"""Face sizes moved between sightings, plus twice the log of the change in size."""
PORTRAIT_SECONDS = 1.5
"""A track is recognised by its few best faces, this far apart so that they differ."""
NEW_PALETTE, PALETTES = 0.1, 3
"""A track ends where its colours are this cosine distance from any of so many sightings just before. A wipe or a
dissolve that was not seen as a cut may have put someone else in the same place."""


@dataclass(eq=False)
class OpenTrack:
    """A track in the making."""

    portraits: int
    faces: list[Face] = field(default_factory=list)
    best: list[tuple[float, float, Portrait]] = field(default_factory=list)
    """(quality, time, crops), best first."""
    _grey: Vectors | None = None
    _palettes: deque[Vectors] = field(default_factory=lambda: deque(maxlen=PALETTES))

    def is_unlike(self, colours: Vectors) -> bool:
        return len(self._palettes) == PALETTES and any(1 - colours @ old > NEW_PALETTE for old in self._palettes)

    def add(self, time: float, picture: Image.Image, detection: Detection, colours: Vectors) -> None:
        self._palettes.append(colours)
        x0, y0, x1, y1 = (round(float(edge), 4) for edge in detection.box)
        before, self._grey = self._grey, grey_face(picture, detection)
        mouth = None if before is None else movement(before, self._grey)
        self.faces.append(Face(time, (x0, y0, x1, y1), round(detection.score, 3), mouth))
        merit = quality(detection, picture.size)
        apart = [entry for entry in self.best if time - entry[1] >= PORTRAIT_SECONDS]
        near = [entry for entry in self.best if time - entry[1] < PORTRAIT_SECONDS]
        rivals = near or apart[self.portraits - 1 :]
        if all(merit > entry[0] for entry in rivals):
            apart.append((merit, time, portrait(picture, detection)))
            self.best = sorted(apart, key=lambda entry: -entry[0])[: self.portraits]

    @property
    def is_sure(self) -> bool:
        return any(face.score >= SURE_SCORE for face in self.faces)


class Tracker:
    def __init__(self, portraits: int = 3) -> None:
        self._portraits = portraits
        self._open: list[OpenTrack] = []
        self._last_sample = 0.0

    def add(self, time: float, picture: Image.Image, detections: Sequence[Detection]) -> list[OpenTrack]:
        """Take in one sample's faces. Returns the trails that have ended."""
        # A face in the last sample is not lost, however long ago that sample was.
        lost_before, self._last_sample = min(self._last_sample, time - LOST_SECONDS), time
        ended = [track for track in self._open if track.faces[-1].time < lost_before]
        self._open = [track for track in self._open if track.faces[-1].time >= lost_before]
        detections = [each for each in detections if each.score >= MIN_SCORE and (each.box[2:] > each.box[:2]).all()]
        costs = np.array([[_cost(t.faces[-1], d, picture.size) for t in self._open] for d in detections])
        costs = costs.reshape(len(detections), len(self._open))
        pairs = zip(*linear_sum_assignment(np.minimum(costs, MAX_COST)), strict=True)
        matches = {row: self._open[column] for row, column in pairs if costs[row, column] < MAX_COST}
        for row, detection in enumerate(detections):
            colours = palette(picture, detection)
            if row in matches and matches[row].is_unlike(colours):
                ended.append(matches.pop(row))
                self._open.remove(ended[-1])
            if row not in matches:
                self._open.append(matches.setdefault(row, OpenTrack(self._portraits)))
            matches[row].add(time, picture, detection, colours)
        return [track for track in ended if track.is_sure]

    def finish(self) -> list[OpenTrack]:
        return [track for track in self._open if track.is_sure]


def _cost(last: Face, detection: Detection, size: tuple[int, int]) -> float:
    corners = np.array([last.box, detection.box]).reshape(2, 2, 2) * size
    centres, extents = corners.mean(axis=1), np.maximum(1, (corners[:, 1] - corners[:, 0]).max(axis=1))
    return float(np.linalg.norm(centres[1] - centres[0]) / extents.mean() + 2 * abs(np.log(extents[1] / extents[0])))
