"""Telling titles and signs, which are read out, from subtitles, logos, credits and incidental writing."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher

from msgspec.structs import replace

from vidid.english.grammar import is_word
from vidid.intervals import Interval, overlap, union
from vidid.records import ScreenText, Shot, Speech

TITLE_SECONDS, TITLE_WIDTH, TITLE_HEIGHT = 0.8, 0.1, 0.09
"""What is meant to be read stays this long, and is this wide or this high."""
TITLE_CONFIDENCE, UNKNOWN_WORD_CONFIDENCE = 0.93, 0.985
LOGO_SECONDS, LOGO_CUTS = 20.0, 3
"""Writing in a corner is a logo if it stays this long, outlasts this many cuts, or is there for most of the video."""
CREDIT_LINES, CREDIT_PAUSE_SECONDS = 6, 4.0
ROLL_PAUSE_SECONDS, CLOSING_PAUSE_SECONDS, CLOSING_SHARE = 15.0, 90.0, 0.75
ROLES = re.compile(
    r"\b(?:(?:directed|produced|written|edited|music|story|created|designed) by|director|producers?|screenplay|editor"
    r"|starring|cast|crew|cinematography|photography|costumes?|make-?up|animators?|composer|thanks)\b",
    re.IGNORECASE,
)


def classify_text(blocks: Sequence[ScreenText], speech: Sequence[Speech], shots: Sequence[Shot]) -> list[ScreenText]:
    """The blocks with their `kind`."""
    logos = _logos(blocks, shots)
    rolls = _credit_rolls([block for block in blocks if _key(block.text) not in logos])
    low = sum(map(_is_low_and_centred, blocks))
    sorted_blocks = []
    for block in blocks:
        span = (block.start, block.end)
        during = [each for each in speech if overlap(span, (each.start, each.end)) > 0]
        if _key(block.text) in logos:
            block = replace(block, kind="logo")
        elif any(overlap(span, roll) > 0 for roll in rolls):
            block = replace(block, kind="credits")
        elif _is_subtitle(block, during, low):
            block = replace(block, kind="subtitle")
        elif _is_title(block):
            block = replace(block, kind="title")
        sorted_blocks.append(block)
    return sorted_blocks


def credit_spans(texts: Sequence[ScreenText], duration: float) -> list[Interval]:
    """When credits roll. Closing ones go on while any writing does, since their small print cannot be read."""
    spans = union(((each.start, each.end) for each in texts if each.kind == "credits"), ROLL_PAUSE_SECONDS)
    for k, (start, end) in enumerate(spans):
        later = [(each.start, each.end) for each in texts if each.start >= start]
        if start >= CLOSING_SHARE * duration and end - start >= ROLL_PAUSE_SECONDS:
            return [*spans[:k], (start, union(later, CLOSING_PAUSE_SECONDS)[0][1])]
    return spans


def _key(text: str) -> str:
    return "".join(filter(str.isalpha, text.casefold()))


def _logos(blocks: Sequence[ScreenText], shots: Sequence[Shot]) -> set[str]:
    spans = defaultdict(list)
    for block in blocks:
        x0, y0, x1, y1 = block.box
        if (x1 < 0.4 or x0 > 0.6) and (y1 < 0.25 or y0 > 0.75) and _key(block.text):
            spans[_key(block.text)].append((block.start, block.end))
    cuts, logos = [shot.start for shot in shots], set()
    for key, own in spans.items():
        outlasted = sum(max(0, bisect_left(cuts, end) - bisect_right(cuts, start)) for start, end in own)
        if outlasted >= LOGO_CUTS or sum(b - a for a, b in union(own)) >= min(LOGO_SECONDS, 0.7 * shots[-1].end):
            logos.add(key)
    return logos


def _credit_rolls(blocks: Sequence[ScreenText]) -> list[tuple[float, float]]:
    """Stretches with many lines of names and roles."""
    lines = [
        (block.start, block.end, bool(ROLES.search(line)))
        for block in blocks
        for line in block.text.splitlines()
        if (ROLES.search(line) and line[-1] not in ".?!") or _is_name(line)
    ]
    rolls = []
    for start, end in union((line[:2] for line in lines), CREDIT_PAUSE_SECONDS):
        roles = [is_role for begins, _, is_role in lines if start <= begins <= end]
        if len(roles) >= (CREDIT_LINES if any(roles) else 2 * CREDIT_LINES):
            rolls.append((start, end))
    return rolls


def _is_name(line: str) -> bool:
    words = line.split()
    capitals = 2 <= len(words) <= 6 and all(word[0].isupper() for word in (words[0], words[-1]))
    return capitals and line[-1].isalpha() and not all(is_word(word.lower()) for word in words)


def _is_low_and_centred(block: ScreenText) -> bool:
    x0, y0, x1, y1 = block.box
    return (y0 + y1) / 2 > 0.72 and abs((x0 + x1) / 2 - 0.5) < 0.08


def _is_subtitle(block: ScreenText, during: Sequence[Speech], low_blocks: int) -> bool:
    """It says what a cue says, or is where subtitles go and is spoken over, punctuated, or one of many."""
    if any(SequenceMatcher(None, _key(block.text), _key(each.text)).ratio() > 0.7 for each in during if each.text):
        return block.box[1] > 0.6 or block.box[3] < 0.3
    spoken = sum(overlap((block.start, block.end), (each.start, each.end)) for each in during)
    as_speech = spoken > (block.end - block.start) / 2 or block.text[-1] in ".,?!…" or low_blocks >= 5
    return _is_low_and_centred(block) and as_speech


def _is_title(block: ScreenText) -> bool:
    x0, y0, x1, y1 = block.box
    words = re.findall(r"[^\W\d_]{2,}", block.text)
    known = all(is_word(word.lower()) for word in words)
    is_cut_off = min(x0, y0, 1 - x1, 1 - y1) < 0.005
    return (
        (bool(words) or bool(re.fullmatch(r"1\d{3}|20\d\d", block.text)))
        and block.end - block.start >= TITLE_SECONDS
        and (x1 - x0 >= TITLE_WIDTH or y1 - y0 >= TITLE_HEIGHT)
        and block.confidence >= (TITLE_CONFIDENCE if known else UNKNOWN_WORD_CONFIDENCE)
        and (known or not is_cut_off)
    )
