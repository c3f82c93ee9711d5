"""Which keyframes get a line, and whom each line is about."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from vidid.intervals import Interval, overlap, touching, union
from vidid.picture.keyframes import STRETCH_SECONDS, Stretch, stretches
from vidid.records import Box, Shot, Track
from vidid.script.gaps import MIN_OVERLAP_SECONDS
from vidid.vectors import Vectors

SAME_PICTURE = 0.93
"""Keyframes with a higher cosine, and the same people, have nothing new to tell."""
NEAR_SECONDS = 10.0
MIN_FACE_HEIGHT = 0.05
"""The describer cannot make out what a smaller figure does."""


@dataclass(frozen=True)
class Figure:
    track: Track
    box: Box

    @property
    def height(self) -> float:
        return self.box[3] - self.box[1]


@dataclass(frozen=True)
class Moment:
    """A keyframe and the faces in it, largest first. `required` if its shot must have a line."""

    stretch: Stretch
    figures: list[Figure]
    required: bool = False
    gap_start: float = math.inf
    """When the silence began in which it is to be told."""
    near_characters: bool = False
    """Whether a character's face is seen shortly before or after."""
    spare: "Moment | None" = None
    """The shot's next keyframe, to try if nothing can be said of this one."""

    @property
    def span(self) -> Interval:
        return self.stretch.start, self.stretch.end

    @property
    def characters(self) -> list[Figure]:
        return [each for each in self.figures if each.track.person and each.height >= MIN_FACE_HEIGHT]

    @property
    def people(self) -> set[str | None]:
        return {each.track.person for each in self.characters}


def plan(
    shots: Sequence[Shot],
    tracks: Sequence[Track],
    vectors: Vectors,
    gaps: Sequence[Interval],
    extended: bool,
    seconds_per_line: float = 4.0,
) -> list[Moment]:
    moments = _moments(shots, tracks)
    chosen: dict[int, Moment] = {}
    if extended:
        by_shot = defaultdict(list)
        for moment in moments:
            by_shot[moment.stretch.shot].append(moment)
        for first, *_ in by_shot.values():
            chosen[first.stretch.row] = replace(first, required=True)

    by_gap = defaultdict(list)
    for moment in moments:
        gap = max(touching(gaps, moment.span), key=lambda gap: overlap(gap, moment.span), default=None)
        if gap and overlap(gap, moment.span) >= MIN_OVERLAP_SECONDS:
            by_gap[gap].append(moment)
    met: set[str | None] = set()
    for gap, during in sorted(by_gap.items()):
        # A long gap is shared out in equal slots, so that its lines do not bunch.
        slots = math.ceil((gap[1] - gap[0]) / seconds_per_line)
        by_slot = defaultdict(list)
        for moment in during:
            share = (moment.stretch.keyframe.time - gap[0]) / (gap[1] - gap[0])
            by_slot[min(slots - 1, max(0, int(share * slots)))].append(moment)
        for rivals in by_slot.values():
            last = max((row for row in chosen if row < rivals[0].stretch.row), default=None)
            fresh = [m for m in rivals if last is None or not _same(m, moments[last], vectors)]
            if fresh and not any(each.stretch.row in chosen for each in rivals):
                before = None if last is None else vectors[last]
                best = max(fresh, key=lambda moment: _importance(moment, gap, met, vectors[moment.stretch.row], before))
                chosen[best.stretch.row] = replace(best, gap_start=gap[0])
                met |= best.people
    for row, moment in chosen.items():
        if moment.required and row + 1 not in chosen and moments[row + 1 : row + 2]:
            following = moments[row + 1]
            chosen[row] = replace(moment, spare=following if following.stretch.shot == moment.stretch.shot else None)
    return [chosen[row] for row in sorted(chosen)]


def _moments(shots: Sequence[Shot], tracks: Sequence[Track]) -> list[Moment]:
    by_shot = defaultdict(list)
    for track in tracks:
        by_shot[track.shot].append(track)
    peopled = union((t.start - NEAR_SECONDS, t.end + NEAR_SECONDS) for t in tracks if t.person)
    moments = []
    for stretch in stretches(shots):
        figures = [Figure(t, box) for t in by_shot[stretch.shot] if (box := t.box_at(stretch.keyframe.time))]
        moments.append(
            Moment(
                stretch,
                sorted(figures, key=lambda figure: -figure.height),
                near_characters=bool(touching(peopled, (stretch.start, stretch.end))),
            )
        )
    return moments


def _same(first: Moment, second: Moment, vectors: Vectors) -> bool:
    alike = vectors[first.stretch.row] @ vectors[second.stretch.row] > SAME_PICTURE
    return bool(alike) and first.people == second.people


def _importance(moment: Moment, gap: Interval, met: set[str | None], picture: Vectors, before: Vectors | None) -> float:
    """Seconds on screen. A character is worth two more, one not yet met another two, and a new scene about two."""
    change = 0.0 if before is None else 5 * (1 - float(picture @ before))
    people = 2.0 * bool(moment.characters) + 2.0 * bool(moment.people - met)
    return min(overlap(gap, moment.span), STRETCH_SECONDS) + people + change
