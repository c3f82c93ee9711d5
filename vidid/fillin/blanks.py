"""Lines with blanks."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from vidid.english.grammar import FEMALE_NOUNS, MALE_NOUNS
from vidid.intervals import Interval
from vidid.records import Span

MALE, FEMALE, UNKNOWN = 1, -1, 0
WORD_START = r"(?:\b|(?<=\\[nN]))"
"""A word also starts after a line break written \\n in JSON, or \\N in ASS."""
SOMEONE = rf"{WORD_START}(?:SOMEONE|Someone)\b|\[(?:\.\.\.|…)\]"
"""A lower-case "someone" is the describer's own word for a person who does not matter, and is left."""
PRONOUNS = {"he": MALE, "she": FEMALE}
NOUN_GENDERS = dict.fromkeys(MALE_NOUNS, MALE) | dict.fromkeys(FEMALE_NOUNS, FEMALE)
SHORTEST_SECONDS = 0.5
"""Of a line, in the picture. A script may give a line no end."""


@dataclass(frozen=True)
class Line:
    """Plain text, its blanks in order, and for each the gender that the text states."""

    text: str
    spans: tuple[Span, ...]
    genders: tuple[int, ...]
    start: float | None = None
    end: float | None = None

    @property
    def times(self) -> Interval:
        start = self.start or 0.0
        return start, max(self.end or 0.0, start + SHORTEST_SECONDS)

    @property
    def pieces(self) -> list[str]:
        """The text before, between and after the blanks."""
        edges = [0, *(edge for span in self.spans for edge in span), len(self.text)]
        return [self.text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True)]


def blank_pattern(pronouns: bool) -> re.Pattern[str]:
    return re.compile(SOMEONE + (rf"|{WORD_START}(?i:he|she)\b" if pronouns else ""))


def joined_pieces(lines: Sequence[Line]) -> list[str]:
    """The pieces of several lines read as one text."""
    pieces = [""]
    for line in lines:
        first, *rest = line.pieces
        pieces[-1] += f" {first}"
        pieces += rest
    return pieces
