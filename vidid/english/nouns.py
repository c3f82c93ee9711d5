"""What kind of thing any noun is, by WordNet."""

from functools import cache

from vidid.english import wordnet
from vidid.english.common_nouns import COMMON
from vidid.english.grammar import plural_of

SENSES = 2
"""A noun's commonest senses, which are those that count. In a rarer one, half of all nouns are a person."""
CLASSES = {
    "animal": ("animal", "monster"),
    "person": ("person",),
    "clothing": ("clothing",),
    "body": ("body part", "body covering"),
    "place": (
        *("location", "geological formation", "body of water", "forest"),
        *("road", "room", "building", "housing", "place of business"),
    ),
    "thing": ("artifact", "solid food", "plant life", "natural object"),
}


@cache
def singular(noun: str) -> str:
    return "person" if noun == "people" else next(iter(wordnet.singulars(noun)), noun)


def plural(noun: str) -> str:
    return "people" if singular(noun) == "person" else plural_of(singular(noun))


def senses(noun: str) -> list[int]:
    return wordnet.senses(singular(noun))[:SENSES]


def is_a(noun: str, wider: str) -> bool:
    """Whether it is the wider noun, or a synonym, or a kind of it. A dragon is no person, though in one sense it is."""
    if kind_of(noun) != kind_of(wider):
        return False
    classes = {parent for sense in senses(noun) for parent in wordnet.ancestors(sense)}
    return singular(noun) == singular(wider) or not classes.isdisjoint(senses(wider)[:1])


@cache
def kind_of(noun: str) -> str | None:
    """A key of CLASSES; "matter" for anything else that can be seen, such as snow; None for what is abstract."""
    if singular(noun) in COMMON["animal"] or wordnet.share_of_uses(singular(noun), "animal") >= 0.5:
        return "animal"  # to WordNet, a seal is first of all wax, and an alligator leather
    for sense in senses(noun):
        for kind, classes in CLASSES.items():
            if any(wordnet.is_a(sense, name) for name in classes):
                return kind
        if wordnet.is_a(sense, "physical entity"):
            return "matter"
    return None


def entity_kind(noun: str) -> str | None:
    """Its kind in the entity index, if it has one. There a mountain is a thing, as one of the common names."""
    kind = "thing" if singular(noun) in COMMON["thing"] else kind_of(noun)
    return kind if kind in ("animal", "place", "thing") else None
