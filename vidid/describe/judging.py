"""Deciding how much of a sentence to believe.

The describer is a better judge than writer: asked whether its own line is true, it often says no. That
answer, SigLIP's opinion and the describer's doubt about the subject make up a line's confidence.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from vidid.describe.clauses import MIN_ADJECTIVE_CHANCE, clauses, is_person, plain, stands_alone
from vidid.describe.steering import Sentence, Word
from vidid.english.grammar import FUNCTION_WORDS, PREPOSITIONS

MIN_CONFIDENCE = 0.45
"""Below this, silence."""
SURE_WORD, DOUBTFUL_WORD = 0.35, 0.12
"""The describer's probabilities. A first clause may have no doubtful word, and a second only sure ones."""
MAX_LOSS = 0.05
"""Confidence that a second clause may cost. A third is too often invented, and makes the line long."""

MIN_PRESENCE_ASSENT = 1.2
"""The describer leans to yes: its log-odds for an animal that is not there are about 0.5."""

ASSENT_WEIGHT, FIT_WEIGHT, SUBJECT_WEIGHT, BIAS = 1.5, 0.08, 0.7, -3.05
"""A logistic regression on 100 model-labelled candidate lines."""


@dataclass(frozen=True)
class Verdict:
    subject: list[Word]
    predicates: list[str]
    """Long to short, with {1} where the other person is named. None at all if the subject is merely there."""
    confidence: float


@dataclass(frozen=True)
class Judge:
    """Of one picture."""

    assent: Callable[[str], float]
    """The describer's log-odds that a statement is true."""
    fit: Callable[[str], float]
    """SigLIP's log-odds that it is the picture's caption."""

    def best(self, sentences: Sequence[Sentence], other: str | None = None) -> Verdict | None:
        """`other` is the noun of the one other character in view, whom a clause may name."""
        cuts = [(sentence, cut) for sentence in sentences if (cut := _cuts(sentence, other))]
        scored = [(self._confidence(each.subject, cut[0][0]), each, cut) for each, cut in cuts]
        if not scored:
            return None
        confidence, sentence, cut = max(scored, key=lambda entry: entry[0])
        if confidence < MIN_CONFIDENCE:
            return None
        predicates = [cut[0][1]]
        if cut[1:] and (longer := self._confidence(sentence.subject, cut[1][0])) >= confidence - MAX_LOSS:
            predicates, confidence = [cut[1][1], *predicates], longer
        if stands_alone(sentence.verb.text) and sentence.verb.text not in predicates:
            predicates.append(sentence.verb.text)
        return Verdict(plain(sentence.subject), predicates, confidence)

    def presence(self, subject: Sequence[Word]) -> Verdict | None:
        """When nothing that the subject does can be believed, that it is there may be."""
        words = plain(subject)
        assent = self.assent(f"there is {spoken(words)}")
        if assent < MIN_PRESENCE_ASSENT or min(word.chance for word in words) < MIN_ADJECTIVE_CHANCE:
            return None
        return Verdict(words, [], round(1 / (1 + math.exp(1 - assent)), 3))

    def _confidence(self, subject: Sequence[Word], predicate: str) -> float:
        words = plain(subject)
        statement = f"{spoken(words)} {predicate}"
        doubt = math.log(min(word.chance for word in words))
        log_odds = ASSENT_WEIGHT * self.assent(statement) + FIT_WEIGHT * self.fit(statement)
        return round(1 / (1 + math.exp(-(log_odds + SUBJECT_WEIGHT * doubt + BIAS))), 3)


def spoken(words: Sequence[Word]) -> str:
    return " ".join(word.text for word in words)


def _cuts(sentence: Sentence, other: str | None) -> list[tuple[str, str]]:
    """The predicate with one clause and with two: each as the describer said it, and with its blank."""
    said = worded = sentence.verb.text
    cuts = []
    for clause, needed in zip(clauses(sentence), (DOUBTFUL_WORD, SURE_WORD), strict=False):
        blanked = _with_blank(clause, None if "{1}" in worded else other)
        if blanked is None or any(word.chance < needed for word in clause if word.text not in FUNCTION_WORDS):
            break
        said, worded = f"{said} {spoken(clause)}", f"{worded} {blanked}"
        cuts.append((said, worded))
    return cuts or ([(said, worded)] if stands_alone(said) else [])


def _with_blank(clause: Sequence[Word], other: str | None) -> str | None:
    """None if the clause brings in someone who cannot be tied to a face."""
    if not any(is_person(word.text) or word.text in {"other", "another"} for word in clause):
        return spoken(clause)
    if other is None or clause[-1].text != other:
        return None
    return " ".join([*(word.text for word in clause if word.text in PREPOSITIONS | {"front"}), "{1}"])
