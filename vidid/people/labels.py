"""What can be seen of a person, judged by SigLIP, and a label that tells them from the others."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain, combinations, count

import numpy as np
from scipy.special import expit, softmax

from vidid.english.grammar import FEMALE_NOUNS, MALE_NOUNS, ORDINALS
from vidid.models.siglip import Siglip
from vidid.vectors import Vectors, unit

HUMAN = [
    "a photo of a person",
    "the face of a man",
    "the face of a woman",
    "the face of a child",
    "a cartoon person",
]
ANIMAL = ["a photo of an animal", "a cartoon animal", "an animated creature"]
LIKENESS = ["a robot", "a statue"]
NO_FACE = ["a blurry texture"]
FIGURE = [
    "a man",
    "a woman",
    "a child",
    "a person seen from behind",
    "a person far away",
    "an animated human character",
]
NO_FIGURE = ["a robot", "a statue", "a rock", "a plant", "a machine", "a hologram", "a piece of furniture"]
MAX_ANIMAL, MAX_LIKENESS, MAX_NO_FACE = 0.5, 0.8, 0.9
"""Make-up, masks and poor light all make a real person look like a statue or a blur, so those need more proof."""
GLIMPSE_SECONDS = 2.0
"""Someone seen for less gets no such allowance for looking like a statue."""

NOUNS = {
    "man": ["man", "male face", "guy", "gentleman", "young man", "old man", "actor"],
    "woman": ["woman", "female face", "lady", "young woman", "old woman", "actress", "girl"],
}
CHILD = [
    ["a photo of an adult", "a photo of a teenager"],
    ["a photo of a small child", "a photo of a toddler"],
]
SURE, LIKELY = 0.85, 0.65
"""Probabilities among rivals. A likely feature is said only if no sure one sets the person apart."""
AGREEMENT = 0.6
"""The share of a person's views in which a feature must lead its rivals."""

NO_MARK = ["wearing a helmet", "wearing a headscarf", "with long hair", "with short hair"]
"""SigLIP picks these when there is nothing to pick, so they are rivals only."""
HAIR = ["dark", "blond", "red", "grey"]
NO_HAIR = [["a bald man", "a man with a shaved head"], ["a person in a hood", "a person in a hat"]]
"""Without these rivals, a bald head is given the colour of its stubble."""
CLOTHES = ["black", "white", "grey", "red", "blue", "green", "yellow", "brown", "pink", "purple", "orange"]
GREYS = {"dark", "black", "white"}
"""Colours that can be told in a grey film."""


@dataclass(frozen=True)
class Feature:
    """Something visible, with the words that go before the noun or after it."""

    before: str = ""
    after: str = ""
    needs_colour: bool = False


MARKS = {
    Feature(after="with glasses"): "wearing glasses",
    Feature(after="in a hat"): "wearing a hat",
    Feature("bearded"): "with a beard",
    Feature("bald"): "with a bald head",
    Feature(after="with dreadlocks"): "with dreadlocks",
    Feature("curly-haired"): "with curly hair",
}
FEATURES = [
    *MARKS,
    *(Feature(f"{colour}-haired", needs_colour=colour not in GREYS) for colour in HAIR),
    Feature("old"),
    Feature("long-haired"),
    *(Feature(after=f"in {colour}", needs_colour=colour not in GREYS) for colour in CLOTHES),
]


@dataclass(frozen=True)
class Features:
    noun: str
    chances: dict[Feature, float]
    """The most lasting first."""


def is_human(crops: Vectors, seconds: float, siglip: Siglip) -> bool:
    """The detector also finds faces on animals, statues and lamps. `crops` is (face, head and shoulders)."""
    groups = [HUMAN, ANIMAL, LIKENESS, NO_FACE]
    chances = softmax(siglip.logits(crops, siglip.phrases([each for group in groups for each in group])), axis=1)
    _, animal, likeness, no_face = np.add.reduceat(chances.T, np.cumsum([0, *map(len, groups[:-1])]))
    if seconds < GLIMPSE_SECONDS:
        animal = animal + likeness
    return bool(animal.max() < MAX_ANIMAL and likeness.min() < MAX_LIKENESS and no_face.min() < MAX_NO_FACE)


def is_human_figure(crops: Vectors, scores: Sequence[float], siglip: Siglip) -> Vectors:
    """DETR also takes upright animals, robots and rocks for people. The surer it is, the less SigLIP must be."""
    chances = softmax(siglip.logits(crops, siglip.phrases([*FIGURE, *ANIMAL, *NO_FIGURE])), axis=1)
    return chances[:, : len(FIGURE)].sum(axis=1) >= np.interp(scores, [0.85, 0.97], [0.6, 0.12])


def maleness(crops: Vectors, siglip: Siglip) -> Vectors:
    """For each person, the log-odds that they look like a man and not a woman."""
    nouns = siglip.concepts([[f"a photo of a {word}" for word in words] for words in NOUNS.values()])
    man, woman = siglip.logits(crops.mean(axis=1), nouns).T
    return man - woman


def visible_features(views: Vectors, weights: Vectors, in_colour: bool, siglip: Siglip) -> Features:
    """Of one person. `views` is (tracks, 2, width): each track's face, then its head and shoulders."""
    crops = unit(np.average(views, axis=0, weights=weights))

    def chances(wordings: list[list[str]], kept: int) -> Vectors:
        """Those of the mean view, or none where the single views disagree."""
        concepts = siglip.concepts(wordings)
        leads = siglip.logits(views[:, 1], concepts).argmax(axis=1)
        agreement = np.bincount(leads, weights, len(wordings)) / weights.sum()
        return (softmax(siglip.logits(crops[1], concepts)) * (agreement >= AGREEMENT))[:kept]

    male = expit(maleness(crops[None], siglip))[0]
    noun = "man" if male >= SURE else "woman" if 1 - male >= SURE else "person"
    if softmax(siglip.logits(crops.mean(axis=0), siglip.concepts(CHILD)))[1] >= SURE:
        noun = {"man": "boy", "woman": "girl", "person": "child"}[noun]
    marks = chances([[f"a person {mark}"] for mark in [*MARKS.values(), *NO_MARK]], len(MARKS))
    hair = chances(
        [*([f"a man with {c} hair", f"a woman with {c} hair", f"{c} hair"] for c in HAIR), *NO_HAIR], len(HAIR)
    )
    clothes = chances([[f"a person wearing {colour} clothes"] for colour in CLOTHES], len(CLOTHES))
    old = chances([[f"{age} {sex}" for sex in ("man", "woman")] for age in ("an old", "a middle-aged", "a young")], 1)
    long = chances([[f"a person with {length} hair"] for length in ("very long", "shoulder-length", "short", "no")], 1)
    old *= noun != "person"  # a face too unclear to be a man's or a woman's looks old too
    seen = zip(FEATURES, np.hstack([marks, hair, old, long, clothes]).tolist(), strict=True)
    return Features(noun, {feature: chance for feature, chance in seen if in_colour or not feature.needs_colour})


def noun_of(label: str) -> str:
    return next((word for word in label.split() if word in MALE_NOUNS | FEMALE_NOUNS | {"child"}), "person")


def unused_label(own: Features, others: Sequence[Features], taken: Collection[str]) -> str:
    """For someone who comes after the main cast, whose labels stay as they are."""
    label = _label(own, [other for other in others if other.noun == own.noun])
    counted = (_counted(label, earlier) for earlier in count(1))
    options = counted if f"the first {label}" in taken else chain([f"the {label}"], counted)
    return next(each for each in options if each not in taken)


def labels(people: Sequence[Features]) -> list[str]:
    """No two alike. Best is a feature that nobody else of the same noun has, then two features, then a number."""
    found = [_label(own, [x for x in people if x is not own and x.noun == own.noun]) for own in people]
    return [
        f"the {label}" if found.count(label) == 1 else _counted(label, found[:row].count(label))
        for row, label in enumerate(found)
    ]


def _counted(label: str, earlier: int) -> str:
    return f"the {ORDINALS[earlier]} {label}" if earlier < len(ORDINALS) else f"the {label} number {earlier + 1}"


def _label(own: Features, others: Sequence[Features]) -> str:
    options: list[tuple[Feature, ...]] = []
    for needed in (SURE, LIKELY) if others else (SURE,):
        seen = [feature for feature, chance in own.chances.items() if chance >= needed]
        options += [(feature,) for feature in seen]
        options += [(a, b) for a, b in combinations(seen, 2) if bool(a.before) != bool(b.before)]

    def sharers(option: tuple[Feature, ...]) -> int:
        return sum(all(other.chances.get(feature, 0) >= 0.5 for feature in option) for other in others)

    label = own.noun
    for feature in min(options, key=sharers, default=()):
        label = f"{feature.before} {label} {feature.after}".strip()
    return label
