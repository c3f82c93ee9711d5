"""The crops by which a person is recognised: the face, the head and shoulders, and a recogniser's face."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from vidid.models.faces import Detection
from vidid.records import Box
from vidid.vectors import Vectors, unit

SIDE = 224
FACE_HEIGHT = 1.25
BUST_HEIGHT = 2.6
"""The crops' sides, in face heights. The larger takes in the hair and the top of the clothes."""
ALIGNED_SIDE = 112
ALIGNED_LANDMARKS = np.array([38.29 + 51.70j, 73.53 + 51.50j, 56.03 + 71.74j, 41.55 + 92.37j, 70.73 + 92.20j])
"""Where ArcFace and the recognisers that follow it expect the eyes, the nose and the corners of the mouth."""
FULL_DETAIL_PIXELS = 80
"""A face taller than this is no easier to recognise."""
PALETTE_LEVELS = 4
"""Of each of red, green and blue."""


@dataclass(frozen=True)
class Portrait:
    face: Image.Image
    bust: Image.Image
    aligned: Image.Image


def quality(detection: Detection, size: tuple[int, int]) -> float:
    """Highest for a large, certain face that is turned to the front."""
    left_eye, right_eye = detection.landmarks[:2] * size
    x0, y0, x1, y1 = detection.box * (*size, *size)
    frontal = min(1.0, float(np.linalg.norm(right_eye - left_eye)) / (0.45 * max(1.0, x1 - x0)))
    return detection.score**4 * min(1.0, (y1 - y0) / FULL_DETAIL_PIXELS) * (0.4 + 0.6 * frontal)


def portrait(picture: Image.Image, detection: Detection) -> Portrait:
    bust = picture.resize((SIDE, SIDE), Image.Resampling.BICUBIC, _bust_box(picture, detection))
    return Portrait(upright(picture, detection), bust, aligned(picture, detection))


def palette(picture: Image.Image, detection: Detection) -> Vectors:
    """The colours of the head and shoulders, as a unit vector: the square roots of a soft histogram."""
    pixels = np.asarray(picture.resize((16, 16), Image.Resampling.BOX, _bust_box(picture, detection)), np.float32)
    levels = pixels.reshape(-1, 3).T[..., None] / 255 * (PALETTE_LEVELS - 1)
    red, green, blue = np.maximum(0, 1 - np.abs(levels - np.arange(PALETTE_LEVELS)))
    return unit(np.sqrt(np.einsum("pr,pg,pb->rgb", red, green, blue)).ravel())


def _bust_box(picture: Image.Image, detection: Detection) -> Box:
    """In pixels. It is square, and slid back inside the picture, so never squeezed."""
    x0, y0, x1, y1 = detection.box * (*picture.size, *picture.size)
    side = float(min(BUST_HEIGHT * (y1 - y0), *picture.size))
    middle = np.array([(x0 + x1) / 2, (y0 + y1) / 2 + 0.135 * side])
    left, top = np.clip(middle - side / 2, 0, np.subtract(picture.size, side)).tolist()
    return left, top, min(picture.width, left + side), min(picture.height, top + side)


def upright(picture: Image.Image, detection: Detection, side: int = SIDE) -> Image.Image:
    """The landmarks give the tilt only: in a profile they crowd together, and say nothing of the size."""
    points = (detection.landmarks * picture.size) @ np.array([1, 1j])
    top_left, bottom_right = (detection.box.reshape(2, 2) * picture.size) @ np.array([1, 1j])
    tilt = np.angle((points[3:].mean() - points[:2].mean()) / 1j)
    turn = np.exp(1j * tilt) * FACE_HEIGHT * (bottom_right - top_left).imag / side
    shift = (top_left + bottom_right) / 2 - turn * side * (0.5 + 0.5j)
    return _turned(picture, turn, shift, side)


def aligned(picture: Image.Image, detection: Detection) -> Image.Image:
    """Turned, scaled and moved so that its landmarks lie nearest to the usual places."""
    points = (detection.landmarks * picture.size) @ np.array([1, 1j])
    turn, shift = np.linalg.lstsq(np.column_stack([ALIGNED_LANDMARKS, np.ones(5)]), points)[0]
    return _turned(picture, turn, shift, ALIGNED_SIDE)


def _turned(picture: Image.Image, turn: complex, shift: complex, side: int) -> Image.Image:
    """The crop's point z is the picture's `turn * z + shift`."""
    matrix = (turn.real, -turn.imag, shift.real, turn.imag, turn.real, shift.imag)
    return picture.transform((side, side), Image.Transform.AFFINE, matrix, Image.Resampling.BICUBIC)
