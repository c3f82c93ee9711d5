"""Making the describer say one plain sentence: a subject, a verb and what follows.

Left alone it hedges, names films and talks of "the image". So it is asked a question that it answers
briefly, given its first words, held to a verb after the subject, and stopped where it strays.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from vidid.english.grammar import FUNCTION_WORDS, PREPOSITIONS, parts_of_speech, simple_present
from vidid.models.describer import Context, Describer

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
VERBS_TRIED = 3
MIN_VERB_CHANCE = 0.05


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


class Steering:
    def __init__(self, describer: Describer) -> None:
        self._describer = describer
        self._vocabulary = vocabulary = describer.vocabulary
        self._articles = [describer.tokens(opening)[0] for opening in (" A", " An")]
        self._yes, self._no = (describer.tokens(answer)[0] for answer in (" Yes", " No"))
        words = {token: text[1:] for token, text in enumerate(vocabulary) if re.fullmatch(r" [a-z]+", text)}
        self._banned = [token for token, word in words.items() if word in NEVER_SAID]
        self._dull = [token for token, word in words.items() if word in NOT_ACTIONS]
        actions = (t for t, word in words.items() if word.endswith("ing") and simple_present(word, False))
        self._actions = sorted(set(actions) - {*self._dull, *self._banned})
        self._stillness = [token for token, word in words.items() if word in STATES | PLACES]

    def about(self, seen: Context, subject: str, plural: bool = False) -> list[Sentence]:
        """What a subject of our choosing ("the woman") does."""
        be = "are" if plural else "is"
        question = f"What {be} {subject} doing? Answer in one short sentence."
        context = self._describer.ask(seen, question, f" {subject.capitalize()} {be}")
        return self._predicates(context, [Word(word, 1.0) for word in subject.split()], plural, self._actions)

    def freely(self, seen: Context) -> tuple[list[Word], list[Sentence]]:
        """A subject of the describer's choosing, if it finds one, and what that does."""
        context = self._describer.ask(seen, "What is happening? Answer in one short sentence.")
        article = max(self._articles, key=lambda token: context.log_probs[token])
        words, contexts, _ = self._words(
            self._describer.extend(context, [article]), MAX_SUBJECT_WORDS, _ends_subject, dodge=True
        )
        while words and words[-1].text in FUNCTION_WORDS:
            words.pop()
        if not words:
            return [], []
        subject = [Word("a", 1.0), *words]
        context = self._describer.extend(contexts[len(words) - 1], self._describer.tokens(" is"))
        return subject, self._predicates(context, subject, False, self._actions + self._stillness)

    def assent(self, seen: Context, statement: str) -> float:
        """The describer's log-odds that the statement is true of the picture."""
        log_probs = self._describer.ask(seen, f"Is it true that {statement}? Answer yes or no.").log_probs
        return float(log_probs[self._yes] - log_probs[self._no])

    def phrase(self, seen: Context, question: str, opening: str) -> list[Word]:
        """The noun phrase with which it goes on from `opening`."""
        context = self._describer.ask(seen, question, opening)
        return self._words(context, 4, lambda words, word: _ends_subject(words, word) or word in PREPOSITIONS)[0]

    def _predicates(self, context: Context, subject: list[Word], plural: bool, verbs: list[int]) -> list[Sentence]:
        chances = np.exp(context.log_probs)
        chances /= max(0.25, 1 - chances[self._dull].sum())
        sentences = []
        for token in sorted(verbs, key=lambda token: -chances[token])[:VERBS_TRIED]:
            if chances[token] < MIN_VERB_CHANCE:
                break
            word, chance = self._vocabulary[token].strip(), min(1.0, float(chances[token]))
            rest, _, complete = self._words(self._describer.extend(context, [token]), MAX_REST_WORDS, _ends_rest)
            if word in GAZES and [each.text for each in rest] == ["at", "the"]:  # stopped short of "camera"
                rest, complete = [Word("straight", 1.0), Word("ahead", 1.0)], True
            elif word in PLACES:
                word, rest = "is", [Word(word, 1.0), *rest]
            elif word in STATES:
                word = f"is {word}"
            sentences.append(Sentence(subject, Word(simple_present(word, plural) or word, chance), rest, complete))
        return sentences

    def _words(
        self, context: Context, most: int, ends: Callable[[Sequence[Word], str], bool], dodge: bool = False
    ) -> tuple[list[Word], list[Context], bool]:
        """Greedy decoding. Returns whole words, the context after each, and whether they end a phrase.

        With `dodge`, a banned first word gives way to the next best.
        """
        words: list[Word] = []
        contexts: list[Context] = []
        for _ in range(3 * most):
            chances = np.exp(context.log_probs)
            if dodge and not words:
                chances[self._banned] = 0
            token = int(chances.argmax())
            piece, chance = self._vocabulary[token], float(chances[token])
            starts_word = re.fullmatch(r" [a-z]+", piece)
            if starts_word and (ends(words, piece[1:]) or len(words) == most):
                return words, contexts, len(words) < most
            if starts_word:
                words.append(Word(piece[1:], chance))
            elif words and re.fullmatch(r"[a-z]+|-", piece):
                words[-1] = Word(words[-1].text + piece, words[-1].chance * chance)
                contexts.pop()
            else:  # punctuation, a name, a number or a quotation
                between_adjectives = bool(words) and "ADJ" in parts_of_speech(words[-1].text)
                return words, contexts, piece in {".", ""} or (piece == "," and not between_adjectives)
            if NEVER_SAID.intersection(words[-1].text.split("-")):
                return words[:-1], contexts, False
            context = self._describer.extend(context, [token])
            contexts.append(context)
        return words[:-1], contexts, False


def _ends_subject(words: Sequence[Word], word: str) -> bool:
    begins_predicate = word in {"is", "are", "has", "stands", "sits", "and"} | STATES | (CLAUSE_OPENERS - {"with"})
    after_noun = bool(words) and words[-1].text not in FUNCTION_WORDS
    return begins_predicate or (after_noun and word in PREPOSITIONS - {"of"}) or (after_noun and _is_action(word))


def _is_action(word: str) -> bool:
    return (
        word.endswith("ing") and word not in {"building", "ceiling", "painting"} and bool(simple_present(word, False))
    )


def _ends_rest(words: Sequence[Word], word: str) -> bool:
    if word == "with" and not words:
        return False
    return word in CLAUSE_OPENERS or word in NOT_ACTIONS or word in {"and", "or", "is", "are"}
