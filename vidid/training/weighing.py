"""The weights of the clues in the picture, learnt from described films."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from vidid.fillin.filling import Filler, evidence
from vidid.fillin.matching import WEIGHED, Evidence
from vidid.fillin.onscreen import STRANGER
from vidid.records import SET_LINES
from vidid.training.described import Film

SHRINKAGE = 1.0
"""The precision of the Gaussian prior on each weight. The clues all vary by about 1."""
ROUNDS = 3
"""The hints rest on the weights, so the two are worked out in turn."""

Case = tuple[Evidence, list[int]]
"""A set, and the right column for each of its blanks."""


def cases(film: Film, vectors: Sequence[np.ndarray], filler: Filler) -> Iterator[Case]:
    """`vectors` are the encoder's, for each of the film's documents.

    A set with one person is left out, as it would only teach that every blank is the lead. Each other set is given
    twice, the second time with one of its people unknown: a corrected index knows nearly everyone, and others do not.
    """
    random = np.random.default_rng(0)
    for document, rows in zip(film.documents.values(), vectors, strict=True):
        first = [0, *accumulate(map(len, document.people))]
        truth = [who.rpartition(":")[2] for line in document.people for who in line]
        for start in range(0, len(document.lines), SET_LINES):
            lines = document.lines[start : start + SET_LINES]
            blanks = slice(first[start], first[start + len(lines)])
            if len(named := sorted(set(truth[blanks]))) > 1:
                linking, genders = filler.link(lines, rows[blanks].astype(np.float32))
                for screen in (film.screen, film.screen.without(named[random.integers(len(named))])):
                    seen = evidence(lines, linking, genders, screen)
                    columns = {person: column for column, person in enumerate(seen.people, 1)}
                    yield seen, [columns.get(who, STRANGER) for who in truth[blanks]]


def weigh(sets: Sequence[Case]) -> dict[str, float]:
    """Multinomial logistic regression, in which each blank chooses among its own people."""
    weights = dict.fromkeys(WEIGHED, 0.0)
    for _ in range(ROUNDS):
        weighed = [(seen.weighed(weights, {}), right) for seen, right in sets]
        best = minimize(_loss, list(weights.values()), (weighed,), "L-BFGS-B", jac=True, tol=1e-6).x
        weights = dict(zip(WEIGHED, best.round(3).tolist(), strict=True))
    return weights


def _loss(weights: np.ndarray, sets: Sequence[tuple[np.ndarray, list[int]]]) -> tuple[float, np.ndarray]:
    """With its gradient."""
    loss, gradient = SHRINKAGE * weights @ weights / 2, SHRINKAGE * weights
    for clues, right in sets:
        log_chances, blanks = log_softmax(clues @ weights, axis=1), np.arange(len(right))
        loss -= log_chances[blanks, right].sum()
        gradient = gradient + np.tensordot(np.exp(log_chances), clues) - clues[blanks, right].sum(axis=0)
    return loss, gradient
