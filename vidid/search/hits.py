"""Joining the matches from every source into ranked moments."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from vidid.intervals import overlap
from vidid.records import Hit, Why

ADJACENT_SECONDS = 0.5
MOMENT_SECONDS, NEARLY = 20.0, 0.9
REASONS = 3
"""Shown for each source of a hit, at most."""


@dataclass(frozen=True)
class Match:
    video: int
    start: float
    end: float
    score: float
    source: str
    text: str
    is_guess: bool = False
    """Whether it is a model's line, which the picture should bear out."""


def ranked(matches: Iterable[Match], places: Mapping[int, tuple[str, str]]) -> list[Hit]:
    """`places` has each video's path and index folder."""
    groups: list[list[Match]] = []
    reach = -math.inf
    for match in sorted(matches, key=lambda match: (match.video, match.start)):
        if not groups or match.video != groups[-1][0].video or match.start > reach + ADJACENT_SECONDS:
            groups.append([])
            reach = match.end
        groups[-1].append(match)
        reach = max(reach, match.end)
    hits = [_hit(own, *places[own[0].video]) for group in groups for own in _moments(group)]
    return sorted(hits, key=lambda hit: (-hit.score, hit.video, hit.start))


def _moments(run: Sequence[Match]) -> Iterator[list[Match]]:
    """A long run of matches is several hits, each grown from its best match over those nearly as good beside it."""
    left = sorted(run, key=lambda match: (-match.score, match.end - match.start))
    while left:
        best, *rest = left
        start, end, own = best.start, best.end, [best]
        for match in sorted(rest, key=lambda match: abs(match.start + match.end - best.start - best.end)):
            shared, length = (
                overlap((start, end), (match.start, match.end)),
                max(end, match.end) - min(start, match.start),
            )
            is_as_good = match.score >= NEARLY * best.score or match.source != best.source
            if shared >= -ADJACENT_SECONDS and is_as_good and length <= MOMENT_SECONDS:
                start, end = min(start, match.start), max(end, match.end)
            if overlap((start, end), (match.start, match.end)) > 0:
                own.append(match)
        yield [replace(each, start=max(start, each.start), end=min(end, each.end)) for each in own]
        taken = set(map(id, own))
        left = [x for x in rest if id(x) not in taken and overlap((start, end), (x.start, x.end)) < -MOMENT_SECONDS / 4]


def _hit(matches: Sequence[Match], video: str, index: str) -> Hit:
    """Each source's best match is taken for a separate chance that the hit is right."""
    by_source: dict[str, dict[str, float]] = defaultdict(dict)
    for match in sorted(matches, key=lambda match: (-match.score, match.start)):
        by_source[match.source].setdefault(match.text, match.score)
    return Hit(
        video=video,
        index=index,
        start=round(min(match.start for match in matches), 3),
        end=round(max(match.end for match in matches), 3),
        score=round(1 - math.prod(1 - max(texts.values()) for texts in by_source.values()), 3),
        why=[Why(source, text) for source, texts in by_source.items() for text in list(texts)[:REASONS]],
    )
