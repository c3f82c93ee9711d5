"""Cutting a sentence into parts that can each be believed or dropped, with whole English left."""

from collections.abc import Sequence

from vidid.describe.sentences import Sentence, Word, ends_rest
from vidid.english import wordnet
from vidid.english.grammar import DETERMINERS, FUNCTION_WORDS, PREPOSITIONS, article_for, parts_of_speech

MIN_ADJECTIVE_CHANCE = 0.3
"""A less likely adjective is a guess, and the line reads as well without it."""
RELATIONAL_NOUNS = frozenset("front top side middle edge back end part piece pair set group number lot variety".split())
"""These say nothing until "of" follows."""
PARTICLES = frozenset({"up", "down", "around", "away", "ahead", "outside", "together"})
NEED_NO_OBJECT = frozenset("walk run sleep smile dance swim fly graze explode burn glow laugh jump kneel".split())

HUMAN_NOUNS = frozenset("man woman person boy girl child lady guy figure character individual kid baby".split())
CROWDS = frozenset("people men women children group crowd couple others figures characters individuals".split())


def is_person(noun: str) -> bool:
    """Whether the noun mostly means a human being, as "soldier" does and "guard" or "rabbit" need not."""
    lemma = next(iter(wordnet.singulars(noun)), noun)
    return noun in HUMAN_NOUNS | CROWDS or wordnet.share_of_uses(lemma, "person") > 0.7


def is_animal(noun: str) -> bool:
    return any(wordnet.share_of_uses(lemma, "animal") >= 0.5 for lemma in wordnet.singulars(noun))


def head(words: Sequence[Word]) -> Word:
    """The noun that a noun phrase is about: its last word before any "of"."""
    texts = [word.text for word in words]
    return words[texts.index("of", 1) - 1] if "of" in texts[1:] else words[-1]


def plain(words: Sequence[Word]) -> list[Word]:
    """Without doubtful adjectives, and with "a" or "an" to suit what is left."""
    kept = [
        word
        for word, following in zip(words, [*words[1:], None], strict=True)
        if word.chance >= MIN_ADJECTIVE_CHANCE
        or following is None
        or following.text in FUNCTION_WORDS
        or word.text in FUNCTION_WORDS
        or not ("ADJ" in parts_of_speech(word.text) or word.text.endswith(("ed", "ing", "ic")))
    ] if words else []  # fmt: skip
    return [
        Word(article_for(kept[k + 1].text), word.chance) if word.text in {"a", "an"} and kept[k + 1 :] else word
        for k, word in enumerate(kept)
    ]


def clauses(sentence: Sentence) -> list[list[Word]]:
    """The words after the verb, in parts after each of which the sentence may end."""
    parts: list[list[Word]] = [[]]
    for word in sentence.rest:
        if _opens_clause(parts[-1], word.text):
            parts.append([])
        parts[-1].append(word)
    last = parts[-1]
    ends_well = _can_end(last) or (0 < len(last) <= 2 and last[-1].text in PARTICLES)
    if not (sentence.complete and ends_well):
        parts.pop()
    return [plain(part) for part in parts]


def ends_first_clause(words: Sequence[Word], word: str) -> bool:
    return ends_rest(words, word) or _opens_clause(words, word)


def _opens_clause(before: Sequence[Word], word: str) -> bool:
    return word in PREPOSITIONS | {"for"} and word != "of" and _can_end(before)


def stands_alone(verb: str) -> bool:
    return verb in NEED_NO_OBJECT or verb.removesuffix("s") in NEED_NO_OBJECT or verb == "flies"


def _can_end(words: Sequence[Word]) -> bool:
    if not words or words[-1].text in FUNCTION_WORDS | RELATIONAL_NOUNS:
        return False
    if words[0].text == "to" and words[1].text not in DETERMINERS:  # "to control a robot" is a guess at a purpose
        return False
    return bool(wordnet.singulars(words[-1].text)) and "NOUN" in (parts_of_speech(words[-1].text) or {"NOUN"})
