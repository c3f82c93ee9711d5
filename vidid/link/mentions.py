"""Finding the phrases that may refer to an animal, or to a thing of another kind."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from vidid.english import wordnet
from vidid.english.grammar import DETERMINERS, FUNCTION_WORDS, PREPOSITIONS, parts_of_speech
from vidid.link.dialogue import Dialogue
from vidid.link.species import Name, Naming

HE, SHE, IT, PLURAL = PRONOUN_FORMS = [
    frozenset(forms.split())
    for forms in ("he him his himself", "she her hers herself", "it its itself", "they them their theirs themselves")
]
PERSONAL, SINGULAR = HE | SHE, HE | SHE | IT
POSSESSIVES = frozenset("his her its their my your our 's".split())
OPENERS = (DETERMINERS | {"that", "those", "every", "one", "no", "both", "most", "any", "all"}) - POSSESSIVES
AUXILIARIES = frozenset("is are was were has have had will would can could must may might do does did be been".split())

GROUPS = frozenset("herd flock pack pod troop colony swarm shoal pair couple family brood litter mob clan two".split())
ROLES = frozenset(
    """target victim prey mother father parent brother sister sibling baby youngster young newborn adult male
    female bull mate rival partner neighbour neighbor intruder visitor newcomer stranger hunter predator giant
    survivor figure individual leader member""".split()
)
"""Nouns that narration uses for animals, whatever WordNet says that they mostly mean."""
HUMAN_CLASSES = ("professional", "scientist", "expert", "creator", "communicator", "entertainer", "owner")
HUMANS = frozenset("people man woman person human tourist local villager settler ranger child guy boy girl".split())

EMPTY_IT = re.compile(
    r"it (?:'s|is|was|will be|has been|had been|seems|gets|got|became)(?: (?:not|still|already|so|too|very|now))*"
    r" (?:\w+ing (?:[.,!?]|for|hot|cold|dark|late)|(?:\w+ ){1,2}(?:to|that|for|if|when|how) |time|worth|hot|cold|warm"
    r"|dark|late|early|noon|dawn|dusk|night|winter|spring|summer|autumn|a (?:\w+ )?(?:day|night|shame|pity))"
    r"|it (?:rains|snows|takes|took|pays|helps|seems (?:that|to be)|turns out|looks (?:like|as))"
)
"""The "it" of weather and time, and that of "it is hard to see"."""


@dataclass(frozen=True)
class Phrase:
    """Tokens `first` to `last`, the last being its head."""

    first: int
    last: int
    form: str
    """name, noun, pronoun, or human for a noun that only a person answers to"""
    plural: bool | None
    """None if it may be either, as "the herd" and "bison" may."""
    name: Name | None = None
    share: float = 1.0


def candidates(dialogue: Dialogue, namings: Sequence[Naming], kinds: Sequence[str], animacy: bool) -> list[Phrase]:
    """Names, third-person pronouns, and noun phrases that pass the filter, in order.

    The paper's animacy filter (section 5.1) passes any noun for a living being. Its hypernym filter (5.2) passes
    those that are of the kind wanted, which we look up in WordNet where it uses WebIsADb.
    """
    phrases = [_named(dialogue, naming) for naming in namings]
    taken = {index for naming in namings for index in range(naming.first, naming.last + 1)}
    for index, token in enumerate(dialogue.tokens):
        if index not in taken:
            if token.word in SINGULAR | PLURAL:
                phrases += _pronoun(dialogue, index)
            elif form := _noun_form(dialogue, index, kinds, animacy):
                phrases.append(Phrase(phrase_start(dialogue, index), index, form, _number(token.word)))
    return sorted(phrases, key=lambda phrase: phrase.last)


def _named(dialogue: Dialogue, naming: Naming) -> Phrase:
    first = phrase_start(dialogue, naming.first)
    plural = True if naming.plural else False if dialogue.word(first) in {"a", "an", "this", "one"} else None
    if plural is None and dialogue.word(naming.last + 1) in {"is", "has", "was"}:
        plural = False
    return Phrase(first, naming.last, "name", plural, naming.name, naming.share)


def _pronoun(dialogue: Dialogue, index: int) -> Iterator[Phrase]:
    word = dialogue.word(index)
    if not (word == "it" and EMPTY_IT.match(" ".join(map(dialogue.word, range(index, index + 9))))):
        yield Phrase(index, index, "pronoun", word in PLURAL)


def _number(word: str) -> bool | None:
    return None if word in GROUPS | {"young", "prey"} else wordnet.singulars(word)[:1] != [word] or word == "people"


def _noun_form(dialogue: Dialogue, index: int, kinds: Sequence[str], animacy: bool) -> str | None:
    word, following = dialogue.word(index), dialogue.word(index + 1)
    noun = next(iter(wordnet.singulars(word)), None) or _agent(word)
    if noun is None or (word in FUNCTION_WORDS | AUXILIARIES and word != "two") or len(word) < 3:
        return None
    first = phrase_start(dialogue, index)
    determined = dialogue.word(first) in OPENERS or dialogue.word(first - 1) in POSSESSIVES
    bare_plural = noun != word and (first == dialogue.sentence_start(index) or dialogue.word(first - 1) in PREPOSITIONS)
    if not ((determined and (first < index or word != "two")) or bare_plural or word == "people") or _only_noun(
        following
    ):
        return None
    if noun in GROUPS and not determined:  # "they hunt in packs"
        return None
    classes = HUMAN_CLASSES if determined else ("person",)  # "this veteran" may be a moose, and "farmers" never are
    ours = dialogue.word(first - 1) in {"my", "your", "our"}
    if noun in HUMANS or (noun not in ROLES and sum(wordnet.share_of_uses(noun, c) for c in classes) > 0.5) or ours:
        return "human" if noun in HUMANS | ROLES or wordnet.share_of_uses(noun, "person") > 0.5 else None
    if any(wordnet.share_of_uses(noun, kind) >= 0.2 for kind in kinds):
        return "noun"
    alive = noun in GROUPS | ROLES or wordnet.share_of_uses(noun, "person") >= 0.3 or not wordnet.senses(noun)
    return "noun" if animacy and "animal" in kinds and alive else None


def _agent(word: str) -> str | None:
    """ "ambushers", which no dictionary has."""
    noun = word.removesuffix("s")
    return noun if noun.endswith("er") and "VERB" in parts_of_speech(noun[:-2]) | parts_of_speech(noun[:-1]) else None


def _only_noun(word: str) -> bool:
    """Whether this word, coming next, makes the one before a modifier ("the mother tongue")."""
    return word not in FUNCTION_WORDS | AUXILIARIES | OPENERS and parts_of_speech(word) == {"NOUN"}


def phrase_start(dialogue: Dialogue, head: int) -> int:
    """Back over adjectives to a determiner. A possessive is a mention of its own, so it stays outside."""
    first, floor = head, dialogue.sentence_start(head)
    while first > floor and head - first < 3 and _is_modifier(dialogue.word(first - 1)):
        first -= 1
    if first > floor and dialogue.word(first - 1) in OPENERS:
        return first - 1
    return first if dialogue.word(first - 1) in POSSESSIVES else head


def _is_modifier(word: str) -> bool:
    plain = word not in FUNCTION_WORDS | OPENERS | AUXILIARIES | POSSESSIVES
    return plain and ("ADJ" in parts_of_speech(word) or word.endswith("ed") or "-" in word[1:-1])
