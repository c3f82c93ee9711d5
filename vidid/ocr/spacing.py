"""Putting back the spaces between words. In widely spaced or small capitals, the reader sees none."""

import re
from collections.abc import Callable

from vidid.english.grammar import ARTICLES, is_word

RUN = re.compile(r"\b[A-Z]{8,40}\b")
MEAN_LETTERS = 4
"""A name falls apart into shorter pieces than a phrase does."""
NAME_LETTERS = 14
"""A run of two words, such as WINTERBOTTOM, may be a name unless it is longer than this."""


def respaced(text: str, knows: Callable[[str], bool]) -> str:
    """`knows` says whether something is a word or a well-known name."""

    def parted(found: re.Match[str]) -> str:
        run = found[0].lower()
        fewest: dict[int, list[str]] = {0: []}
        for end in range(1, 0 if is_word(run) else len(run) + 1):
            pieces = ((start, run[start:end]) for start in list(fewest))
            ways = [
                [*fewest[start], x] for start, x in pieces if (knows(x) if len(x) > 2 else x in {"a", "of", "by", "in"})
            ]
            fewest |= {end: min(ways, key=len)} if ways else {}
        words = fewest.get(len(run), [run])
        may_be_name = len(words) <= 2 and words[0] not in ARTICLES and len(run) <= NAME_LETTERS
        is_phrase = len(run) >= MEAN_LETTERS * len(words) and not may_be_name
        return " ".join(words).upper() if is_phrase else found[0]

    return RUN.sub(parted, text)
