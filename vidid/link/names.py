"""Finding the names of animals in text, with WordNet."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from vidid.english import wordnet
from vidid.records import Span

WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
LONGEST_NAME = 3
"""Words, as in "great white shark"."""
NOT_SPECIES = frozenset(
    """animal beast creature brute critter fauna male female young adult baby cub pup calf foal chick kid mate
    predator prey pet giant monster head stock game queen worker soldier blue copper mount stray survivor
    mammal vertebrate carnivore herbivore scavenger killer racer world man human humanity""".split()
)
"""Words that WordNet files under animals and that name no kind of one."""


@dataclass(frozen=True)
class Name:
    span: Span
    name: str
    share: float
    """How much of the word's general use means the animal: little for "seal", all for "zebra"."""


def animal_names(text: str) -> Iterator[Name]:
    """The longest name wins, so "polar bears" is not a bear."""
    words = list(WORD.finditer(text))
    index = 0
    while index < len(words):
        for last in range(min(index + LONGEST_NAME, len(words)) - 1, index - 1, -1):
            span = (words[index].start(), words[last].end())
            if name := _animal(" ".join(text[span[0] : span[1]].lower().split())):
                yield Name(span, name, wordnet.share_of_uses(name, "animal"))
                index = last
                break
        index += 1


def _animal(phrase: str) -> str | None:
    for noun in wordnet.singulars(phrase):
        animals = [synset for synset in wordnet.senses(noun) if wordnet.is_a(synset, "animal")]
        if animals and noun not in NOT_SPECIES and len(noun) > 2:
            return None if wordnet.is_a(animals[0], "hominid") else noun
    return None
