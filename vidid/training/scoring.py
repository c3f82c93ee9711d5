"""Scoring a fill-in network, or a rule, on sets kept out of training."""

from collections.abc import Callable, Sequence
from statistics import fmean

import numpy as np
import torch

from vidid.fillin.decoding import Ids, decide, draw
from vidid.fillin.evidence import CLUES, Faces, face_inputs
from vidid.metrics.fillin import FillinScore, score_fillin
from vidid.training.examples import Example
from vidid.training.network import INPUTS, Network

MERGE_COSTS = (0.6, 0.7, 0.8, 0.9, 1.0, 1.1, 1.25)
Rule = Callable[[Example, Faces, np.random.Generator], Sequence[object]]


def simulated(sets: Sequence[Example], filmed: bool) -> list[Faces]:
    """The same faces for every method that is scored."""
    random = np.random.default_rng(1)
    return [each.faces(random if filmed else None)[0] for each in sets]


def predict(network: Network, sets: Sequence[Example], filmed: bool) -> tuple[list[Ids], float]:
    """Draws of each set's ids, and the percentage of the known genders that were guessed right."""
    draws, right = [], []
    with torch.no_grad():
        for each, faces in zip(sets, simulated(sets, filmed), strict=True):
            inputs = each.inputs | face_inputs(faces)
            outputs = network(*(torch.from_numpy(inputs[name]).float()[None] for name in INPUTS))
            links, new, _, gender = (output[0].numpy() for output in outputs[:4])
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


def best_merge_cost(network: Network, validation: Sequence[Example], filmed: bool = False) -> float:
    draws, _ = predict(network, validation, filmed)
    return max(MERGE_COSTS, key=lambda cost: fmean(s.class_ for s in score(validation, draws, cost).values()))


def _face(choose: Callable[[np.ndarray, np.random.Generator], np.ndarray]) -> Rule:
    """A blank with no face in view gets an id of its own."""

    def rule(_: Example, faces: Faces, random: np.random.Generator) -> list[object]:
        times = faces.clues[..., CLUES.index("time")]
        return [int(choose(time, random).argmax()) if time.any() else -1 - k for k, time in enumerate(times)]

    return rule


RULES: dict[str, Rule] = {
    "The same ID": lambda each, *_: [0] * len(each.ids),
    "All different": lambda each, *_: range(len(each.ids)),
    "The nth blank in a line is person n": lambda each, *_: [k for x in each.lines for k in range(len(x.spans))],
    "True gender as ID": lambda each, *_: [each.genders[person] for person in each.ids],
    "Random face (simulated)": _face(lambda time, random: (time > 0) * random.random(len(time))),
    "Most frequent face (simulated)": _face(lambda time, _: time),
}
