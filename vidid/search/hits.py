"""Joining the matches from every source into ranked moments."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from vidid.records import Hit, Why

ADJACENT_SECONDS = 0.5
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
    hits = [_hit(group, *places[group[0].video]) for group in groups]
    return sorted(hits, key=lambda hit: (-hit.score, hit.video, hit.start))


def _hit(matches: Sequence[Match], video: str, index: str) -> Hit:
    """Each source's best match is taken for a separate chance that the hit is right."""
    by_source: dict[str, dict[str, float]] = defaultdict(dict)
    for match in sorted(matches, key=lambda match: (-match.score, match.start)):
        by_source[match.source].setdefault(match.text, match.score)
    return Hit(
        video=video,
        index=index,
        start=round(matches[0].start, 3),
        end=round(max(match.end for match in matches), 3),
        score=round(1 - math.prod(1 - max(texts.values()) for texts in by_source.values()), 3),
        why=[Why(source, text) for source, texts in by_source.items() for text in list(texts)[:REASONS]],
    )
