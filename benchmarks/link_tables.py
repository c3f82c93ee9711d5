"""The tables of docs/linking.md, which are the paper's tables 1 to 7 on a composed documentary.

python benchmarks/link_tables.py SHARED_FOLDER WORK_FOLDER [validation|development|test] [--errors]
"""

import sys
import time
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np
from link_setup import Part, animals, prepare

from vidid.link import joint
from vidid.link.mentions import PLURAL, SINGULAR
from vidid.link.mrf import METHODS, Field
from vidid.metrics.coref import Score, score_coref
from vidid.metrics.labels import score_sets
from vidid.records import Mention

INFERENCE = ("none", "lbp", "gibbs", "viterbi")


def key(mention: Mention) -> tuple[int, int]:
    """Mentions are matched by their head word."""
    return mention.cue, mention.span[1]


def is_ambiguous(mention: Mention) -> bool:
    """The paper scores only the mentions that are not the name itself."""
    return (mention.entity or "").partition(":")[2].replace("_", " ") not in mention.text.lower()


def row(*cells: object) -> None:
    print("", *(f"{cell:.1f}" if isinstance(cell, float) else cell for cell in cells), "", sep=" | ")


def prf(score: Score) -> tuple[float, float, float]:
    return score.precision, score.recall, score.f1


def linking(gold: Sequence[Mention], found: Sequence[Mention]) -> list[float]:
    """The share of ambiguous mentions with the right name (one not found is wrong), then the CoNLL scores."""
    truth = {key(each): each.entity for each in gold if is_ambiguous(each)}
    guess = {key(each): each.entity for each in found if each.entity and is_ambiguous(each)}
    score = score_coref(truth, guess)
    right = 100 * float(np.mean([guess.get(each) == entity for each, entity in truth.items()]))
    return [right, score.b3.f1, score.muc.f1, score.ceafe.f1, score.conll]


def tables(part: Part, errors: bool) -> None:
    gold, linker, weights = part.documentary.mentions, part.linker, joint.Weights.shipped()
    shown = {(each.keyframe.time, entity) for each in linker.stretches for entity in part.shown_at(each.keyframe.time)}
    results = {}
    for source in ("gold", "animacy", "hypernym"):
        named, evidence = linker.gather(animals(), gold if source == "gold" else source)
        unprompted = linker.unprompted(["animal"], [], evidence)
        for method in INFERENCE:
            mentions, labels = linker.decide(named, evidence, joint.infer(evidence, weights, method))
            results[source, method] = mentions, {(label.time, label.entity) for label in labels + unprompted}

    named, evidence = linker.gather(animals(), "animacy")
    blind = joint.infer(evidence, msgspec.structs.replace(weights, agreement=0.0, seen=0.0), "lbp")
    print(f"{len(gold)} mentions, {sum(map(is_ambiguous, gold))} ambiguous, {len(linker.stretches)} keyframes\n")
    for source in ("animacy", "hypernym"):
        row(source, *prf(score_sets(map(key, gold), map(key, results[source, "lbp"][0]))))
    print()
    for source, only in (("gold", ""), ("gold", "pronouns"), ("animacy", ""), ("hypernym", "")):
        for method in INFERENCE:
            both = (gold, results[source, method][0])
            kept = ([m for m in each if not only or m.text.lower() in SINGULAR | PLURAL] for each in both)
            row(f"{source} {only}".strip(), method, *linking(*kept))
    row("animacy", "lbp without the pictures", *linking(gold, linker.decide(named, evidence, blind)[0]))
    print()
    for (source, method), (_, labels) in results.items():
        if method != "none" or source == "gold":
            row(source, method, *prf(score_sets(shown, labels)))
    if errors:
        mentions, labels = results["animacy", "lbp"]
        truth, guess = ({key(each): (each.text, each.entity) for each in side} for side in (gold, mentions))
        for each in sorted(truth.keys() | guess.keys()):
            if truth.get(each, (0, 0))[1] != guess.get(each, (0, 0))[1]:
                print(truth.get(each), guess.get(each), linker.dialogue.lines[each[0]].text)
        print("missed", sorted(shown - labels), "\ninvented", sorted(labels - shown))


def speed() -> None:
    """On a random bipartite graph of the paper's size, and on ones 10 and 100 times as large."""
    random = np.random.default_rng(0)
    for scale in (1, 10, 100):
        nodes, edges = 826 * scale, 3585 * scale
        first = random.integers(nodes // 2, size=edges)
        second = nodes // 2 + (first + random.integers(12, size=edges)) % (nodes // 2)
        field = Field(random.normal(-1, 2, nodes), first, second, random.uniform(0, 0.5, edges))
        times = []
        for method in INFERENCE[1:]:
            METHODS[method](field)
            began = time.perf_counter()
            METHODS[method](field)
            times.append(f"{method} {1000 * (time.perf_counter() - began):.0f} ms")
        row(nodes, edges, *times)


if __name__ == "__main__":
    tables(prepare((sys.argv[3:] or ["test"])[0], *map(Path, sys.argv[1:3])), "--errors" in sys.argv)
    speed()
