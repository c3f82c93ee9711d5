"""RetinaFace: boxes and five landmarks."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vidid.models.runtime import Session
from vidid.shipped import shipped

AREA = 640 * 320
"""Pixels searched. Faces a thirtieth of a wide picture across are still found."""
STRIDE = 32
"""The network needs sides that are a multiple of this."""


@dataclass(frozen=True)
class Detection:
    """In 0..1 of the picture. The landmarks are both eyes, the nose and the corners of the mouth."""

    box: NDArray[np.float32]
    landmarks: NDArray[np.float32]
    score: float


class FaceDetector:
    def __init__(self, device: str) -> None:
        self._session = Session(shipped("retinaface.onnx"), device)

    def __call__(self, picture: Image.Image) -> list[Detection]:
        scale = (AREA / (picture.width * picture.height)) ** 0.5
        width, height = (max(1, round(side * scale)) for side in picture.size)
        padded = np.zeros((1, height + -height % STRIDE, width + -width % STRIDE, 3), np.float32)
        padded[0, :height, :width] = picture.resize((width, height), Image.Resampling.BILINEAR)
        (rows,) = self._session.run({"x:0": padded})
        unpad = np.array([padded.shape[2] / width, padded.shape[1] / height], np.float32)
        points = rows[:, :14].reshape(-1, 7, 2) * unpad
        return [
            Detection(face[:2].clip(0, 1).ravel(), face[2:], float(score))
            for face, score in zip(points, rows[:, 15], strict=True)
        ]
