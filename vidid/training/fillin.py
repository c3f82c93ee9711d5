"""`vidid train fillin`, from documents and films to a model file."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from vidid.errors import InputError
from vidid.fillin.filling import Filler
from vidid.metrics.fillin import FillinScore
from vidid.models.loader import Models
from vidid.models.registry import DISTILBERT, FILLIN
from vidid.progress import Reporter
from vidid.training import scoring
from vidid.training.corpora import Document, genders
from vidid.training.described import Film
from vidid.training.encoding import encoded
from vidid.training.examples import Example, examples
from vidid.training.fitting import fit, save
from vidid.training.network import Network, Recipe
from vidid.training.weighing import Case, cases, weigh


def splits(documents: Sequence[Document], models: Models, reporter: Reporter) -> dict[str, list[Example]]:
    """The sets of train, valid and test. Only those of train overlap."""
    known = genders(documents)
    sets: dict[str, list[Example]] = {"train": [], "valid": [], "test": []}
    for document, vectors in zip(documents, encoded(documents, models, reporter), strict=True):
        sets[document.split] += examples(document, vectors, known, overlapping=document.split == "train")
    return sets


def train(
    documents: Sequence[Document], films: Sequence[Film], output: Path, seed: int, models: Models, reporter: Reporter
) -> dict[str, FillinScore]:
    """Returns the scores, from text alone, on the documents kept for testing."""
    sets = splits([*documents, *(each for film in films for each in film.documents.values())], models, reporter)
    if not sets["train"]:
        raise InputError("there is no set of five lines with two blanks to train on")
    network = fit(sets["train"], Recipe(), seed, reporter)
    merge_cost = scoring.best_merge_cost(network, sets["valid"]) if sets["valid"] else 1.0
    weights = clue_weights(network, films, models, reporter) if films else models.open(FILLIN).clue_weights
    save(network, sets["train"][0], merge_cost, weights, output)
    return scoring.score(sets["test"], scoring.predict(network, sets["test"])[0], merge_cost)


def clue_weights(network: Network, films: Sequence[Film], models: Models, reporter: Reporter) -> dict[str, float]:
    """The network has not read these films, so its links are trusted only as far as they hold on new ones."""
    filler = Filler(models.open(DISTILBERT), partial(scoring.run, network), 1.0, {})
    sets: list[Case] = []
    for film in films:
        sets += cases(film, encoded(list(film.documents.values()), models, reporter), filler)
    if not sets:
        raise InputError("the films have no set of five lines with two people to tell apart. Give others, or none.")
    return weigh(sets)
