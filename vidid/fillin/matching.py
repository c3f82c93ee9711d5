"""Which of the people on screen each blank is.

This stands for the paper's attention over faces (equation 1). It is linear in a few clues, since a few described
films are all that there is to learn from, and it looks twice, so that the blanks of a set bear each other out.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from vidid.fillin.onscreen import CLUES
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
    """(blanks, people, CLUES)"""
    people: list[str]
    same: Vectors
    """(blanks, blanks): by the text, the probability that two blanks are one person."""
    lines: NDArray[np.int64]
    """The line of each blank."""

    def weighed(self, weights: Mapping[str, float]) -> Vectors:
        """(blanks, 1 + people, WEIGHED). A stranger comes first, and has 0 for everything."""
        clues = np.pad(self.clues, ((0, 0), (1, 0), (0, 0)))
        first_look = softmax(clues @ [weights[name] for name in CLUES], axis=1)
        first_look[:, 0] = 0
        is_other = ~np.eye(len(self.lines), dtype=bool)
        in_one_line = self.lines[:, None] == self.lines
        hints = {
            "linked": np.log1p((self.same * is_other) @ first_look),
            "unlinked": np.log1p(((1 - self.same) * ~in_one_line) @ first_look),
            "taken": ((1 - self.same) * in_one_line) @ first_look,
        }
        return np.dstack([clues, *(hints[name] for name in HINTS)])

    def chances(self, weights: Mapping[str, float]) -> Vectors:
        """(blanks, 1 + people)"""
        return softmax(self.weighed(weights) @ [weights[name] for name in WEIGHED], axis=1)


def choose(chances: Vectors, apart: NDArray[np.bool_]) -> tuple[list[int], list[float]]:
    """Each blank's column, 0 being a stranger, and its chance. The surest go first, and keep their person from rivals."""
    left = chances.copy()
    columns, own_chances = [0] * len(chances), [0.0] * len(chances)
    waiting = list(range(len(chances)))
    while waiting:
        blank = max(waiting, key=lambda row: left[row].max())
        waiting.remove(blank)
        column = int(left[blank].argmax()) if left[blank].max() >= MIN_PERSON_CHANCE else 0
        columns[blank], own_chances[blank] = column, float(chances[blank, column])
        if column:
            left[apart[blank], column] = 0
            left /= np.maximum(left.sum(axis=1, keepdims=True), 1e-9)
    return columns, own_chances
