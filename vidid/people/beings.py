"""Whether what the detectors found is a character. They also find faces and figures on animals, statues and lamps."""

from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from vidid.models.siglip import Siglip
from vidid.records import Track
from vidid.vectors import Vectors

Being = Literal["human", "odd", "thing"]
"""An odd one looks like a monster or a robot, and is a character if it recurs and moves."""

HUMAN = ["a photo of a person", "the face of a man", "the face of a woman", "the face of a child", "a cartoon person"]
ANIMAL = ["a photo of an animal", "a cartoon animal", "a furry animal"]
FACES = {
    "human": HUMAN,
    "animal": ANIMAL,
    "odd": ["a robot", "a troll", "an alien", "a monster"],
    "statue": ["a statue"],
    "blur": ["a blurry texture"],
}
FIGURE = [
    "a man",
    "a woman",
    "a child",
    "a person seen from behind",
    "a person far away",
    "an animated human character",
]
FIGURES = {
    "whole": FIGURE,
    "part": ["a hand", "an arm", "legs", "a blurry texture"],
    "animal": [*ANIMAL, "an animated creature"],
    "thing": ["a robot", "a statue", "a rock", "a plant", "a machine", "a hologram", "a piece of furniture"],
}
LIKELY, SURE = 0.5, 0.75
"""Make-up, masks and poor light all make a real person look like a statue or a blur, so those need more proof."""
STILL_MOUTH, STILL_SIGHTINGS = 0.08, 6
"""A face never moves if `Face.mouth` differs from 1 by less than this on average, over at least so many sightings."""


def being(crops: Vectors, siglip: Siglip) -> Being:
    """`crops` is the mean face, then the mean head and shoulders, which shows a statue's plinth."""
    chances = _chances(crops, FACES, siglip)
    if chances["animal"].max() >= LIKELY or chances["statue"].max() >= SURE or chances["blur"].min() >= SURE:
        return "thing"
    if chances["odd"].mean() >= LIKELY:
        return "odd"
    return "thing" if (chances["animal"] + chances["odd"] + chances["statue"]).min() >= SURE else "human"


def are_statues(crops: Vectors, siglip: Siglip) -> NDArray[np.bool_]:
    """For each track. A statue may have been grouped with someone whom it resembles."""
    return _chances(crops[:, 1], FACES, siglip)["statue"] >= SURE


def never_moves(tracks: Sequence[Track]) -> bool:
    changes = [abs(face.mouth - 1) for track in tracks for face in track.faces if face.mouth is not None]
    return len(changes) >= STILL_SIGHTINGS and float(np.mean(changes)) < STILL_MOUTH


def human_figures(crops: Vectors, scores: Sequence[float], siglip: Siglip) -> tuple[NDArray[np.bool_], Vectors]:
    """For each figure, whether it is human, and the chance that it shows more than a hand or a blur.

    DETR also takes upright animals, robots and rocks for people. The surer it is, the less SigLIP must be.
    """
    chances = _chances(crops, FIGURES, siglip)
    human = chances["whole"] / (1 - chances["part"] + 1e-9)
    return human >= np.interp(scores, [0.85, 0.97], [0.6, 0.12]), chances["whole"]


def _chances(crops: Vectors, kinds: Mapping[str, Sequence[str]], siglip: Siglip) -> dict[str, Vectors]:
    """Of each kind, for each crop."""
    phrases = siglip.phrases([phrase for wordings in kinds.values() for phrase in wordings])
    starts = np.cumsum([0, *map(len, kinds.values())])[:-1]
    return dict(zip(kinds, np.add.reduceat(softmax(siglip.logits(crops, phrases), axis=1).T, starts), strict=True))
