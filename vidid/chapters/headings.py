"""The chapters that a film marks itself, with title cards and the titles of its slides."""

import re
from collections.abc import Sequence

from vidid.english.content_words import plain_words
from vidid.records import Chapter, ScreenText

SHORTEST_SECONDS = 10.0
"""Video platforms refuse a shorter chapter."""
LONGEST_TITLE_WORDS = 16
"""A card with more is a paragraph."""
CONTINUED = re.compile(
    r"(?i)[\s,:–-]*(?:\((?:cont(?:inued|['’]?d)?\.?|\d+(?: ?(?:/|of) ?\d+)?)\)|\bcont(?:inued|['’]d|\.))$"
)
"""As in "Results (2 of 3)" and "Results, continued"."""


def marked_chapters(writing: Sequence[ScreenText], duration: float) -> list[Chapter]:
    """Each lasts until the next. A title that soon gives way is left out, unless it is a card that opens a section."""
    marks: list[ScreenText] = []
    for block in sorted(filter(_is_title, writing), key=lambda block: (block.start, block.box[1])):
        if marks and block.start - marks[-1].start < SHORTEST_SECONDS:
            if _outranks(marks[-1], block):
                continue
            marks.pop()
        if not marks or plain_words(_title(marks[-1])) != plain_words(_title(block)):
            marks.append(block)
    marks = [mark for mark in marks if duration - mark.start >= SHORTEST_SECONDS]
    ends = [*(mark.start for mark in marks[1:]), duration]
    return [Chapter(mark.start, end, _title(mark)) for mark, end in zip(marks, ends, strict=False)]


def _is_title(block: ScreenText) -> bool:
    is_short = 0 < len(block.text.split()) <= LONGEST_TITLE_WORDS
    return block.role in ("card", "heading") and block.kind not in ("credits", "logo") and is_short


def _outranks(earlier: ScreenText, later: ScreenText) -> bool:
    """Of two on screen together the larger print is the title, and a card is the title of the slides that follow it."""
    if later.start < earlier.end - (earlier.end - earlier.start) / 2:
        return _line_height(earlier) >= _line_height(later)
    return earlier.role == "card" and later.role == "heading"


def _line_height(block: ScreenText) -> float:
    return (block.box[3] - block.box[1]) / len(block.text.splitlines())


def _title(block: ScreenText) -> str:
    text = " ".join(block.text.split())
    return CONTINUED.sub("", text) or text
