"""Filling the model cache with the vectors of the fixed phrases that the stages compare pictures with."""

import numpy as np

from vidid.describe.scenery import Scenery
from vidid.extract.looks import is_human, looks
from vidid.link.sight import Sight
from vidid.models.siglip import Siglip


def warm(siglip: Siglip) -> None:
    """Each of these reads its phrases on first use, whatever picture it is asked about."""
    anything = Sight(siglip).read(["cat"])[0]
    Sight(siglip).drawn(anything)
    crops = np.stack([anything, anything])
    is_human(crops, 0, siglip)
    looks(crops[None], [True], siglip)
    Scenery(siglip).person_chance(anything)
    Scenery(siglip).misplaces(anything, "")
