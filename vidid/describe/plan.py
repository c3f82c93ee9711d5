"""Which stretches are captioned. That is the costly part, so none is that can have nothing new to tell."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from vidid.intervals import Interval, overlap, touching
from vidid.people.figures import CLOSE_UP
from vidid.picture.keyframes import STRETCH_SECONDS, Stretch, stretches
from vidid.records import Body, Keyframe, ScreenText, Shot, Surveyed, Track, all_tracks
from vidid.script.gaps import MIN_OVERLAP_SECONDS
from vidid.vectors import Vectors

SAME_PICTURE, REMEMBERED_SECONDS = 0.9, 45.0
"""A keyframe with a higher cosine to one captioned this lately, and the same people, has nothing new to tell."""
SECOND_VIEW_SECONDS = 0.8
"""Far enough that a chance likeness has passed, and near enough that a pose has not."""
WRITTEN_ROLES = frozenset({"card", "heading", "body", "page", "code", "chart", "formula"})
"""A picture with such writing is there to be read."""


@dataclass(frozen=True)
class Moment:
    stretch: Stretch
    figures: list[Track]
    """Everyone in its keyframe, known or not."""
    seen: Surveyed
    has_room: bool = True
    """Whether a line can be spoken without a pause."""

    @property
    def people(self) -> set[str | None]:
        return {track.person for track in self.figures}


def moments(
    shots: Sequence[Shot],
    faces: Sequence[Track],
    bodies: Sequence[Body],
    survey: Sequence[Surveyed],
    writing: Sequence[ScreenText],
) -> list[Moment]:
    """One for each keyframe that is not of a title, a slide or credits."""
    tracks = defaultdict(list)
    for track in all_tracks(faces, bodies):
        tracks[track.shot].append(track)
    face_of = {body.id: body.track for body in bodies}
    read = [block for block in writing if block.kind in {"title", "credits"} or block.role in WRITTEN_ROLES]
    found = []
    for stretch, seen in zip(stretches(shots), survey, strict=True):
        time = stretch.keyframe.time
        shown = {track.id: track for track in tracks[stretch.shot] if track.box_at(time)}
        unfaced = [track for track in shown.values() if face_of.get(track.id) not in shown]
        figures = {track.person or track.id: track for track in unfaced[::-1]}  # a face wins over a body
        if not any(block.start <= time < block.end for block in read):
            found.append(Moment(stretch, sorted(figures.values(), key=unfaced.index), seen))
    return found


def plan(
    every: Sequence[Moment], vectors: Vectors, gaps: Sequence[Interval], extended: bool, seconds_per_line: float
) -> list[Moment]:
    """At most one moment for each slot of a gap. If `extended`, one for each shot that has no gap, too."""
    slots: dict[object, list[Moment]] = defaultdict(list)
    for moment in every:
        span = (moment.stretch.start, moment.stretch.end)
        gap = max(touching(gaps, span), key=lambda gap: overlap(gap, span), default=None)
        if gap and overlap(gap, span) >= MIN_OVERLAP_SECONDS:
            count = math.ceil((gap[1] - gap[0]) / seconds_per_line)
            share = (moment.stretch.keyframe.time - gap[0]) / (gap[1] - gap[0])
            slots[gap, min(count - 1, max(0, int(share * count)))].append(moment)
        elif extended:
            slots[moment.stretch.shot].append(replace(moment, has_room=False))
    chosen: list[Moment] = []
    for rivals in slots.values():
        if fresh := [moment for moment in rivals if _is_fresh(moment, chosen, vectors)]:
            chosen.append(max(fresh, key=_worth))
    return sorted(chosen, key=lambda moment: moment.stretch.row)


def second_view(moment: Moment, flipbook: Sequence[Keyframe]) -> Keyframe:
    """The frame of its stretch that is nearest to SECOND_VIEW_SECONDS from the keyframe, which may be the only one."""
    stretch = moment.stretch
    frames = [stretch.keyframe, *(frame for frame in flipbook if stretch.start <= frame.time < stretch.end)]
    return min(frames, key=lambda frame: abs(abs(frame.time - stretch.keyframe.time) - SECOND_VIEW_SECONDS))


def _is_fresh(moment: Moment, chosen: Sequence[Moment], vectors: Vectors) -> bool:
    """Not a camera set-up that returns, nor a close-up of someone already met."""
    time, row = moment.stretch.keyframe.time, moment.stretch.row
    faces = [box for track in moment.figures if track.kind == "face" and (box := track.box_at(time))]
    is_close_up = any(bottom - top > CLOSE_UP for _, top, _, bottom in faces)
    alike = [earlier.stretch for earlier in chosen if earlier.people == moment.people]
    lately = [earlier.row for earlier in alike if time - earlier.end < REMEMBERED_SECONDS]
    return not (is_close_up and alike) and not (vectors[lately] @ vectors[row] > SAME_PICTURE).any()


def _worth(moment: Moment) -> float:
    """More for a longer stretch, and for one with something plain in it."""
    length = min(1.0, (moment.stretch.end - moment.stretch.start) / STRETCH_SECONDS)
    return length + bool(moment.figures) + bool(moment.seen.names)
