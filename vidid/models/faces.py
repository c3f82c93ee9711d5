"""RetinaFace: boxes and five landmarks."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vidid.models import hardware
from vidid.models.runtime import Session
from vidid.records import Box

AREA = 640 * 320
"""Pixels searched. Faces a thirtieth of a wide picture across are still found."""
WHOLE = (0.0, 0.0, 1.0, 1.0)
STRIDE = 32
"""The network needs sides that are a multiple of this."""


@dataclass(frozen=True)
class Detection:
    """In 0..1 of the picture. The landmarks are both eyes, the nose and the corners of the mouth."""

    box: NDArray[np.float32]
    landmarks: NDArray[np.float32]
    score: float


class FaceDetector:
    def __init__(self, path: Path, device: str) -> None:
        self._session = Session(path, device, hardware.threads_for_small())

    def __call__(self, pictures: Sequence[Image.Image], region: Box = WHOLE) -> list[list[Detection]]:
        return [self._find(picture, region) for picture in pictures]

    def _find(self, picture: Image.Image, region: Box) -> list[Detection]:
        """A region is searched at the whole picture's scale. On a GPU, where a new shape costs more, all of it is."""
        corners = np.reshape(WHOLE if self._session.device == "cuda" else region, (2, 2))
        scaled = np.multiply(picture.size, (AREA / (picture.width * picture.height)) ** 0.5)
        width, height = size = np.maximum(1, (corners[1] - corners[0]) * scaled).round().astype(int).tolist()
        padded = np.zeros((1, height + -height % STRIDE, width + -width % STRIDE, 3), np.float32)
        box = tuple((corners * picture.size).ravel().tolist())
        padded[0, :height, :width] = picture.resize(size, Image.Resampling.BILINEAR, box)
        (rows,) = self._session.run({"x:0": padded})
        unpad = np.divide(padded.shape[2:0:-1], size) * (corners[1] - corners[0])
        points = (rows[:, :14].reshape(-1, 7, 2) * unpad + corners[0]).astype(np.float32)
        return [
            Detection(face[:2].clip(0, 1).ravel(), face[2:], float(score))
            for face, score in zip(points, rows[:, 15], strict=True)
        ]
