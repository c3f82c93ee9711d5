"""From the network's scores to ids.

The ids of a set are predicted in order, each given those before it (equation 2 of the paper). The paper takes
the likeliest id at each step. We draw many whole sequences and choose the ids that agree best with them,
which weighs a wrong split against a wrong merge and gives each blank a probability.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vidid.vectors import Vectors

DRAWS = 400
Ids = NDArray[np.int64]


@dataclass(frozen=True)
class Linking:
    ids: list[int]
    """From 0, by first appearance."""
    same: Vectors
    """(blanks, blanks): the probability that two blanks are one person."""

    def confidence(self, blank: int) -> float:
        """That the blank is the person last given its id or, with a new id, none of the earlier people."""
        earlier = [other for other in range(blank) if self.ids[other] == self.ids[blank]]
        return float(self.same[blank, earlier[-1]] if earlier else 1 - self.same[blank, :blank].max(initial=0))


def draw(links: Vectors, new: Vectors, apart: NDArray[np.bool_], count: int = DRAWS) -> Ids:
    """(count, blanks). `links[b, j]` has three scores for giving blank b the id of the earlier blank j.

    An id's score is the mean of the first over its blanks, the sum of the second, and the third of its latest.
    """
    blanks, rows = len(new), np.arange(count)
    noise = np.random.default_rng(0).gumbel(size=(blanks, count, blanks + 1))
    ids, latest = np.zeros((count, blanks), np.int64), np.zeros((count, blanks + 1), np.int64)
    members = np.zeros((count, blanks + 1, blanks), np.float32)
    used = np.zeros(count, np.int64)
    for b in range(blanks):
        sizes = members.sum(axis=2)
        mean, total = (members @ links[b, :, k] for k in range(2))
        scores = mean / np.maximum(sizes, 1) + total + links[b, latest, 2]
        scores[(sizes == 0) | (members @ apart[b].astype(np.float32) > 0)] = -np.inf
        scores[rows, used] = new[b]
        ids[:, b] = chosen = (scores + noise[b]).argmax(axis=1)
        members[rows, chosen, b], latest[rows, chosen] = 1, b
        used += chosen == used
    return ids


def decide(draws: Ids, apart: NDArray[np.bool_], merge_cost: float) -> Linking:
    """The ids with the best expected Same + `merge_cost` × Diff accuracy: the best draw, then single moves."""
    blanks = draws.shape[1]
    same = draws[:, :, None] == draws[:, None, :]
    kinds = (same & ~np.eye(blanks, dtype=bool), ~same)
    joined, split = ((kind / np.maximum(kind.sum(axis=(1, 2), keepdims=True), 1)).mean(axis=0) for kind in kinds)
    worth = joined - merge_cost * split - apart
    ids = draws[(same * worth).sum(axis=(1, 2)).argmax()].copy()
    while True:
        gains = worth @ np.eye(blanks)[ids]
        gains -= gains[np.arange(blanks), ids, None]
        blank, better = np.unravel_index(gains.argmax(), gains.shape)
        if gains[blank, better] < 1e-9:
            order = list(dict.fromkeys(ids.tolist()))
            return Linking([order.index(each) for each in ids], same.mean(axis=0).astype(np.float32))
        ids[blank] = better
