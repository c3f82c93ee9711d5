"""What has been learnt from labelled films, by `benchmarks/people_fit.py`."""

from functools import cache

import msgspec
import numpy as np
from msgspec import Struct

from vidid.models.siglip import Siglip
from vidid.people.linkage import Calibration
from vidid.shipped import shipped
from vidid.vectors import Vectors

OWN_MEAN_SHARE = 0.8
"""With another image model, this share of the film's mean portrait stands in for the typical one."""


class Fitted(Struct):
    calibration: Calibration
    logit_bias: float
    """Of the SigLIP that gave `portrait`. No two checkpoints have the same."""
    portrait: list[list[float]]
    """The mean over many people of the face's vector, and of the head and shoulders'."""


@cache
def fitted() -> Fitted:
    return msgspec.json.decode(shipped("people.json").read_bytes(), type=Fitted)


def typical_portrait(crops: Vectors, siglip: Siglip) -> Vectors:
    """What all portraits have in common, which says nothing of who is in one. `crops` is (tracks, 2, width)."""
    if np.isclose(siglip.log_odds(np.zeros(1, np.float32))[0], fitted().logit_bias):
        return np.array(fitted().portrait, np.float32)
    return OWN_MEAN_SHARE * crops.mean(axis=0)
