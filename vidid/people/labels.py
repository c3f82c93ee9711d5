"""What can be seen of a person, judged by SigLIP, and a label that tells them from the others."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import expit, softmax

from vidid.english.grammar import ORDINALS
from vidid.models.siglip import Siglip
from vidid.vectors import Vectors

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

NO_MARK = ["wearing a helmet", "wearing a headscarf", "with long hair", "with short hair"]
"""SigLIP picks these when there is nothing to pick, so they are rivals only."""
HAIR = ["dark", "blond", "red", "grey"]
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


def maleness(crops: Vectors, siglip: Siglip) -> Vectors:
    """For each person, the log-odds that they look like a man and not a woman."""
    nouns = siglip.concepts([[f"a photo of a {word}" for word in words] for words in NOUNS.values()])
    man, woman = siglip.logits(crops.mean(axis=1), nouns).T
    return man - woman


def visible_features(crops: Vectors, in_colour: Sequence[bool], siglip: Siglip) -> list[Features]:
    """`crops` is (people, 2, width): each one's face, then their head and shoulders."""

    def chances(wordings: list[list[str]], seen: Vectors = crops[:, 1]) -> Vectors:
        return softmax(siglip.logits(seen, siglip.concepts(wordings)), axis=1)

    male = expit(maleness(crops, siglip))
    child = chances(CHILD, crops.mean(axis=1))[:, 1]
    marks = chances([[f"a person {mark}"] for mark in [*MARKS.values(), *NO_MARK]])[:, : len(MARKS)]
    hair = chances([[f"a man with {c} hair", f"a woman with {c} hair", f"{c} hair"] for c in HAIR])
    clothes = chances([[f"a person wearing {colour} clothes"] for colour in CLOTHES])
    found = []
    for row, features in enumerate(np.hstack([marks, hair, clothes]).tolist()):
        noun = "man" if male[row] >= SURE else "woman" if 1 - male[row] >= SURE else "person"
        if child[row] >= SURE:
            noun = {"man": "boy", "woman": "girl", "person": "child"}[noun]
        seen = zip(FEATURES, features, strict=True)
        found.append(Features(noun, {f: p for f, p in seen if in_colour[row] or not f.needs_colour}))
    return found


def labels(people: Sequence[Features]) -> list[str]:
    """No two alike. Best is a feature that nobody else of the same noun has, then two features, then a number."""
    used: Counter[str] = Counter()
    numbered = []
    for own in people:
        others = [other for other in people if other is not own and other.noun == own.noun]
        label = _label(own, others)
        earlier = used[label]
        used.update({label, own.noun})
        if others and label == own.noun and not earlier:
            label = f"first {label}"
        elif earlier:
            label = f"{ORDINALS[earlier]} {label}" if earlier < len(ORDINALS) else f"{label} number {earlier + 1}"
        numbered.append(f"the {label}")
    return numbered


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
