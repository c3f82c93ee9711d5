"""What SigLIP sees in a keyframe, among the common names and any others asked about."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from vidid.english.grammar import article_for
from vidid.link.vocabulary import BACKDROPS, COMMON
from vidid.models.siglip import Siglip
from vidid.vectors import Vectors

NAMES = [name for names in COMMON.values() for name in names]
EVEN_LOG_ODDS = -6.0
"""SigLIP's log-odds at which a name is as likely in the picture as not. A bare name is a poor caption."""
PLAIN_LOG_ODDS = -3.0
"""Above this, and ahead of every other name, a thing is plainly what the picture is of."""
CLEAR_LEAD = 1.5
"""A difference in log-odds that settles which of two names is in the picture."""


def caption(name: str) -> str:
    return f"a photo of {article_for(name)} {name}"


class Sight:
    def __init__(self, siglip: Siglip) -> None:
        self._siglip = siglip
        self._common = siglip.phrases([caption(name) for name in [*NAMES, *BACKDROPS]])

    def _log_odds(self, pictures: Vectors, names: Sequence[str]) -> Vectors:
        return self._siglip.logits(pictures, self._siglip.texts([caption(name) for name in names]))

    def chances(self, keyframes: Vectors, names: Sequence[str]) -> Vectors:
        """(keyframes, names)"""
        return expit(self._log_odds(keyframes, names) - EVEN_LOG_ODDS)

    def plainly(self, picture: Vectors) -> str | None:
        """What the picture is of, if that is one of the common names."""
        log_odds = self._siglip.logits(picture, self._common)
        second, best = np.argsort(log_odds)[-2:]
        clear = log_odds[best] >= max(PLAIN_LOG_ODDS, log_odds[second] + CLEAR_LEAD)
        return NAMES[best] if clear and best < len(NAMES) else None

    def lead(self, picture: Vectors, animal: str) -> float:
        """By how much this animal's log-odds beat those of the best other common one."""
        others = [row for row, name in enumerate(COMMON["animal"]) if name != animal]
        return float(self._log_odds(picture, [animal])[0] - self._siglip.logits(picture, self._common[others]).max())
