"""Same, Diff, Class and Inst accuracy (Park, Darrell and Rohrbach 2020, section 5.2)."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import combinations
from statistics import fmean, harmonic_mean

from msgspec import Struct, field

Ids = Sequence[Hashable]


class FillinScore(Struct):
    """In percent."""

    same: float
    diff: float
    class_: float = field(name="class")
    inst: float


def score_fillin(sets: Iterable[tuple[Ids, Ids]]) -> FillinScore:
    """Each set is the true and the predicted id of its blanks.

    As in the official scorer, Same and Diff are each averaged over the sets that have such a pair, and Class
    is one harmonic mean of the two averages.
    """
    same: list[float] = []
    diff: list[float] = []
    inst: list[float] = []
    for gold, predicted in sets:
        pairs = [(a == b, x == y) for (a, x), (b, y) in combinations(zip(gold, predicted, strict=True), 2)]
        for accuracies, kinds in ((same, {True}), (diff, {False}), (inst, {True, False})):
            if right := [truth == guess for truth, guess in pairs if truth in kinds]:
                accuracies.append(fmean(right))
    means = [100 * fmean(accuracies or [0.0]) for accuracies in (same, diff, inst)]
    return FillinScore(*(round(each, 2) for each in (*means[:2], harmonic_mean(means[:2]), means[2])))
