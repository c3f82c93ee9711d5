"""Deciding how much of a sentence to believe.

The describer is a better judge than writer: asked whether its own line is true, it often says no. That
answer, SigLIP's opinion and the describer's doubt about each word make up a line's confidence.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from vidid.describe.clauses import MIN_ADJECTIVE_CHANCE, clauses, is_person, plain, stands_alone
from vidid.describe.sentences import Sentence, Word, spoken
from vidid.english.grammar import FUNCTION_WORDS, PREPOSITIONS

MIN_CONFIDENCE = 0.5
"""Below this, silence."""
SURE_WORD, DOUBTFUL_WORD = 0.35, 0.12
"""The describer's probabilities. A first clause may have no doubtful word, and a second only sure ones."""
MAX_LOSS = 0.05
"""Confidence that a second clause may cost. A third is too often invented, and makes the line long."""
STILL_VERBS = frozenset("stand stands look looks stare stares is".split())
MOTION_VERBS = frozenset("walk run dance jump hop climb swim".split())
MOTION_CONFIDENCE = 0.7
"""One still frame is weak evidence of motion, so these need more."""
ACTION_BONUS = 0.2
"""Of two lines that can be believed, one that tells of an action is worth this much less confidence."""

UTMOST_ASSENT = 4.0
"""The describer goes above this once in a hundred times. It is not asked about a line that would need more."""
MIN_PRESENCE_ASSENT = 1.0
"""The describer leans to yes: its log-odds for an animal that is not there are about 0.3."""

WEIGHTS = {
    "assent": 0.82,
    "fit": 0.19,
    "verb": 0.68,
    "words": 0.91,
    "is_still": 2.24,
    "has_face": 1.27,
    "second_clause": -1.59,
}
BIAS = -0.38
"""A logistic regression, from benchmarks/describe_fit.py. `verb` and `words` are log-probabilities."""


@dataclass(frozen=True)
class _Cut:
    """A predicate as the describer said it, and with its blank."""

    said: str
    worded: str
    least_chance: float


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
    is_barred: Callable[[str], bool] = lambda predicate: False
    """Whether a predicate may not be said, however well it scores."""

    def best(self, sentences: Iterable[Sentence], other: str | None = None) -> Verdict | None:
        """`other` is the noun of the one other character in view, whom a clause may name."""
        cuts = [(sentence, cut) for sentence in sentences if (cut := _cuts(sentence, other))]
        cuts = [(each, cut) for each, cut in cuts if not self.is_barred(cut[0].worded)]
        believed, worth = None, 0.0
        for each, cut in cuts:
            bonus = ACTION_BONUS * _acts(each)
            needed = max(MOTION_CONFIDENCE if _moves(each) else MIN_CONFIDENCE, worth - bonus + 1e-6)
            if confidence := self._confidence(each, cut[0], False, needed):
                believed, worth = (confidence, each, cut), confidence + bonus
        if believed is None:
            return None
        confidence, sentence, cut = believed
        predicates = [cut[0].worded]
        if (
            cut[1:]
            and not self.is_barred(cut[1].worded)
            and (longer := self._confidence(sentence, cut[1], True, confidence - MAX_LOSS))
        ):
            predicates, confidence = [cut[1].worded, *predicates], longer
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

    def _confidence(self, sentence: Sentence, cut: _Cut, second_clause: bool, needed: float) -> float | None:
        """None if it is less than `needed`."""
        statement = f"{spoken(plain(sentence.subject))} {cut.said}"
        signs = {
            "assent": UTMOST_ASSENT,
            "fit": self.fit(statement),
            "verb": math.log(sentence.verb.chance),
            "words": math.log(cut.least_chance),
            "is_still": sentence.verb.text in STILL_VERBS,
            "has_face": sentence.subject[0].text == "the",
            "second_clause": second_clause,
        }
        if _probability(signs) < needed:
            return None
        confidence = _probability(signs | {"assent": self.assent(statement)})
        return confidence if confidence >= needed else None


def _probability(signs: dict[str, float]) -> float:
    return round(1 / (1 + math.exp(-BIAS - sum(WEIGHTS[name] * sign for name, sign in signs.items()))), 3)


def _moves(sentence: Sentence) -> bool:
    return sentence.verb.text.removesuffix("s") in MOTION_VERBS


def _acts(sentence: Sentence) -> bool:
    return sentence.verb.text not in STILL_VERBS and not _moves(sentence)


def _cuts(sentence: Sentence, other: str | None) -> list[_Cut]:
    """The predicate with one clause and with two."""
    cut = bare = _Cut(sentence.verb.text, sentence.verb.text, 1.0)
    cuts = []
    for clause, needed in zip(clauses(sentence), (DOUBTFUL_WORD, SURE_WORD), strict=False):
        blanked = _with_blank(clause, None if "{1}" in cut.worded else other)
        least = min((word.chance for word in clause if word.text not in FUNCTION_WORDS), default=1.0)
        if blanked is None or least < needed:
            break
        cut = _Cut(f"{cut.said} {spoken(clause)}", f"{cut.worded} {blanked}", min(least, cut.least_chance))
        cuts.append(cut)
    return cuts or ([bare] if stands_alone(bare.said) else [])


def _with_blank(clause: Sequence[Word], other: str | None) -> str | None:
    """None if the clause brings in someone who cannot be tied to a face."""
    if not any(is_person(word.text) or word.text in {"other", "another"} for word in clause):
        return spoken(clause)
    if other is None or clause[-1].text != other:
        return None
    return " ".join([*(word.text for word in clause if word.text in PREPOSITIONS | {"front"}), "{1}"])
