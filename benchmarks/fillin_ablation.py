"""The ablation table of docs/fillin.md: rules, then the network with one part added at a time.

python benchmarks/fillin_ablation.py CORPORA_FOLDER
"""

import sys
from pathlib import Path
from statistics import fmean

import numpy as np

from vidid.metrics.fillin import FillinScore
from vidid.models.loader import Models
from vidid.progress import Reporter
from vidid.training import corpora, scoring
from vidid.training.fillin import splits
from vidid.training.fitting import fit
from vidid.training.network import Recipe

PARTS = ["transformer", "augmentation", "faces", "context", "gender_loss"]
ROWS = [
    "The plain encoder",
    "Text only: Transformer, gender-aware",
    "+ augmentation",
    "+ faces (simulated)",
    "+ video context (simulated)",
    "+ gender loss (simulated): the shipped model",
]


def row(name: str, scores: dict[str, FillinScore], gender: float | None = None) -> None:
    means = (fmean(getattr(score, part) for score in scores.values()) for part in ("same", "diff", "inst", "class_"))
    cells = [f"{value:.1f}" for value in (*means, *(score.class_ for score in scores.values()))]
    print("", name, *cells, f"{gender:.1f}" if gender else "", "", sep=" | ", flush=True)


def main(folder: Path) -> None:
    sets = splits(corpora.load(folder), Models(), Reporter())
    test, random = sets["test"], np.random.default_rng(0)
    print("| Method | Same | Diff | Inst | Class | TVR | Plots | LitBank | Gender |\n" + "|---" * 9 + "|")
    faces = scoring.simulated(test, filmed=True)
    for name, rule in scoring.RULES.items():
        row(name, scoring.by_corpus(test, [rule(*pair, random) for pair in zip(test, faces, strict=True)]))
    for count, name in enumerate(ROWS):
        recipe = Recipe(**{part: index < count for index, part in enumerate(PARTS)})
        network = fit(sets["train"], recipe, 0, Reporter())
        merge_cost = scoring.best_merge_cost(network, sets["valid"])
        draws, gender = scoring.predict(network, test, recipe.faces)
        row(name, scoring.score(test, draws, merge_cost), gender if recipe.transformer else None)
    draws, gender = scoring.predict(network, test, filmed=False)
    row("The shipped model, from text alone", scoring.score(test, draws, merge_cost), gender)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
