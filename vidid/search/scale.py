"""The one scale of all scores: the probability that a match is what was asked for.

The film's own words are sure. Each kind of guess has a logistic curve, which `benchmarks/search_fit.py` fits to
labelled queries and writes to `exported_models/search.json`.
"""

import math
from collections.abc import Mapping
from functools import cache

import msgspec

from vidid.shipped import shipped

SURE = 0.6
"""Under this a hit is doubtful. Of the fitted queries for what is absent, one in twenty reaches it."""
FAINT = 0.15
"""Under this it is not given at all."""
BEST_GUESS = 0.9
"""The top of every curve, so that no guess outranks the very words."""


class Guess(msgspec.Struct):
    curve: str
    signs: Mapping[str, float]
    """What the curve is a function of."""

    @property
    def score(self) -> float:
        weights = _curves()[self.curve]
        log_odds = weights["bias"] + sum(weights.get(name, 0.0) * value for name, value in self.signs.items())
        return BEST_GUESS * (1 + math.tanh(log_odds / 2)) / 2


@cache
def _curves() -> dict[str, dict[str, float]]:
    return msgspec.json.decode(shipped("search.json").read_bytes())
