"""Which of the characters in a picture a line is about."""

from collections.abc import Mapping, Sequence

from vidid.describe.plan import Figure, Moment
from vidid.intervals import Interval

COMPANION_HEIGHT = 0.6
"""Two faces share a line if the smaller is this share of the larger."""


def possible_subjects(moment: Moment) -> list[list[Figure]]:
    """Of the nearest characters: two together, and each alone."""
    least = COMPANION_HEIGHT * moment.characters[0].height
    near = [each for each in moment.characters if each.height >= least]
    is_pair = len(near) == len(moment.figures) == 2 and _level(*near)
    return [sorted(near, key=lambda each: each.box[0])] * is_pair + [[each] for each in near]


def choose_subjects(moment: Moment, last_told: Mapping[frozenset[str | None], float]) -> list[Figure]:
    """Whoever has waited longest for a line."""
    return min(
        possible_subjects(moment),
        key=lambda option: last_told.get(frozenset(each.track.person for each in option), -1.0),
    )


def strip_with(subject: Figure, others: Sequence[Figure]) -> Interval:
    """The left and right edge of the upright strip that has the subject's face and no one else's."""
    x0, _, x1, _ = subject.box
    left = max((min(x0, each.box[2]) for each in others if each.box[0] < x0), default=0.0)
    right = min((max(x1, each.box[0]) for each in others if each.box[0] >= x0), default=1.0)
    return left, right


def _level(first: Figure, second: Figure) -> bool:
    """One who sits and one who stands cannot share a verb."""
    return abs(first.box[1] - second.box[1]) < max(first.height, second.height)
