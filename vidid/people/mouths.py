"""Whether a face's mouth moves."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from vidid.models.faces import Detection
from vidid.people.portraits import upright
from vidid.vectors import Vectors

SIDE, SLACK = 48, 3
"""Pixels of the upright face, and how far a part may have slipped between two sightings."""
EYES_AND_NOSE, MOUTH = (slice(16, 29), slice(14, 34)), (slice(29, 42), slice(15, 33))
NOISE = 2.0
"""Grey levels by which any two sightings differ."""


def grey_face(picture: Image.Image, detection: Detection) -> Vectors:
    return np.asarray(upright(picture, detection, 2 * SIDE).convert("L").reduce(2), np.float32)


def movement(before: Vectors, after: Vectors) -> float:
    """About 1 or less when the whole head turns or keeps still, and more when the mouth alone moves."""
    return round((_change(before, after, MOUTH) + NOISE) / (_change(before, after, EYES_AND_NOSE) + NOISE), 2)


def _change(before: Vectors, after: Vectors, part: tuple[slice, slice]) -> float:
    rows, columns = (slice(each.start - SLACK, each.stop + SLACK) for each in part)
    differences = sliding_window_view(after[rows, columns], before[part].shape) - before[part]
    return float(differences.std(axis=(2, 3)).min())
