"""Making SmolVLM2 say one plain sentence.

Left alone it hedges, names films and talks of "the image". So it is asked a question that it answers
briefly, given its first words, held to a verb after the subject, and stopped where it strays.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image

from vidid.describe.clauses import ends_first_clause
from vidid.describe.sentences import (
    MAX_REST_WORDS,
    MAX_SUBJECT_WORDS,
    NEVER_SAID,
    NOT_ACTIONS,
    PLACES,
    STATES,
    Sentence,
    Word,
    ends_rest,
    ends_subject,
    sentence,
)
from vidid.english.grammar import FUNCTION_WORDS, PREPOSITIONS, parts_of_speech, simple_present
from vidid.models.describer import Context, Describer
from vidid.settings import Preset
from vidid.vectors import Vectors

VERBS_TRIED = 3


@dataclass(frozen=True)
class _Tokens:
    """Those that the describer is steered towards and away from."""

    articles: list[int]
    yes: int
    no: int
    banned: list[int]
    dull: list[int]
    actions: list[int]
    stillness: list[int]


class Steering:
    def __init__(self, describer: Describer, preset: Preset) -> None:
        self.describer, self.preset = describer, preset

    @cached_property
    def tokens(self) -> _Tokens:
        a, an, yes, no = (self.describer.tokens(word)[0] for word in (" A", " An", " Yes", " No"))
        texts = enumerate(self.describer.vocabulary)
        words = {token: text[1:] for token, text in texts if re.fullmatch(r" [a-z]+", text)}
        banned, dull, stillness = (
            [token for token, word in words.items() if word in listed]
            for listed in (NEVER_SAID, NOT_ACTIONS, STATES | PLACES)
        )
        actions = (t for t, word in words.items() if word.endswith("ing") and simple_present(word, False))
        return _Tokens([a, an], yes, no, banned, dull, sorted(set(actions) - {*dull, *banned}), stillness)

    def look(self, picture: Image.Image) -> "SteeredView":
        return SteeredView(self, self.describer.features(picture))


class SteeredView:
    def __init__(self, steering: Steering, features: Vectors) -> None:
        self._steering, self._describer, self._features = steering, steering.describer, features

    @property
    def _tokens(self) -> _Tokens:
        return self._steering.tokens

    @cached_property
    def _seen(self) -> Context:
        return self._describer.see(self._features)

    def about(self, subject: str, plural: bool = False) -> list[Sentence]:
        be = "are" if plural else "is"
        question = f"What {be} {subject} doing? Answer in one short sentence."
        context = self._describer.ask(self._seen, question, f" {subject.capitalize()} {be}")
        return self._predicates(context, [Word(word, 1.0) for word in subject.split()], plural, self._tokens.actions)

    def freely(self) -> tuple[list[Word], Iterable[Sentence]]:
        context = self._describer.ask(self._seen, "What is happening? Answer in one short sentence.")
        article = max(self._tokens.articles, key=lambda token: context.log_probs[token])
        words, contexts, _ = self._words(
            self._describer.extend(context, [article]), MAX_SUBJECT_WORDS, ends_subject, dodge=True
        )
        while words and words[-1].text in FUNCTION_WORDS:
            words.pop()
        if not words:
            return [], []
        subject = [Word("a", 1.0), *words]

        def predicates() -> Iterator[Sentence]:  # only if the subject is believed
            context = self._describer.extend(contexts[len(words) - 1], self._describer.tokens(" is"))
            yield from self._predicates(context, subject, False, self._tokens.actions + self._tokens.stillness)

        return subject, predicates()

    def assent(self, statement: str) -> float:
        log_probs = self._describer.ask(self._seen, f"Is it true that {statement}? Answer yes or no.").log_probs
        return float(log_probs[self._tokens.yes] - log_probs[self._tokens.no])

    def clothes(self, noun: str) -> list[Word]:
        context = self._describer.ask(self._seen, f"What is the {noun} wearing?", f" The {noun} is wearing")
        return self._words(context, 4, lambda words, word: ends_subject(words, word) or word in PREPOSITIONS)[0]

    def _predicates(self, context: Context, subject: list[Word], plural: bool, verbs: list[int]) -> list[Sentence]:
        chances = np.exp(context.log_probs)
        chances /= max(0.25, 1 - chances[self._tokens.dull].sum())
        sentences, ends = [], ends_rest if self._steering.preset.second_clause else ends_first_clause
        for token in sorted(verbs, key=lambda token: -chances[token])[:VERBS_TRIED]:
            if chances[token] < self._steering.preset.verb_chance:
                break
            verb = Word(self._describer.vocabulary[token].strip(), min(1.0, float(chances[token])))
            rest, _, complete = self._words(self._describer.extend(context, [token]), MAX_REST_WORDS, ends)
            sentences.append(sentence(subject, verb, rest, complete, plural))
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
                chances[self._tokens.banned] = 0
            token = int(chances.argmax())
            piece, chance = self._describer.vocabulary[token], float(chances[token])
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
