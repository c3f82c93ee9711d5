"""The table on text in docs/fillin.md: rules, the shipped model, and the network with one part added at a time.

python benchmarks/fillin_ablation.py CORPORA_FOLDER
"""

import sys
from pathlib import Path

from vidid.fillin.decoding import draw
from vidid.metrics.fillin import FillinScore
from vidid.models.loader import Models
from vidid.models.registry import FILLIN
from vidid.progress import Reporter
from vidid.training import corpora, described, scoring
from vidid.training.fillin import splits
from vidid.training.fitting import fit
from vidid.training.network import Recipe

INVENTED = Path(__file__).parent / "blanks" / "invented"
RECIPES = {
    "The plain encoder": Recipe(transformer=False, augmentation=False, description=False),
    "+ Transformer, gender and times": Recipe(augmentation=False, description=False),
    "+ overlapping sets": Recipe(description=False),
    "+ invented scripts": Recipe(),
}


def row(name: str, scores: dict[str, FillinScore]) -> None:
    print(name, {corpus: score.class_ for corpus, score in scores.items()}, flush=True)


def main(folder: Path) -> None:
    models = Models()
    invented = described.read_scripts(sorted(INVENTED.iterdir()))
    sets = splits(invented + corpora.load(folder), models, Reporter())
    test = sets["test"]
    for name, rule in scoring.RULES.items():
        row(name, scoring.by_corpus(test, [rule(each) for each in test]))
    shipped = models.open(FILLIN)
    outputs = shipped([each.inputs | {"text": each.inputs["text"].astype("float32")} for each in test])
    draws = [draw(links, new, each.apart) for each, (links, new, _) in zip(test, outputs, strict=True)]
    row("The shipped model", scoring.score(test, draws, shipped.merge_cost))
    for name, recipe in RECIPES.items():
        network = fit(sets["train"], recipe, 0, Reporter())
        merge_cost = scoring.best_merge_cost(network, sets["valid"])
        row(name, scoring.score(test, scoring.predict(network, test)[0], merge_cost))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
