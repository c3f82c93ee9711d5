"""Which keyframes show the animals that the subtitles name."""

from collections.abc import Sequence

from scipy.special import expit

from vidid.models.siglip import Siglip
from vidid.vectors import Vectors

EVEN_LOG_ODDS = -6.0
"""SigLIP's log-odds at which a name is as likely in the picture as not. A bare name is a poor caption."""


def chances(keyframes: Vectors, names: Sequence[str], siglip: Siglip) -> Vectors:
    """(keyframes, names)"""
    texts = siglip.texts([f"a photo of a {name}, an animal" for name in names])
    return expit(siglip.logits(keyframes, texts) - EVEN_LOG_ODDS)
