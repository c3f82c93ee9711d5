"""One record for each line of writing, however it came in, moved or went out."""

import re
from collections.abc import Sequence

from msgspec.structs import replace
from rapidfuzz import fuzz

from vidid.intervals import overlap, shared_area
from vidid.ocr.layout import across, centre, down, is_same_size
from vidid.ocr.letters import letters
from vidid.records import ScreenText

RETURN_SECONDS = 1.5
"""The same words, seen again this soon, have only moved."""
REST_SECONDS = 0.6
"""A sighting that keeps its place for this long is at rest. A shorter one may be of a line that is half there."""
PASSING_SECONDS = 2.0
"""Even at rest, part of a line is no line of its own unless it stays this long."""
SAME_LETTERS, PART_LETTERS = 90, 80
"""Likeness, out of 100, of two readings of a line, and of a glimpse to some part of the line."""
TICKER_SECONDS, TICKER_TRAVEL = 2.5, 0.05
"""A ticker's words never rest, and cross at least this share of the picture in this time or more."""


def whole_lines(sightings: Sequence[ScreenText]) -> list[ScreenText]:
    chains: list[list[ScreenText]] = []
    active: list[list[ScreenText]] = []
    for sighting in sorted(sightings, key=lambda sighting: (sighting.start, -len(sighting.text))):
        active = [chain for chain in active if max(seen.end for seen in chain) >= sighting.start - RETURN_SECONDS]
        same = [chain for chain in active if _is_same(_best(chain), sighting) or _is_same(chain[-1], sighting)]
        same = [chain for chain in same if not (_is_at_rest(sighting) and _rests_as_another(chain, sighting))]
        if not same:
            chains.append([sighting])
            active.append(chains[-1])
            continue
        max(same, key=lambda chain: shared_area(chain[-1].box, sighting.box)).append(sighting)
    return list(map(_line, chains))


def _seconds(sighting: ScreenText) -> float:
    return sighting.end - sighting.start


def _is_at_rest(sighting: ScreenText) -> bool:
    return _seconds(sighting) >= REST_SECONDS


def _rests_as_another(chain: Sequence[ScreenText], sighting: ScreenText) -> bool:
    """A glimpse may be like both the line before it and the line after it, which does not make those one."""
    return _is_at_rest(_best(chain)) and not _is_same(_best(chain), sighting)


def _is_same(earlier: ScreenText, later: ScreenText) -> bool:
    old, new = letters(earlier.text), letters(later.text)
    is_in_place = shared_area(earlier.box, later.box) > 0.5
    if not (old and new):
        return is_in_place and old == new
    if overlap((earlier.start, earlier.end), (later.start, later.end)) > 0.05:
        return is_in_place and fuzz.partial_ratio(old, new) >= PART_LETTERS
    is_alike = fuzz.ratio(old, new) >= SAME_LETTERS
    if not (_is_at_rest(earlier) and _is_at_rest(later)):
        is_in_row = overlap(down(earlier), down(later)) > 0
        return is_alike or (is_in_row and fuzz.partial_ratio(old, new) >= PART_LETTERS)
    if is_alike and re.findall(r"\d", old) == re.findall(r"\d", new):
        return is_same_size(earlier, later) or is_in_place
    part = min(earlier, later, key=lambda sighting: len(sighting.text))
    return is_in_place and _seconds(part) < PASSING_SECONDS and fuzz.partial_ratio(old, new) >= SAME_LETTERS


def _best(chain: Sequence[ScreenText]) -> ScreenText:
    """The fullest reading, of those at rest if there are any. Of readings that are as full, the surest."""
    resting = [sighting for sighting in chain if _is_at_rest(sighting)] or chain
    return max(resting, key=lambda sighting: (len(letters(sighting.text)), round(sighting.confidence, 2)))


def _line(chain: Sequence[ScreenText]) -> ScreenText:
    best = _best(chain)
    line = replace(best, start=chain[0].start, end=max(sighting.end for sighting in chain))
    if _is_at_rest(best):
        return line
    centres = [centre(across(sighting)) for sighting in chain]
    is_level = all(overlap(down(best), down(sighting)) > 0 for sighting in chain)
    is_confirmed = sum(letters(sighting.text) == letters(best.text) for sighting in chain) > 1
    has_travelled = max(centres) - min(centres) >= TICKER_TRAVEL or not is_confirmed
    if is_level and has_travelled and _seconds(line) >= TICKER_SECONDS and centre(down(best)) > 0.75:
        return replace(line, role="ticker")
    return line if is_confirmed else best
