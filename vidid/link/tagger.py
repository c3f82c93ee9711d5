"""What SigLIP sees in a keyframe, among the common names and any others asked about."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from vidid.english.common_nouns import BACKDROPS, COMMON
from vidid.english.grammar import article_for
from vidid.models.siglip import Siglip
from vidid.vectors import Vectors

NAMES = [name for names in COMMON.values() for name in names]
PLAIN_LOG_ODDS = -3.0
"""Above this, and ahead of every other name, a thing is plainly what the picture is of."""
PLAINLY_SHOWN = 0.8
"""The probability, among all the common names, that one needs to be labelled unprompted or to oust another animal."""
CLEAR_LEAD = 1.5
"""A difference in log-odds that settles which of two names is in the picture."""


def caption(name: str) -> str:
    return f"a photo of {article_for(name)} {name}"


def captions(words: str) -> list[str]:
    """In both styles: a drawn rabbit is far from a photograph of one."""
    return [f"a photo of {words}", f"a cartoon {words}"]


class Tagger:
    def __init__(self, siglip: Siglip) -> None:
        self._siglip = siglip
        self._common = siglip.phrases([caption(name) for name in [*NAMES, *BACKDROPS]])
        self._read = dict(zip(NAMES, self._common, strict=False))

    def read(self, names: Sequence[str]) -> Vectors:
        for name in names:
            if name not in self._read:
                self._read[name] = self._siglip.texts([caption(name)])[0]
        return np.stack([self._read[name] for name in names])

    def log_odds(self, pictures: Vectors, texts: Vectors) -> Vectors:
        return self._siglip.logits(pictures, texts)

    def common(self, pictures: Vectors) -> Vectors:
        """The log-odds of each of NAMES, then of each backdrop."""
        return self._siglip.logits(pictures, self._common)

    def drawn(self, pictures: Vectors) -> Vectors:
        """As `common`, for cartoons."""
        return self._siglip.logits(pictures, self._drawn)

    @cached_property
    def _drawn(self) -> Vectors:
        return self._siglip.phrases([captions(name)[1] for name in [*NAMES, *BACKDROPS]])

    def plainly(self, picture: Vectors) -> tuple[str, float] | None:
        """What the picture is of, if that is one of the common names, and its probability among them all."""
        return _plain(self.common(picture)) or self._plainly_drawn(picture)

    def _plainly_drawn(self, picture: Vectors) -> tuple[str, float] | None:
        """Only an animal: in cartoons SigLIP takes too many figures for statues and toys."""
        log_odds = self.drawn(picture)
        found = _plain(log_odds) if log_odds.max() > self.common(picture).max() else None
        return found if found and found[0] in COMMON["animal"] else None

    def may_be(self, picture: Vectors, name: str) -> bool:
        """Whether the name is not far behind the best of the common ones."""
        return bool(self.log_odds(picture, self.read([name]))[0] > self.common(picture).max() - 2 * CLEAR_LEAD)

    def lead(self, picture: Vectors, animal: str) -> float:
        """By how much this animal's log-odds beat those of the best other common one."""
        others = [row for row, name in enumerate(COMMON["animal"]) if name != animal]
        return float(self.log_odds(picture, self.read([animal]))[0] - self.common(picture)[others].max())


def _plain(log_odds: Vectors) -> tuple[str, float] | None:
    second, best = np.argsort(log_odds)[-2:]
    clear = log_odds[best] >= max(PLAIN_LOG_ODDS, log_odds[second] + CLEAR_LEAD)
    return (NAMES[best], float(1 / np.exp(log_odds - log_odds[best]).sum())) if clear and best < len(NAMES) else None
