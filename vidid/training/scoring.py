"""Scoring a fill-in network, or a rule, on sets kept out of training."""

from collections.abc import Callable, Sequence
from statistics import fmean

import numpy as np
import torch

from vidid.fillin.decoding import Ids, decide, draw
from vidid.metrics.fillin import FillinScore, score_fillin
from vidid.training.examples import Example
from vidid.training.network import INPUTS, Network
from vidid.vectors import Vectors

MERGE_COSTS = (0.7, 0.8, 0.9, 1.0, 1.1)
Rule = Callable[[Example], Sequence[object]]


def run(network: Network, sets: Sequence[dict[str, Vectors]]) -> list[list[Vectors]]:
    """As `models.fillin.FillinNetwork` runs a saved one."""
    with torch.no_grad():
        feeds = ([torch.from_numpy(inputs[name]).float()[None] for name in INPUTS] for inputs in sets)
        return [[output[0].numpy() for output in network(*feed)] for feed in feeds]


def predict(network: Network, sets: Sequence[Example]) -> tuple[list[Ids], float]:
    """Draws of each set's ids, and the percentage of the known genders that were guessed right."""
    draws, right = [], []
    for each, (links, new, gender) in zip(sets, run(network, [each.inputs for each in sets]), strict=True):
        draws.append(draw(links, new, each.apart))
        truth = np.array(each.genders)[each.ids]
        right += (gender * truth > 0)[truth != 0].tolist()
    return draws, 100 * fmean(right or [0])


def by_corpus(sets: Sequence[Example], ids: Sequence[Sequence[object]]) -> dict[str, FillinScore]:
    pairs = list(zip(sets, ids, strict=True))
    return {
        corpus: score_fillin((each.ids.tolist(), guess) for each, guess in pairs if each.corpus == corpus)
        for corpus in dict.fromkeys(each.corpus for each in sets)
    }


def score(sets: Sequence[Example], draws: Sequence[Ids], merge_cost: float) -> dict[str, FillinScore]:
    return by_corpus(sets, [decide(ids, each.apart, merge_cost).ids for each, ids in zip(sets, draws, strict=True)])


def best_merge_cost(network: Network, validation: Sequence[Example]) -> float:
    draws, _ = predict(network, validation)
    return max(MERGE_COSTS, key=lambda cost: fmean(s.class_ for s in score(validation, draws, cost).values()))


RULES: dict[str, Rule] = {
    "The same ID": lambda each: [0] * len(each.ids),
    "All different": lambda each: range(len(each.ids)),
    "The nth blank in a line is person n": lambda each: [k for x in each.lines for k in range(len(x.spans))],
    "True gender as ID": lambda each: [each.genders[person] for person in each.ids],
}
