"""The one kind of sentence that a describer may give: a subject, a verb and what follows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from vidid.english.grammar import FUNCTION_WORDS, PREPOSITIONS, simple_present

NEVER_SAID = frozenset(
    """image images picture photo photograph scene scenes camera frame shot view viewer video film movie clip
    close closeup still screenshot background foreground backdrop center centre left right setting game series
    cartoon animated animation anime computer-generated rendering illustration depiction text words word logo
    possibly probably perhaps maybe likely seemingly apparently appears seems something someone what kind type
    various asian african caucasian indian hispanic latino skin skinned disabled blind
    happy sad angry surprised worried scared shocked concerned serious expression""".split()
)
"""Camera talk, hedges, and guesses at race, disability or feelings."""
NOT_ACTIONS = frozenset(
    """wearing being having doing going getting showing displaying depicting featuring appearing seeming trying
    attempting preparing thinking feeling enjoying experiencing posing happening taking making engaging
    interacting performing participating talking speaking saying singing discussing explaining telling
    presenting giving listening expressing""".split()
)
"""Verbs that say nothing, that guess at a mind, or that the listener would hear for themselves."""
STATES = frozenset({"perched", "seated", "covered", "filled", "lit"})
GAZES = frozenset({"looking", "staring", "gazing"})
PLACES = frozenset({"on", "in"})
CLAUSE_OPENERS = frozenset("while which that who as where when but so with surrounded he she they them it".split())

MAX_SUBJECT_WORDS, MAX_REST_WORDS = 6, 10


@dataclass(frozen=True)
class Word:
    text: str
    chance: float
    """The describer's probability for it: a good sign of whether it is true."""


@dataclass(frozen=True)
class Sentence:
    subject: list[Word]
    verb: Word
    """In the simple present."""
    rest: list[Word]
    complete: bool
    """Whether the describer meant to stop after `rest`."""


class View(Protocol):
    """A describer that has looked at one picture."""

    def about(self, subject: str, plural: bool = False) -> list[Sentence]:
        """What a subject of our choosing ("the woman") may be doing."""

    def freely(self) -> tuple[list[Word], Iterable[Sentence]]:
        """A subject of its own choosing, if it finds one, and what that may be doing."""

    def assent(self, statement: str) -> float:
        """Its log-odds that the statement is true."""

    def clothes(self, noun: str) -> list[Word]:
        """What the man, woman or person wears."""


def spoken(words: Sequence[Word]) -> str:
    return " ".join(word.text for word in words)


def sentence(subject: list[Word], verb: Word, rest: list[Word], complete: bool, plural: bool) -> Sentence:
    """From the words that follow "is": a participle, a state ("perched") or a place ("on")."""
    word = verb.text
    if word in GAZES and spoken(rest) == "at the":  # stopped short of "camera"
        rest, complete = [Word("straight", 1.0), Word("ahead", 1.0)], True
    elif word in PLACES:
        word, rest = "is", [Word(word, 1.0), *rest]
    elif word == "laying" and rest and rest[0].text in PREPOSITIONS:
        word = "lying"
    elif word in STATES:
        word = f"is {word}"
    return Sentence(subject, Word(simple_present(word, plural) or word, verb.chance), rest, complete)


def ends_subject(words: Sequence[Word], word: str) -> bool:
    begins_predicate = word in {"is", "are", "has", "stands", "sits", "and"} | STATES | (CLAUSE_OPENERS - {"with"})
    after_noun = bool(words) and words[-1].text not in FUNCTION_WORDS
    return begins_predicate or (after_noun and word in PREPOSITIONS - {"of"}) or (after_noun and _is_action(word))


def _is_action(word: str) -> bool:
    return (
        word.endswith("ing") and word not in {"building", "ceiling", "painting"} and bool(simple_present(word, False))
    )


def ends_rest(words: Sequence[Word], word: str) -> bool:
    if word == "with" and not words:
        return False
    return word in CLAUSE_OPENERS or word in NOT_ACTIONS or word in {"and", "or", "is", "are"}
