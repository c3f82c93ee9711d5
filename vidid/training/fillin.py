"""`vidid train fillin`, from documents to a model file."""

from collections.abc import Sequence
from pathlib import Path

from vidid.errors import InputError
from vidid.metrics.fillin import FillinScore
from vidid.models.loader import Models
from vidid.progress import Reporter
from vidid.training import scoring
from vidid.training.corpora import Document, genders
from vidid.training.encoding import encoded
from vidid.training.examples import Example, examples
from vidid.training.fitting import fit, save
from vidid.training.network import Recipe


def splits(documents: Sequence[Document], models: Models, reporter: Reporter) -> dict[str, list[Example]]:
    """The sets of train, valid and test. Only those of train overlap."""
    known = genders(documents)
    sets: dict[str, list[Example]] = {"train": [], "valid": [], "test": []}
    for document, vectors in zip(documents, encoded(documents, models, reporter), strict=True):
        sets[document.split] += examples(document, vectors, known, overlapping=document.split == "train")
    return sets


def train(
    documents: Sequence[Document], output: Path, seed: int, models: Models, reporter: Reporter
) -> dict[str, FillinScore]:
    """Returns the scores, from text alone, on the documents kept for testing."""
    sets = splits(documents, models, reporter)
    if not sets["train"]:
        raise InputError("there is no set of five lines with two blanks to train on")
    network = fit(sets["train"], Recipe(), seed, reporter)
    merge_cost = scoring.best_merge_cost(network, sets["valid"]) if sets["valid"] else 1.0
    save(network, sets["train"][0], merge_cost, output)
    return scoring.score(sets["test"], scoring.predict(network, sets["test"], filmed=False)[0], merge_cost)
