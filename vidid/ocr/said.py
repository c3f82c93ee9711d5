"""Whether the speech tells what is written, in the same words or in others."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from num2words import num2words
from rapidfuzz import fuzz
from rapidfuzz.distance import Prefix

from vidid.english.grammar import FUNCTION_WORDS, OTHER_SMALL_WORDS
from vidid.intervals import Interval, intersection, total
from vidid.ocr.blocks import without_bullet
from vidid.ocr.captions import HONORIFICS, name_and_role
from vidid.ocr.letters import words
from vidid.records import ScreenText, Speech
from vidid.vectors import Vectors

NEARBY_SECONDS = 8.0
"""Speech counts while the writing is shown, and this long before and after."""
VOICED_SHARE = 0.25
"""Subtitles may quote a card that nobody reads out. A cue is speech only if a voice is heard for this share of it."""
SAID_SHARE = 0.75
"""Writing is said if a passage of the speech has this share of its words."""
SAME_MEANING = 0.7
"""Or if a passage shares a word and has this cosine. Measured paraphrases were above it, and other passages below."""
PASSAGE_WORDS = 14
"""A passage is this much longer than the writing, which a speaker pads out."""
STEM_LETTERS, SAME_SPELLING = 4, 84
SMALL_WORDS = FUNCTION_WORDS | OTHER_SMALL_WORDS | HONORIFICS | set("s is are was be do does has have can".split())
SMALL_WORDS -= {"no", "not", "without"}
ADDRESS_MARKS = {"http", "https", "www", "dot", "slash", "at", "dash"}


def heard_speech(speech: Sequence[Speech], voiced: Sequence[Interval]) -> list[Speech]:
    """With no sound to go by, every cue is believed."""

    def is_heard(line: Speech) -> bool:
        return total(intersection([(line.start, line.end)], voiced)) >= VOICED_SHARE * (line.end - line.start)

    return [line for line in speech if line.text and (not voiced or is_heard(line))]


def is_said(writing: ScreenText, speech: Sequence[Speech], embed: Callable[[Sequence[str]], Vectors]) -> bool:
    """`speech` is what `heard_speech` gives. Numbers, names and addresses must be said as they are."""
    earliest, latest = writing.start - NEARBY_SECONDS, writing.end + NEARBY_SECONDS
    spoken = words(" ".join(line.text or "" for line in speech if line.start < latest and line.end > earliest))
    text = without_bullet(writing.text)
    written = [word for word in words(text) if word not in SMALL_WORDS] or words(text)
    if not (spoken and written):
        return False
    if _is_quoted(written if writing.role == "address" else words(text), spoken):
        return True
    if writing.role == "address":
        return False
    exact = {word for word in written if re.search(r"\d", word)}
    if writing.role == "name":
        exact |= set(words(name_and_role(text)[0])[-1:])
    candidates: list[str] = []
    for passage in _passages(spoken, len(words(text)) + PASSAGE_WORDS):
        found = {word for word in written if _is_in(word, passage)}
        if not (found and exact <= found):
            continue
        if len(found) >= SAID_SHARE * len(set(written)):
            return True
        if writing.role != "name":
            candidates += map(" ".join, _passages(passage, len(words(text)) + PASSAGE_WORDS // 3))
    if not candidates:
        return False
    vectors = embed([text, *dict.fromkeys(candidates)])
    return bool((vectors[1:] @ vectors[0]).max() >= SAME_MEANING)


def _is_quoted(written: Sequence[str], spoken: Sequence[str]) -> bool:
    """Letter for letter, wherever the spaces fall: in an address, or in a language that writes none."""
    wanted, heard = ("".join(word for word in own if word not in ADDRESS_MARKS) for own in (written, spoken))
    return wanted in heard and (len(wanted) >= 2 * STEM_LETTERS or not wanted.isascii())


def _passages(spoken: Sequence[str], length: int) -> Iterator[Sequence[str]]:
    step = max(1, length // 4)
    return (spoken[start : start + length] for start in range(0, max(1, len(spoken) - length + step), step))


def _is_in(word: str, passage: Sequence[str]) -> bool:
    if word.isdecimal():
        return word in passage or any(f" {spelt} " in f" {' '.join(passage)} " for spelt in _spellings(word))
    return any(_is_same_word(word, heard) for heard in passage)


def _is_same_word(written: str, heard: str) -> bool:
    """But for an ending, or for a transcriber's spelling."""
    stem = Prefix.similarity(written, heard)
    shorter, longer = sorted((len(written), len(heard)))
    is_inflected = stem >= max(STEM_LETTERS, shorter - 2, longer - 4) or written in (heard, f"{heard}s", heard[:-1])
    return is_inflected or (stem > 0 and fuzz.ratio(written, heard) >= SAME_SPELLING)


def _spellings(digits: str) -> Iterator[str]:
    for form in ("cardinal", "ordinal", "year"):
        with suppress(OverflowError, ValueError):
            yield " ".join(words(num2words(int(digits), to=form)))
