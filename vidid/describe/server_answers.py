"""A describer that can only be asked: its answers are cut to what a steered one would have been let say."""

import re
from collections.abc import Callable, Sequence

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
from vidid.english.grammar import ARTICLES, FUNCTION_WORDS, participle, parts_of_speech, simple_present

CHANCE = 0.5
"""For every word, since servers need not give probabilities."""
YES, NO = 2.5, -10.0
"""Log-odds for a plain answer. Nothing outweighs a no."""
RULES = "Say only what is plainly visible, and use no names."


class ServerView:
    def __init__(self, ask: Callable[[str], str]) -> None:
        self._ask = ask

    def about(self, subject: str, plural: bool = False) -> list[Sentence]:
        be = "are" if plural else "is"
        question = f"What {be} {subject} doing? {RULES} Answer in one short sentence"
        _, predicate = _parted(self._ask(f'{question} that begins "{subject.capitalize()} {be}".'))
        return _sentences([Word(word, 1.0) for word in subject.split()], predicate, plural)

    def freely(self) -> tuple[list[Word], list[Sentence]]:
        question = f'What is happening? {RULES} Answer in one short sentence that begins with "A" or "An".'
        phrase, predicate = _parted(self._ask(question))
        if not phrase or phrase[0] not in ARTICLES:
            return [], []
        words, _ = _taken([*phrase[1:], "."], MAX_SUBJECT_WORDS, ends_subject)
        if not words or words[-1].text in FUNCTION_WORDS or NEVER_SAID.intersection(phrase):
            return [], []
        subject = [Word("a", 1.0), *words]
        return subject, _sentences(subject, predicate, False)

    def assent(self, statement: str) -> float:
        return YES if _tokens(self._ask(f"Is it true that {statement}? Answer yes or no."))[:1] == ["yes"] else NO

    def clothes(self, noun: str) -> list[Word]:
        answer = self._ask(f"What colour are the {noun}'s clothes? Answer in one word.")
        return [Word(word, CHANCE) for word in _tokens(answer)]


def _tokens(answer: str) -> list[str]:
    tokens = re.findall(r"[\w'’-]+|\S", re.sub(r"<think>.*</think>|[*\"]", "", answer, flags=re.DOTALL))
    return [tokens[0].lower(), *tokens[1:]] if tokens else []


def _parted(answer: str) -> tuple[list[str], list[str]]:
    """The words before the verb, and from the verb on, with that as a participle."""
    tokens = _tokens(answer)
    if tokens and simple_present(tokens[0], False):
        return [], tokens
    for k, word in enumerate(tokens[1:], 1):
        if word in {"is", "are"}:
            return tokens[:k], tokens[k + 1 :]
        is_verb = tokens[k - 1] not in FUNCTION_WORDS and not {"is", "are"} & set(tokens[k:]) and participle(word)
        if is_verb and (word.endswith("s") or tokens[k - 1] in {"people", "they"}):
            return tokens[:k], [participle(word) or word, *tokens[k + 1 :]]
    return tokens, []


def _sentences(subject: list[Word], predicate: Sequence[str], plural: bool) -> list[Sentence]:
    verb = predicate[0] if predicate else ""
    is_still = not plural and verb in STATES | PLACES
    if verb in NOT_ACTIONS | NEVER_SAID or not (is_still or simple_present(verb, plural)):
        return []
    return [sentence(subject, Word(verb, CHANCE), *_taken(predicate[1:], MAX_REST_WORDS, ends_rest), plural)]


def _taken(tokens: Sequence[str], most: int, ends: Callable[[Sequence[Word], str], bool]) -> tuple[list[Word], bool]:
    """The words before any name, number or banned word, and whether they end a phrase."""
    words: list[Word] = []
    for token in tokens:
        if not re.fullmatch(r"[a-z]+(?:-[a-z]+)*", token):
            between_adjectives = bool(words) and "ADJ" in parts_of_speech(words[-1].text)
            return words, token in {".", "!", ";"} or (token == "," and not between_adjectives)
        if ends(words, token):
            return words, True
        if len(words) == most or NEVER_SAID.intersection(token.split("-")):
            return words, False
        words.append(Word(token, CHANCE))
    return words, False
