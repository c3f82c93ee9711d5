"""The best run of choices, where changing one's choice has a cost."""

from collections.abc import Sequence

import numpy as np

from vidid.vectors import Vectors


def best_path(fits: Vectors, switch_cost: float) -> Sequence[int]:
    """For each row of `fits`, a column."""
    scores = [fits[0]]
    for fit in fits[1:]:
        scores.append(fit + np.maximum(scores[-1] - scores[-1].max(), -switch_cost))
    path = [int(scores[-1].argmax())]
    for score in scores[-2::-1]:
        path.append(path[-1] if score[path[-1]] > score.max() - switch_cost else int(score.argmax()))
    return path[::-1]
