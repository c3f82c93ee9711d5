"""What the words of a query ask for."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from vidid.english.grammar import FUNCTION_WORDS
from vidid.search.words import KOREAN_WORD, is_mostly_latin, place_of, stems_of, words_of

SMALL_WORDS = FUNCTION_WORDS | {"is", "are", "s"}
QUOTED = re.compile(r'["“”]([^"“”]+)["“”]')
REMARK = re.compile(
    r"(?i)\b(?:i|me|my|you|your|we|us|our|not|never|must|should|will|have|has|please|(?:s?he|it|they) (?:is|are|was))\b"
    r"|n['’]t\b|\?"
)
REPORTED = re.compile(
    r"(?i)(?:\w+ ){0,3}?(?:(?:talk|speak|ask|complain)(?:s|ing)? about|(?:says|mentions|explains|asks)(?: that)?) (.+)"
)


@dataclass(frozen=True)
class Term:
    """Words that must stand together."""

    words: list[str]
    stems: list[str]
    is_quoted: bool

    def place_in(self, words: Sequence[str], stems: Sequence[str]) -> int | None:
        return place_of(self.words, words) if self.is_quoted else place_of(self.stems, stems)


class Wording:
    def __init__(self, text: str, is_reported: bool = False) -> None:
        self.text = text
        self.words = _term(text).words
        self.is_remark = is_reported or bool(REMARK.search(text))
        """Whether it is likelier heard than seen."""
        phrases = [_term(phrase, is_quoted=True) for phrase in QUOTED.findall(text)]
        phrases = [term for term in phrases if term.words]
        loose = [_term(re.sub(r"['’]s$", "", word)) for word in QUOTED.sub(" ", text).split()]
        loose = [term for term in loose if term.words]
        telling = [term for term in loose if not SMALL_WORDS.issuperset(term.words)]
        self.terms = [*phrases, *telling] or loose
        """Small words count only if there are no others, or in a phrase in quotes."""
        self.may_be_guessed = bool(telling) and not phrases and is_mostly_latin(text)
        """Whether the networks are asked too."""
        self.signs = {"query length": math.log(len(self.terms) or 1), "remark": float(self.is_remark)}
        """Those that bear on every guess."""

    def topic(self) -> "Wording | None":
        """ "bad dreams", of "someone talks about bad dreams"."""
        reported = REPORTED.fullmatch(self.text)
        return Wording(reported[1], is_reported=True) if reported else None


def _term(text: str, is_quoted: bool = False) -> Term:
    words = words_of(text)
    if words[:1] == [KOREAN_WORD]:
        del words[0]
    return Term(words, stems_of(words), is_quoted)
