"""RetinaFace: boxes and five landmarks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vidid.models.batching import FEEDING, LaneNetwork, each, lanes
from vidid.vectors import Vectors

AREA = 640 * 320
"""Pixels searched. Faces a thirtieth of a wide picture across are still found."""
WHOLE = np.array([[0.0, 0.0], [1.0, 1.0]])
SURROUNDINGS = 1.0
"""A known face is sought within this many of its sizes."""
STRIDE = 32
"""The network needs sides that are a multiple of this."""
ANCHORS = {8: (16, 32), 16: (64, 128), 32: (256, 512)}
"""For each grid's step, the sides of the squares from which the network measures a face. In pixels."""
SHIFT_UNIT, GROWTH_UNIT = 0.1, 0.2
MIN_SCORE, SAME_FACE = 0.5, 0.4
"""Of two boxes whose intersection is more than the second of their union, the surer is kept."""


@dataclass(frozen=True)
class Detection:
    """In 0..1 of the picture. The landmarks are both eyes, the nose and the corners of the mouth."""

    box: NDArray[np.float32]
    landmarks: NDArray[np.float32]
    score: float


class FaceDetector:
    def __init__(self, folder: Path, device: str) -> None:
        self._network, self._device, self.lanes = LaneNetwork(folder / "detector.onnx", device), device, lanes(device)

    def __call__(self, pictures: Sequence[Image.Image]) -> list[list[Detection]]:
        """Surest first."""
        return each(lambda picture: self._find(picture, WHOLE), pictures, self._device)

    def near(self, picture: Image.Image, known: Sequence[Detection]) -> list[Detection]:
        """The faces around these. Where a new shape costs more than it saves, the whole picture is searched."""
        if FEEDING[self._device].is_padded:
            return self._find(picture, WHOLE)
        corners = np.array([face.box for face in known]).reshape(-1, 2, 2)
        sizes = corners[:, 1] - corners[:, 0]
        first = (corners[:, 0] - SURROUNDINGS * sizes).min(axis=0)
        last = (corners[:, 1] + SURROUNDINGS * sizes).max(axis=0)
        return self._find(picture, np.clip([first, last], 0, 1))

    def _find(self, picture: Image.Image, corners: NDArray[np.floating]) -> list[Detection]:
        """A region is searched at the whole picture's scale. At a smaller one, dark and turned faces are lost."""
        scale = (AREA / (picture.width * picture.height)) ** 0.5
        extent = corners[1] - corners[0]
        width, height = size = np.maximum(1, extent * picture.size * scale).round().astype(int).tolist()
        padded = np.zeros((height + -height % STRIDE, width + -width % STRIDE, 3), np.uint8)
        box = tuple((corners * picture.size).ravel().tolist())
        padded[:height, :width] = picture.resize(size, Image.Resampling.BILINEAR, box)
        offsets, landmarks, chances = self._network(pixels=padded)
        likely = np.flatnonzero(chances[:, 1] > MIN_SCORE)
        likely = likely[np.argsort(-chances[likely, 1], kind="stable")]
        points = _points(_anchors(*padded.shape[:2])[likely], offsets[likely], landmarks[likely])
        points = (points / size * extent + corners[0]).astype(np.float32)
        return [
            Detection(points[k, :2].clip(0, 1).ravel(), points[k, 2:], float(chances[likely[k], 1]))
            for k in _distinct(points[:, :2])
        ]


@cache
def _anchors(height: int, width: int) -> Vectors:
    """Each one's middle and side, in the order of the network's rows."""
    grids = []
    for step, sides in ANCHORS.items():
        y, x, side = np.meshgrid(
            np.arange(step / 2, height, step), np.arange(step / 2, width, step), sides, indexing="ij"
        )
        grids.append(np.stack([x, y, side], axis=-1).reshape(-1, 3))
    return np.concatenate(grids).astype(np.float32)


def _points(anchors: Vectors, offsets: Vectors, landmarks: Vectors) -> Vectors:
    """(faces, 7, 2), in pixels: two corners, then the landmarks."""
    middles, sides = anchors[:, None, :2], anchors[:, None, 2:]
    shifts = SHIFT_UNIT * np.hstack([offsets[:, :2], offsets[:, :2], landmarks]).reshape(-1, 7, 2)
    shifts[:, :2] += np.exp(GROWTH_UNIT * offsets[:, None, 2:]) * np.array([[-0.5], [0.5]], np.float32)
    return middles + shifts * sides


def _distinct(corners: Vectors) -> list[int]:
    """Of boxes that come surest first, those that repeat no earlier one."""
    areas, left, kept = (corners[:, 1] - corners[:, 0]).prod(axis=1), np.arange(len(corners)), []
    while len(left):
        kept.append(best := int(left[0]))
        common = np.minimum(corners[left, 1], corners[best, 1]) - np.maximum(corners[left, 0], corners[best, 0])
        shared = common.clip(0).prod(axis=1)
        left = left[(shared <= SAME_FACE * (areas[left] + areas[best] - shared)) & (left != best)]
    return kept
