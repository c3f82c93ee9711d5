"""DETR, for the people in a picture. At this size its other classes are mostly wrong."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

from vidid.models.batching import LaneNetwork, each
from vidid.records import Box
from vidid.vectors import Vectors

AREA = 448 * 256
"""Pixels searched, a seventh of what DETR was trained on. A figure a sixth of the picture's height is still found."""
STRIDE = 32
MIN_SCORE = 0.7


class BodyDetector:
    def __init__(self, folder: Path, device: str) -> None:
        self._facts = json.loads((folder / "export.json").read_bytes())
        self._network, self._device = LaneNetwork(folder / "detector.onnx", device), device

    def __call__(self, pictures: Sequence[Image.Image]) -> list[list[tuple[Box, float]]]:
        return each(self._find, pictures, self._device)

    def _find(self, picture: Image.Image) -> list[tuple[Box, float]]:
        """Surest first."""
        scale = (AREA / (picture.width * picture.height)) ** 0.5
        columns, rows = (max(1, round(side * scale / STRIDE)) for side in picture.size)
        pixels = np.asarray(picture.resize((columns * STRIDE, rows * STRIDE), Image.Resampling.BILINEAR))
        chances, boxes = self._network(pixels=pixels, places=places(rows, columns, self._facts["width"]))
        scores, middles, sizes = chances[:, self._facts["person"]], boxes[:, :2], boxes[:, 2:]
        corners = np.hstack([middles - sizes / 2, middles + sizes / 2]).astype(float).clip(0, 1).round(4)
        found = (k for k in np.argsort(-scores, kind="stable") if scores[k] >= MIN_SCORE)
        return [(tuple(corners[k].tolist()), round(float(scores[k]), 3)) for k in found]


@cache
def places(rows: int, columns: int, width: int) -> Vectors:
    """DETR's sine encoding of each cell's row, then of its column."""
    cells = np.mgrid[1 : rows + 1, 1 : columns + 1].reshape(2, -1).T / (rows, columns) * 2 * np.pi
    angles = cells[..., None] / 10_000 ** np.arange(0, 1, 4 / width)
    return np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(-1, width).astype(np.float32)
