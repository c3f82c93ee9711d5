"""Joining lines of text into blocks: a title, a bullet point or a paragraph."""

import re
from collections.abc import Callable, Sequence

from vidid.english.grammar import FUNCTION_WORDS
from vidid.intervals import overlap
from vidid.ocr.layout import (
    SIZE_TOLERANCE,
    across,
    centre,
    companions,
    down,
    is_right_under,
    is_same_size,
    joined,
    letter_width,
    seconds_together,
    size,
)
from vidid.records import ScreenText

BULLET = re.compile(r"[^\w\s\"'“‘„«¿¡(\[©$€£#@&+−<{-]+\s*|[-–]\s+|[oO0口√] (?=[A-Z])|\d{1,2}[.)]\s+|[a-z]\)\s+")
"""What marks an item of a list. The reader takes some dots and ticks for letters."""
NUMBER = re.compile(r"[-−+$€£]?[\d.,: ]*\d ?[%+kKM]?")
WORD_GAP = 2.0
"""In letters' widths. Pieces of a row that are further apart are separate."""
WRAP_SECONDS = 3.0
"""A line that is typed out goes on in the next row within this time."""
CLOSE_ROWS = 0.3
"""The rows of a paragraph are less than this share of their height apart."""
DISPLAY_SIZE = 0.075
"""Rows of this height are a title's, which may break anywhere."""


def blocks(lines: Sequence[ScreenText]) -> list[ScreenText]:
    rows = [joined(run, " ") for run in _runs(lines, _goes_on_in_row, axis=0)]
    found = [joined(run, "\n") for run in _runs(rows, _goes_on_below, axis=1)]
    return sorted(found, key=lambda block: (block.start, block.box[1], block.box[0]))


def without_bullet(text: str) -> str:
    return text[bullet.end() :] if (bullet := BULLET.match(text)) else text


def _runs(
    lines: Sequence[ScreenText], goes_on: Callable[[Sequence[ScreenText], ScreenText], bool], axis: int
) -> list[list[ScreenText]]:
    """Each line, from the left or the top, continues a run that a neighbour ends, or begins its own."""
    near = companions(lines)
    runs: list[list[ScreenText]] = []
    ended_by: dict[int, list[ScreenText]] = {}
    for place in sorted(range(len(lines)), key=lambda place: lines[place].box[axis]):
        line = lines[place]
        before = (other for other in near[place] if other in ended_by and _are_of_a_piece(lines[other], line))
        last = next((other for other in before if goes_on(ended_by[other], line)), None)
        if last is None:
            runs.append([])
        ended_by[place] = runs[-1] if last is None else ended_by.pop(last)
        ended_by[place].append(line)
    return runs


def _are_of_a_piece(first: ScreenText, second: ScreenText) -> bool:
    longer = max(first.end - first.start, second.end - second.start)
    come_together = abs(first.start - second.start) <= WRAP_SECONDS and seconds_together(first, second) >= longer / 2
    return come_together and bool(first.text and second.text) and first.role is second.role is None


def _goes_on_in_row(run: Sequence[ScreenText], line: ScreenText) -> bool:
    last = run[-1]
    is_level = overlap(down(last), down(line)) > 0.6 * max(size(last), size(line))
    return is_level and abs(line.box[0] - last.box[2]) < WORD_GAP * letter_width(last)


def _goes_on_below(run: Sequence[ScreenText], line: ScreenText) -> bool:
    last = run[-1]
    if BULLET.match(line.text) or not is_right_under(last, line):
        return False
    if size(last) > SIZE_TOLERANCE * size(line) and NUMBER.fullmatch(last.text):
        return True  # a figure, over what it counts
    if not is_same_size(last, line):
        return False
    final_word = last.text.split()[-1]
    is_unfinished = final_word.lower() in FUNCTION_WORDS or final_word[-1] in ",-&" or line.text[0] == "&"
    if is_unfinished:
        return True
    if line.box[1] - last.box[3] > CLOSE_ROWS * size(line):
        return False
    is_centred = abs(centre(across(last)) - centre(across(line))) < letter_width(last) < abs(last.box[0] - line.box[0])
    is_title = size(line) >= DISPLAY_SIZE and (is_centred or (last.text + line.text).isupper())
    is_continued = line.text[0].islower() and not re.match(r"https?:|www\.|\S+@", line.text)
    return is_continued or is_title or bool(BULLET.match(run[0].text) and line.box[0] > run[0].box[0])
