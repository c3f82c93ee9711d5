"""What can be seen of a person, judged by SigLIP, and a label that tells them from the others."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, combinations, count
from math import prod
from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from vidid.english.grammar import FEMALE_NOUNS, MALE_NOUNS, ORDINALS
from vidid.models.siglip import Siglip
from vidid.people.likeness import COLOURS
from vidid.vectors import Vectors

NOUNS = {
    "man": ["man", "male face", "guy", "gentleman", "young man", "old man", "actor"],
    "woman": ["woman", "female face", "lady", "young woman", "old woman", "actress", "girl"],
}
CHILD = [
    ["a photo of an adult", "a photo of a teenager"],
    ["a photo of a small child", "a photo of a toddler"],
]
SURE = 0.85
"""The chance that a noun needs."""
SAID, SUSPECTED = 2.6, 1.0
"""By how much SigLIP's log-odds for a feature must exceed a typical portrait's for an even chance that the person has
it; and for an even chance that it is no use in telling someone else from them."""
LIKELY = 0.55
"""No label is used that is less likely than this to be true."""
SECOND_FEATURE, CLOTHING, NO_FEATURE = 0.85, 0.9, 0.5
"""A label is worth this much less for being longer, for going by clothes, which change, and for being a bare noun."""
GREYS = {"black", "white"}
"""Colours that can be told in a grey film."""


class Feature(NamedTuple):
    """How SigLIP is asked for it, and the words that go before the noun or after it. A rival has neither."""

    phrase: str
    before: str = ""
    after: str = ""
    needs_colour: bool = False


def _worn(*things: str) -> list[Feature]:
    return [Feature(f"wearing {thing}", after=f"in {thing}") for thing in things]


def _rivals(*phrases: str) -> list[Feature]:
    return [Feature(phrase) for phrase in phrases]


BALD = Feature("with a bald head", "bald")
FACIAL_HAIR = [Feature("with a beard", "bearded"), Feature("with a moustache", after="with a moustache")]
OF_THE_HEAD = [
    [
        BALD,
        Feature("with long hair", "long-haired"),
        Feature("with curly hair", "curly-haired"),
        Feature("with dreadlocks", after="with dreadlocks"),
        Feature("with a ponytail", after="with a ponytail"),
        *_worn("a hat", "a cap", "a hood"),
        *_rivals("with short hair", "wearing a helmet", "wearing a headscarf"),
    ],
    [
        Feature("with black hair", "dark-haired"),
        Feature("with dark brown hair", "dark-haired"),
        Feature("with grey hair", "grey-haired"),
        Feature("with white hair", "grey-haired"),
        Feature("with blond hair", "blond", needs_colour=True),
        Feature("with red hair", "red-haired", needs_colour=True),
        *_rivals("with light brown hair", BALD.phrase, "wearing a hat"),
    ],
    [*FACIAL_HAIR, *_rivals("with stubble", "with a clean-shaven face")],
    [
        Feature("wearing glasses", after="with glasses"),
        Feature("wearing sunglasses", after="with glasses"),
        *_rivals("wearing an eyepatch", "with closed eyes"),
    ],
]
OF_THE_BODY = [
    [
        *_worn("a bow tie"),
        Feature("wearing a necktie", after="in a tie"),
        *_rivals("wearing a scarf", "with an open collar"),
    ],
    [
        *_worn("a suit", "a T-shirt", "a hoodie", "a robe", "an apron", "a checked shirt", "a floral shirt"),
        *_rivals("wearing a shirt", "wearing a jacket", "wearing a dress", "wearing a uniform", "wearing armour"),
    ],
    [
        Feature(f"wearing {colour} clothes", after=f"in {colour}", needs_colour=colour not in GREYS)
        for colour in COLOURS
    ],
]
"""Each list is of features that exclude each other. Age is not among them, as SigLIP cannot tell it."""


class Words(NamedTuple):
    before: str = ""
    after: str = ""


@dataclass(frozen=True)
class Features:
    noun: str
    chances: dict[Words, float]
    """That each is true."""
    suspicions: dict[Words, float]
    """That a viewer might take it to be."""


def maleness(crops: Vectors, siglip: Siglip) -> Vectors:
    """For each person, the log-odds that they look like a man and not a woman."""
    nouns = siglip.concepts([[f"a photo of a {word}" for word in words] for words in NOUNS.values()])
    man, woman = siglip.logits(crops.mean(axis=1), nouns).T
    return man - woman


def visible_features(crops: Vectors, typical: Vectors, in_colour: bool, siglip: Siglip) -> Features:
    """`crops` and `typical` are (2, width): the mean face and head and shoulders of one person, and of people at large.

    SigLIP favours some phrases for any portrait at all, so what counts is how much more it favours them for this one.
    """
    male = expit(maleness(crops[None], siglip))[0]
    noun = "man" if male >= SURE else "woman" if 1 - male >= SURE else "person"
    if softmax(siglip.logits(crops.mean(axis=0), siglip.concepts(CHILD)))[1] >= SURE:
        noun = {"man": "boy", "woman": "girl"}.get(noun, noun)
    groups = [*OF_THE_HEAD, *OF_THE_BODY]
    asked = siglip.concepts([[f"a {who} {feature.phrase}" for who in NOUNS] for feature in chain(*groups)])
    logits = siglip.logits(crops, asked) - siglip.logits(typical, asked)
    logits -= logits.mean(axis=1, keepdims=True)
    seen = Features(noun, {}, {})
    for group, own in zip(groups, np.split(logits, np.cumsum([len(group) for group in groups])[:-1], 1), strict=True):
        leads = own.mean(axis=0) if group in OF_THE_HEAD else own[1]
        for chances, even in ((seen.chances, SAID), (seen.suspicions, SUSPECTED)):
            for feature, chance in zip(group, softmax([*leads, even])[:-1].tolist(), strict=True):
                words = Words(feature.before, feature.after)
                if (
                    any(words)
                    and (in_colour or not feature.needs_colour)
                    and (noun == "man" or feature not in FACIAL_HAIR)
                ):
                    chances[words] = chances.get(words, 0) + chance
    return seen


def noun_of(label: str) -> str:
    return next((word for word in label.split() if word in MALE_NOUNS | FEMALE_NOUNS | {"child"}), "person")


def unused_label(own: Features, others: Sequence[Features], taken: Collection[str], is_lead: bool = False) -> str:
    """The label that is likeliest to be true of this person and of none of the others.

    When all that is likely has been taken, a lead is "the other man". A number is the last resort.
    """
    rivals = [other for other in others if own.noun in (other.noun, "person") or other.noun == "person"]
    options = sorted(_options(own), key=lambda option: -_worth(option, own, rivals))
    found = [_worded(option, own.noun) for option in options]
    plain = (f"the {label}" for label in found)
    other = (f"the other {label}" for label in found if is_lead)
    counted = (_counted(found[0], earlier) for earlier in count(1))
    return next(label for label in chain(plain, other, counted) if label not in taken)


def _options(own: Features) -> Iterator[tuple[Words, ...]]:
    likely = [words for words, chance in own.chances.items() if chance >= LIKELY]
    yield from ((words,) for words in likely)
    for first, second in combinations(likely, 2):
        if bool(first.before) != bool(second.before) and own.chances[first] * own.chances[second] >= LIKELY:
            yield first, second
    yield ()


def _worth(option: Sequence[Words], own: Features, rivals: Sequence[Features]) -> float:
    """The chance that it is true counts twice, since a false label is worse than a vague one."""
    is_true = prod(own.chances[words] for words in option)
    lasts = prod(CLOTHING for words in option if words.after.startswith("in "))
    sharers = sum(prod(rival.suspicions.get(words, 0) for words in option) for rival in rivals)
    return is_true**2 * lasts * (NO_FEATURE, 1, SECOND_FEATURE)[len(option)] / (1 + sharers)


def _worded(option: Sequence[Words], noun: str) -> str:
    return " ".join(filter(None, [*(words.before for words in option), noun, *(words.after for words in option)]))


def _counted(label: str, earlier: int) -> str:
    return f"the {ORDINALS[earlier]} {label}" if earlier < len(ORDINALS) else f"the {label} number {earlier + 1}"
