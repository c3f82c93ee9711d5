"""Joining the matches from every source into ranked moments."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from vidid.intervals import overlap
from vidid.records import Why
from vidid.search.scale import SURE, Guess

ADJACENT_SECONDS = 0.5
MOMENT_SECONDS = 20.0
NEARLY = 0.9
"""A match with this share of the best one's score is as good."""
BEARING_OUT = 0.5
"""One from another source needs only this share to lengthen the hit."""
REASONS = 3
"""Shown for each source of a hit, at most."""


class Match(NamedTuple):
    video: int
    start: float
    end: float
    score: float
    source: str
    text: str
    guess: Guess | None = None
    """What the score was made from, unless it is sure."""


class Moment(NamedTuple):
    video: int
    start: float
    end: float
    score: float
    why: list[Why]


def ranked(matches: Iterable[Match], films: Mapping[int, str]) -> list[Moment]:
    """Videos that have one value in `films` are copies, whose matches are joined. It also settles ties."""
    runs: list[list[Match]] = []
    reach = -math.inf
    for match in sorted(matches, key=lambda match: (films[match.video], match.start)):
        if not runs or films[match.video] != films[runs[-1][0].video] or match.start > reach + ADJACENT_SECONDS:
            runs.append([])
            reach = match.end
        runs[-1].append(match)
        reach = max(reach, match.end)
    return sorted((moment for run in runs for moment in _moments(run)), key=lambda moment: -moment.score)


def _moments(run: Sequence[Match]) -> Iterator[Moment]:
    """A long run of matches is several hits, each grown from its best match over those nearly as good beside it."""
    left = sorted(run, key=lambda match: (-match.score, match.end - match.start))
    while left:
        best, *rest = left
        start, end, own = best.start, best.end, [best]
        near = [match for match in rest if match.start < end + MOMENT_SECONDS and match.end > start - MOMENT_SECONDS]
        for match in sorted(near, key=lambda match: abs(match.start + match.end - best.start - best.end)):
            is_adjacent = overlap((start, end), (match.start, match.end)) >= -ADJACENT_SECONDS
            is_as_good = match.score >= (NEARLY if match.source == best.source else BEARING_OUT) * best.score
            if is_adjacent and is_as_good and max(end, match.end) - min(start, match.start) <= MOMENT_SECONDS:
                start, end = min(start, match.start), max(end, match.end)
            if overlap((start, end), (match.start, match.end)) > 0:
                own.append(match)
        yield _moment(own, start, end)
        left = [match for match in rest if _stands_apart(match, start, end)]


def _stands_apart(match: Match, start: float, end: float) -> bool:
    """A weaker guess that only adjoins a hit is more of the same. Words there are a hit of their own."""
    margin = ADJACENT_SECONDS if match.guess else 0.0
    return overlap((start, end), (match.start, match.end)) <= -margin


def _moment(matches: Sequence[Match], start: float, end: float) -> Moment:
    """Each source's sure match is a separate chance that the hit is right. Guesses err together, so only one counts."""
    best: dict[str, Match] = {}
    texts: dict[str, list[str]] = defaultdict(list)
    for match in sorted(matches, key=lambda match: (-match.score, match.start)):
        best.setdefault(match.source, match)
        if match.text not in texts[match.source] and match.score >= min(SURE, NEARLY * best[match.source].score):
            texts[match.source].append(match.text)
    guessed = max((match.score for match in matches if match.guess), default=0.0)
    score = 1 - (1 - guessed) * math.prod(1 - match.score for match in best.values() if not match.guess)
    why = [Why(source, text) for source, own in texts.items() for text in own[:REASONS]]
    return Moment(matches[0].video, round(start, 3), round(end, 3), round(score, 3), why)
