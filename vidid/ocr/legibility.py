"""Whether a reading can be believed. The reader knows Latin and Chinese letters, and takes others for those."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from vidid.ocr.layout import size, width
from vidid.ocr.letters import words
from vidid.records import ScreenText, Speech

CONFIDENCE, UNKNOWN_WORD_CONFIDENCE = 0.93, 0.985
LOOKALIKE = re.compile(r"[ABCEHIKMNOPTXYZ3]{4,}|[ABCEHKMOPTX]?[aceopxykm]{4,}")
"""A word in Cyrillic or Greek, read as the Latin letters that look the same."""
STRAY_CAPITALS = re.compile(r"[a-z][A-Z]+[a-z]+[A-Z]|[^\W\d_]\d[^\W\d_]{2}|[^\W\d_]{2}\d[^\W\d_]")
UNREAD_SECONDS, UNREAD_SIZES, UNREAD_SHAPE = 2.0, (0.045, 0.2), 2.0
"""What gives no reading is still taken for writing if it stays this long, is of a line's height, and is this many
times as wide."""
EAST_ASIAN = {"CJK", "HIRAGANA", "KATAKANA"}


def alphabets(text: str) -> Counter[str]:
    names = (unicodedata.name(char, "?").split()[0].split("-")[0] for char in text if char.isalpha())
    return Counter("CJK" if name in EAST_ASIAN else name for name in names)


@dataclass(frozen=True)
class Lexicon:
    """What this film's writing can be expected to say."""

    is_word: Callable[[str], bool]
    spoken_words: frozenset[str]
    alphabet: str
    """That of the dialogue."""

    @classmethod
    def of(cls, speech: Sequence[Speech], is_word: Callable[[str], bool]) -> "Lexicon":
        spoken = " ".join(line.text or "" for line in speech)
        commonest = alphabets(spoken).most_common(1)
        return cls(is_word, frozenset(words(spoken)), commonest[0][0] if commonest else "LATIN")

    def knows(self, word: str) -> bool:
        return all(part in self.spoken_words or self.is_word(part) for part in words(word))

    def unknown_words(self, text: str) -> list[str]:
        return [word for word in re.findall(r"\w*[^\W\d_]{2}\w*", text) if not self.knows(word)]

    def is_foreign(self, writing: ScreenText) -> bool:
        """Whether it is in an alphabet that the reader lacks, or that the film's listeners do not use."""
        if not writing.text:
            is_line = UNREAD_SIZES[0] <= size(writing) <= UNREAD_SIZES[1] and width(writing) > UNREAD_SHAPE * size(
                writing
            )
            return is_line and writing.end - writing.start >= UNREAD_SECONDS
        counts = alphabets(writing.text)
        if counts.total() - counts["LATIN"] - counts[self.alphabet] * (self.alphabet == "CJK") > counts.total() / 3:
            return counts.total() > 1
        unknown = self.unknown_words(writing.text)
        if self.alphabet not in ("LATIN", "CJK"):
            return bool(unknown)
        every_word = re.findall(r"\w{2,}", writing.text)
        return bool(unknown) and all(LOOKALIKE.fullmatch(word) for word in every_word)

    def is_legible(self, writing: ScreenText) -> bool:
        unknown = self.unknown_words(writing.text)
        if not unknown:
            return writing.confidence >= CONFIDENCE
        left, top, right, bottom = writing.box
        is_cut_off = min(left, top, 1 - right, 1 - bottom) < 0.005
        is_garbled = any(STRAY_CAPITALS.search(word) for word in unknown)
        return writing.confidence >= UNKNOWN_WORD_CONFIDENCE and not is_cut_off and not is_garbled
