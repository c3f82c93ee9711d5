"""Telling subtitles, logos and credits, which are not read out, from the rest of the writing."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from statistics import median

from msgspec.structs import replace
from rapidfuzz import fuzz

from vidid.english.grammar import is_word
from vidid.intervals import Interval, intersection, overlap, spans, total, union
from vidid.ocr.blocks import BULLET
from vidid.ocr.layout import across, centre, companions, down, is_same_size, letter_width, seconds_together, size
from vidid.ocr.letters import letters
from vidid.records import ScreenText, Shot, Speech

LOGO_SHARE, LOGO_SECONDS, LOGO_CUTS = 0.5, 20.0, 3
"""Writing at the edge is a logo if it is there for this share of the video. In a corner, it is enough to stay this
long or outlast this many cuts, unless it is a slide's title."""
LOGO_SIZE = 0.09
CREDIT_LINES, CREDIT_PAUSE_SECONDS, CREDIT_LINE_SECONDS = 6, 4.0, 4.0
"""A run of credits has this many lines, with no longer pause, and at most this much time for each."""
ROLL_PAUSE_SECONDS, CLOSING_PAUSE_SECONDS, CLOSING_SHARE = 15.0, 90.0, 0.75
CREDIT_CARD_SHARE, OWN_TITLE_SIZE = 0.25, 1.6
"""A card is credits if this share of it is. What is this many times as large as they are is the film's title."""
OWN_TITLES = 2
"""A film has a title and perhaps a subtitle. If a run of credits has more large blocks, they are its names."""
CREW = re.compile(
    r"(?i)\b(?:(?:directed|produced|written|edited|music|story|created|designed) by|director|producers?|screenplay"
    r"|editor|starring|cast|crew|cinematography|photography|costumes?|make-?up|animators?|composer|thanks)\b"
)
CREDIT = re.compile(
    r"(?i:\b(?:directed|produced|written|edited|filmed|narrated|music|animated|funded|sponsored|film)\sby)\s(?:the\s)?[A-Z]"
    r"|(?i:^(?:camera|editing|editor|sound|music|director|producer|script|graphics|narrator|narration)):\s*[A-Z]"
    r"|(?i:special thanks|^thanks to|made possible by)"
)
"""What is a credit even alone."""
SUBTITLE_RUN, SUBTITLE_SECONDS, SENTENCE_WORDS = 4, 10.0, 4
"""Burnt-in subtitles are at least this many in one place, none stays longer, and most have this many words."""
FLASH_SECONDS = 2.5
"""Captions that show a word or two at a time stay no longer than this."""
SUBTITLE_SLACK = 0.025
"""How far their lower edges stray, as a share of the picture's height."""
SAME_SPEECH = 80
"""Likeness, out of 100, of a subtitle to the words that are spoken under it."""


def with_logos_and_subtitles(
    blocks: Sequence[ScreenText], speech: Sequence[Speech], shots: Sequence[Shot]
) -> list[ScreenText]:
    logos = _logos(blocks, shots)
    subtitles = _subtitles(blocks, speech)
    sorted_blocks = []
    for place, block in enumerate(blocks):
        if block.role is None and _is_at_edge(block) and _key(block.text) in logos:
            block = replace(block, kind="logo")
        elif block.role is None and place in subtitles:
            block = replace(block, kind="subtitle")
        sorted_blocks.append(block)
    return sorted_blocks


def with_credits(blocks: Sequence[ScreenText]) -> list[ScreenText]:
    """A name alone is a credit if it is one of a run of them, even over a face."""
    plain = [block for block in blocks if block.text and block.kind == "incidental" and block.role != "ticker"]
    plain = [block for block in plain if block.role != "name" or "\n" not in block.text or CREDIT.search(block.text)]
    rolls = _credit_rolls(plain)
    credits: set[int] = set()
    large = defaultdict(list)
    for block, near in zip(plain, companions(plain), strict=True):
        half = (block.end - block.start) / 2
        card = [block, *(plain[other] for other in near if seconds_together(block, plain[other]) >= half)]
        explicit = [other for other in card if CREDIT.search(other.text) and not BULLET.match(other.text)]
        roll = next((roll for roll in rolls if overlap((block.start, block.end), roll[0]) >= half), None)
        if roll or _length(explicit) >= CREDIT_CARD_SHARE * _length(card):
            usual = roll[1] if roll else median(map(size, explicit))
            if size(block) < OWN_TITLE_SIZE * usual or CREW.search(block.text):
                credits.add(id(block))
            elif roll:
                large[roll].append(block)
    for own in large.values():
        usual = median(map(size, own))
        if len(own) > OWN_TITLES:
            credits.update(id(block) for block in own if size(block) < OWN_TITLE_SIZE * usual)
    return [replace(block, kind="credits", role=None) if id(block) in credits else block for block in blocks]


def credit_spans(texts: Sequence[ScreenText], duration: float) -> list[Interval]:
    """When credits roll. Closing ones go on while any writing does, since their small print cannot be read."""
    rolls = union(spans(text for text in texts if text.kind == "credits"), ROLL_PAUSE_SECONDS)
    for place, (start, end) in enumerate(rolls):
        if is_closing((start, end), duration):
            later = spans(text for text in texts if text.start >= start)
            return [*rolls[:place], (start, union(later, CLOSING_PAUSE_SECONDS)[0][1])]
    return rolls


def is_closing(roll: Interval, duration: float) -> bool:
    return roll[0] >= CLOSING_SHARE * duration and roll[1] - roll[0] >= ROLL_PAUSE_SECONDS


def _length(blocks: Sequence[ScreenText]) -> int:
    return sum(len(block.text) for block in blocks)


def _key(text: str) -> str:
    return "".join(filter(str.isalpha, text.casefold()))


def _is_at_edge(block: ScreenText) -> bool:
    return block.box[3] < 0.25 or block.box[1] > 0.75


def _belongs_with(block: ScreenText, others: Sequence[ScreenText]) -> bool:
    """A slide's title and its last bullet stay long near a corner too. They head or continue the writing between."""
    column = [other for other in others if not _is_at_edge(other) and overlap(across(block), across(other)) > 0]
    if not column or block.box[0] >= 0.5:
        return False
    if block.box[1] < 0.5:
        return size(block) >= median(map(size, column))
    return any(
        is_same_size(block, other) and abs(block.box[0] - other.box[0]) < letter_width(other) for other in column
    )


def _logos(blocks: Sequence[ScreenText], shots: Sequence[Shot]) -> set[str]:
    seen = defaultdict(list)
    on_slides = set()
    for block, near in zip(blocks, companions(blocks), strict=True):
        if _is_at_edge(block) and _key(block.text):
            seen[_key(block.text)].append(block)
            if _belongs_with(block, [blocks[other] for other in near]):
                on_slides.add(_key(block.text))
    cuts, logos = [shot.start for shot in shots], set()
    for key, own in seen.items():
        seconds = total(union(spans(own)))
        outlasted = sum(max(0, bisect_left(cuts, block.end) - bisect_right(cuts, block.start)) for block in own)
        is_in_corner = (own[0].box[2] < 0.4 or own[0].box[0] > 0.6) and size(own[0]) < LOGO_SIZE
        is_lasting = is_in_corner and (seconds >= LOGO_SECONDS or outlasted >= LOGO_CUTS)
        is_constant = seconds >= LOGO_SHARE * shots[-1].end and (is_in_corner or seconds >= LOGO_SECONDS)
        if key not in on_slides and (is_lasting or is_constant):
            logos.add(key)
    return logos


def _credit_rolls(blocks: Sequence[ScreenText]) -> list[tuple[Interval, float]]:
    """Stretches in which many lines pass, most of them names and crafts; each with the usual size of those."""
    lines = [(block, line) for block in blocks for line in block.text.splitlines()]
    listed = [(block, line) for block, line in lines if (CREW.search(line) and line[-1] not in ".?!") or _is_name(line)]
    rolls = []
    for start, end in union(spans(block for block, _ in listed), CREDIT_PAUSE_SECONDS):
        own = [(block, line) for block, line in listed if start <= block.start <= end]
        least = CREDIT_LINES if any(CREW.search(line) for _, line in own) else 2 * CREDIT_LINES
        is_mostly = len(own) >= sum(start <= block.start <= end for block, _ in lines) / 3
        if is_mostly and len(own) >= max(least, (end - start) / CREDIT_LINE_SECONDS):
            rolls.append(((start, end), median(size(block) for block, _ in own)))
    return rolls


def _is_name(line: str) -> bool:
    words = line.split()
    capitals = 2 <= len(words) <= 6 and all(word[0].isupper() for word in (words[0], words[-1]))
    return capitals and line[-1].isalpha() and not all(is_word(word.lower()) for word in words)


def _subtitles(blocks: Sequence[ScreenText], speech: Sequence[Speech]) -> set[int]:
    """Places of the blocks that say what is spoken under them, or that follow one another where subtitles go."""
    talk = union(spans(speech))
    worded = [line for line in speech if line.text]
    low = [place for place, block in enumerate(blocks) if _is_placed_as_subtitle(block)]
    sure, flashed = set(), set()
    for place in low:
        block = blocks[place]
        during = " ".join(
            line.text or "" for line in worded if line.start < block.end + 1 and line.end > block.start - 1
        )
        is_quoted = fuzz.partial_ratio(letters(block.text), letters(during)) >= SAME_SPEECH
        is_spoken_over = total(intersection([(block.start, block.end)], talk)) > (block.end - block.start) / 2
        if (is_quoted and len(block.text.split()) >= SENTENCE_WORDS) or (is_spoken_over and _is_prose(block.text)):
            sure.add(place)
        elif is_quoted and block.end - block.start <= FLASH_SECONDS:
            flashed.add(place)
    found = {place for place in sure if centre(down(blocks[place])) > 0.72}
    for row in {round(blocks[place].box[3], 2) for place in low}:
        band = {place for place in low if abs(blocks[place].box[3] - row) <= SUBTITLE_SLACK}
        likely = [
            place for place in band if place in sure or place in flashed or (not talk and _is_prose(blocks[place].text))
        ]
        if len(likely) >= max(SUBTITLE_RUN, len(band) / 2):
            found |= band
    return found


def _is_placed_as_subtitle(block: ScreenText) -> bool:
    is_centred = abs(centre(across(block)) - 0.5) < 0.08
    is_brief = block.end - block.start <= SUBTITLE_SECONDS
    return is_centred and is_brief and centre(down(block)) > 0.55 and not BULLET.match(block.text.lstrip("-–> "))


def _is_prose(text: str) -> bool:
    """As speech is written, and labels and titles are not."""
    words = text.split()
    return len(words) >= SENTENCE_WORDS and sum(word.islower() for word in words) >= len(words) * 0.6
