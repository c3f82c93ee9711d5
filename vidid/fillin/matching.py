"""Which of the people on screen each blank is.

This stands for the paper's attention over faces (equation 1). It is linear in a few clues, since a few described
films are all that there is to learn from, and it looks twice, so that the blanks of a set bear each other out.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from vidid.fillin.onscreen import CLUES, STRANGER
from vidid.vectors import Vectors

HINTS = {
    "linked": "how many of the other blanks seem to be them, of those that the text links with this one",
    "unlinked": "the same, of the blanks in other lines that the text sets apart from it",
    "taken": "the same, of those in its own line",
}
"""What a first look at the other blanks says of a person."""
WEIGHED = [*CLUES, *HINTS]
MIN_PERSON_CHANCE = 0.35
"""A blank less likely than this to be some known person is a stranger: a wrong name is worse than none."""


@dataclass(frozen=True)
class Evidence:
    """For one set of lines."""

    clues: Vectors
    """(blanks, 1 + people, CLUES), a stranger first."""
    people: list[str]
    same: Vectors
    """(blanks, blanks): by the text, the probability that two blanks are one person."""
    lines: NDArray[np.int64]
    """The line of each blank."""

    def weighed(self, weights: Mapping[str, float], settled: Mapping[int, int]) -> Vectors:
        """(blanks, 1 + people, WEIGHED).

        `settled` has the column of each blank that is no longer in doubt.
        """
        clues = self.clues
        first_look = softmax(clues @ [weights[name] for name in CLUES], axis=1)
        for blank, column in settled.items():
            first_look[blank] = np.arange(clues.shape[1]) == column
        is_known = np.arange(clues.shape[1]) != STRANGER  # two strangers need not be one person
        is_other = ~np.eye(len(self.lines), dtype=bool)
        in_one_line = self.lines[:, None] == self.lines
        hints = {
            "linked": np.log1p((self.same * is_other) @ first_look),
            "unlinked": np.log1p(((1 - self.same) * ~in_one_line) @ first_look) * is_known,
            "taken": ((1 - self.same) * in_one_line) @ first_look * is_known,
        }
        return np.dstack([clues, *(hints[name] for name in HINTS)])

    def scores(self, weights: Mapping[str, float], settled: Mapping[int, int]) -> Vectors:
        """(blanks, 1 + people): logarithms of the chances, up to a constant."""
        return np.dot(self.weighed(weights, settled), [weights[name] for name in WEIGHED])


def match(
    evidence: Evidence, weights: Mapping[str, float], apart: NDArray[np.bool_]
) -> tuple[list[str | None], list[float]]:
    """Each blank's person, or None for a stranger, and the chance of that before any blank was settled.

    The surest blank is settled first, and the rest are weighed again in its light.
    """
    unsettled = softmax(evidence.scores(weights, {}), axis=1)
    ruled_out = np.zeros(unsettled.shape, bool)
    settled: dict[int, int] = {}
    for _ in unsettled:
        chances = softmax(np.where(ruled_out, -np.inf, evidence.scores(weights, settled)), axis=1)
        chances[list(settled)] = 0
        blank = int(chances.max(axis=1).argmax())
        column = int(chances[blank].argmax()) if chances[blank].max() >= MIN_PERSON_CHANCE else STRANGER
        settled[blank] = column
        if column != STRANGER:
            ruled_out[apart[blank], column] = True
    columns = [settled[blank] for blank in range(len(unsettled))]
    people = [None, *evidence.people]
    return [people[k] for k in columns], [float(unsettled[blank, k]) for blank, k in enumerate(columns)]
