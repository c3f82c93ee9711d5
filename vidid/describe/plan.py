"""Which stretches get a line. The describer is the costly part, so it sees none that has nothing new to tell."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from vidid.intervals import Interval, overlap, touching
from vidid.people.figures import CLOSE_UP
from vidid.picture.keyframes import STRETCH_SECONDS, Stretch, stretches
from vidid.records import Shot, Surveyed, Track
from vidid.script.gaps import MIN_OVERLAP_SECONDS
from vidid.script.placement import LEAD_SECONDS
from vidid.vectors import Vectors

SAME_PICTURE, REMEMBERED_SECONDS = 0.9, 45.0
"""A keyframe with a higher cosine to one described this lately, and the same people, has nothing new to tell."""
MIN_FACE_HEIGHT, COMPANION_HEIGHT = 0.05, 0.5
"""The describer cannot make out a smaller face, and leaves out one that is a smaller share of the nearest."""
ACTIVE = 0.75
"""A close-up of someone already met needs this chance that they do something."""


@dataclass(frozen=True)
class Moment:
    stretch: Stretch
    figures: list[Track]
    """The faces in its keyframe, largest first, and then the bodies without one."""
    seen: Surveyed
    is_close_up: bool = False
    required: bool = False
    """Whether its shot must have a line."""

    @property
    def span(self) -> Interval:
        return self.stretch.start, self.stretch.end

    @property
    def people(self) -> set[str | None]:
        return {each.person for each in self.figures}

    @property
    def creature(self) -> str | None:
        found = (each for each in self.seen.names if each.startswith("animal:"))
        return max(found, key=lambda each: self.seen.names[each], default=None)


def moments(
    shots: Sequence[Shot],
    faces: Sequence[Track],
    bodies: Sequence[Track],
    survey: Sequence[Surveyed],
    extras: Collection[str | None] = (),
) -> list[Moment]:
    """One for each keyframe. An extra is left out beside anyone else."""
    faces_in, bodies_in = defaultdict[int, list[Track]](list), defaultdict[int, list[Track]](list)
    for own, tracks in ((faces_in, faces), (bodies_in, bodies)):
        for track in tracks:
            own[track.shot].append(track)
    found = []
    for stretch, seen in zip(stretches(shots), survey, strict=True):
        time, figures = stretch.keyframe.time, list[Track]()
        for tracks in (faces_in[stretch.shot], bodies_in[stretch.shot]):
            heights = [(box[3] - box[1], each) for each in tracks if (box := each.box_at(time))]
            heights = [entry for entry in heights if entry[1].person or tracks is bodies_in[stretch.shot]]
            least = max(MIN_FACE_HEIGHT, COMPANION_HEIGHT * max((height for height, _ in heights), default=0))
            for height, each in sorted(heights, key=lambda entry: -entry[0]):
                is_listed = any(each.person == other.person for other in figures) or (figures and not each.person)
                figures += [each] * (height >= least and not is_listed)
        figures = [each for each in figures if each.person not in extras] or figures[:1]
        boxes = (each.box_at(time) for each in faces_in[stretch.shot])
        found.append(Moment(stretch, figures, seen, any(box and box[3] - box[1] > 0.7 * CLOSE_UP for box in boxes)))
    return found


def plan(
    every: Sequence[Moment],
    vectors: Vectors,
    gaps: Sequence[Interval],
    extended: bool,
    seconds_per_line: float = 4.0,
    activity: Callable[[int], float] = lambda row: 1.0,
) -> list[Moment]:
    chosen: dict[int, Moment] = {}
    for moment in reversed(every) if extended else ():
        if moment.stretch.row == 0 or every[moment.stretch.row - 1].stretch.shot != moment.stretch.shot:
            chosen[moment.stretch.row] = replace(moment, required=True)
    slots = defaultdict(list)
    for moment in every:
        reach = (moment.stretch.start - LEAD_SECONDS, moment.stretch.end)
        gap = max(touching(gaps, reach), key=lambda gap: overlap(gap, moment.span), default=None)
        if gap and overlap(gap, moment.span) >= MIN_OVERLAP_SECONDS:
            count = math.ceil(
                (gap[1] - gap[0]) / seconds_per_line
            )  # equal slots, so that a long gap's lines do not bunch
            share = (moment.stretch.keyframe.time - gap[0]) / (gap[1] - gap[0])
            slots[gap, min(count - 1, max(0, int(share * count)))].append(moment)
    told: list[Moment] = []
    met: set[str | None] = set()

    def worth(moment: Moment) -> float:
        """Nothing for a repeated set-up or an idle close-up. Otherwise more for who is there, and for what they do."""
        row, is_new = moment.stretch.row, bool(moment.people - met)
        lately = (each for each in told[-20:] if moment.stretch.start - each.stretch.end < REMEMBERED_SECONDS)
        if any(vectors[row] @ vectors[x.stretch.row] > SAME_PICTURE and x.people == moment.people for x in lately):
            return 0.0
        if moment.is_close_up and not (is_new or moment.creature or activity(row) >= ACTIVE):
            return 0.0
        cast = bool(moment.figures) + bool(moment.creature) + is_new + (len(moment.figures) > 1) - moment.is_close_up
        return min(moment.stretch.end - moment.stretch.start, STRETCH_SECONDS) / 4 + cast + activity(row)

    for _, rivals in sorted(slots.items(), key=lambda entry: entry[0]):
        best = next((chosen[x.stretch.row] for x in rivals if x.stretch.row in chosen), None) or max(rivals, key=worth)
        if best.required or worth(best) > 0:
            told.append(chosen.setdefault(best.stretch.row, best))
            met |= best.people
    return [chosen[row] for row in sorted(chosen)]
