"""Finding figures in a shot's stored frames, and following them from one frame to the next."""

from bisect import bisect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from msgspec import structs
from PIL import Image
from scipy.optimize import linear_sum_assignment

from vidid.ahead import in_lanes
from vidid.intervals import shared_area
from vidid.picture.flipbook import FRAME_SECONDS
from vidid.records import Body, Box, Keyframe, Shot, Sighting, Track

SURE_SCORE = 0.85
"""A figure needs one detection this strong. Weaker ones may only prolong it."""
CLOSE_UP = 0.4
"""A face this share of the picture's height leaves no room for a figure, and the frame is not searched."""
TURN_SECONDS = 0.7
"""A face seen this long before or after a frame is taken to be where it then was."""
LONG_SHOT_SECONDS = 6.0
"""A shot this long, with a figure that has no face, is searched between its keyframes too."""
SAME_FIGURE, MAX_STEP = 0.7, 0.6
"""The share of a box inside another that makes it a part of it, and how far a figure moves, in its own heights."""
DOUBT_POWER = 20
"""Scores crowd near 1, so they are raised to this power before they are weighed against a figure's size."""
STILL, CHANGED = 5.0, 15.0
"""Grey levels: the rest of the picture differs by less than the first, and a figure's place by more than the second."""


@dataclass(frozen=True)
class FigureFinder:
    detect: Callable[[Sequence[Image.Image]], list[list[tuple[Box, float]]]]
    load: Callable[[str], Image.Image]
    lanes: int = 1

    def find(self, shot: Shot, between: Sequence[Keyframe], faces: Sequence[Track]) -> list[Body]:
        """`between` are the shot's other frames, and `faces` its tracks. The ids are left at 0."""
        found = self._in_keyframes(shot.keyframes, between, faces)
        frames = list(shot.keyframes)
        is_dense = shot.end - shot.start >= LONG_SHOT_SECONDS and any(
            each.score >= SURE_SCORE and face_in(each, faces) is None for own in found.values() for each in own
        )
        if is_dense and between:
            others = [each for each in between if all(abs(each.time - time) > FRAME_SECONDS / 3 for time in found)]
            found |= self._in_frames(others, faces)
            frames = sorted(frames + others, key=lambda each: each.time)
        # Between two such frames the picture did not change until shortly before the second.
        reach = FRAME_SECONDS / 2 if is_dense and between else np.inf
        edges = [
            shot.start,
            *(round(b.time - min(reach, (b.time - a.time) / 2), 3) for a, b in pairwise(frames)),
            shot.end,
        ]
        bodies: list[Body] = []
        following: list[Body] = []
        for k, frame in enumerate(frames):
            seen = found[frame.time]
            matches = _matches([each.boxes[-1] for each in following], seen)
            for row, body in enumerate(following):
                body.leaves = row not in matches.values() and self._moved(frames[k - 1], frame, body.boxes[-1].box)
            now = []
            for column, each in enumerate(seen):
                if column in matches:
                    now.append(following[matches[column]])
                else:
                    now.append(Body(0, shot.id, None, edges[k], 0.0, []))
                    now[-1].enters = k > 0 and self._moved(frames[k - 1], frame, each.box)
                    bodies.append(now[-1])
                now[-1].boxes.append(each)
                now[-1].end = edges[k + 1]
            following = now
        for body in bodies:
            own = [track for each in body.boxes if (track := face_in(each, faces))]
            body.track = max(own, key=own.count).id if own else None
        return [body for body in bodies if max(each.score for each in body.boxes) >= SURE_SCORE]

    def _in_keyframes(
        self, keyframes: Sequence[Keyframe], between: Sequence[Keyframe], faces: Sequence[Track]
    ) -> dict[float, list[Sighting]]:
        """A frame is stored between them whenever the picture changes. With none, a keyframe repeats the last."""
        changes = [each.time for each in between]
        new = [keyframes[0]] + [
            later
            for earlier, later in pairwise(keyframes)
            if not changes or bisect(changes, earlier.time) < bisect(changes, later.time + 2 * FRAME_SECONDS)
        ]
        found = self._in_frames(new, faces)
        for earlier, later in pairwise(keyframes):
            found.setdefault(later.time, [structs.replace(each, time=later.time) for each in found[earlier.time]])
        return found

    def _in_frames(self, frames: Sequence[Keyframe], faces: Sequence[Track]) -> dict[float, list[Sighting]]:
        found = in_lanes(lambda frame: self._search(frame, faces), frames, max(1, min(len(frames), self.lanes)))
        return dict(zip((frame.time for frame in frames), found, strict=True))

    def _search(self, frame: Keyframe, faces: Sequence[Track]) -> list[Sighting]:
        if any((box := track.box_at(frame.time)) and box[3] - box[1] > CLOSE_UP for track in faces):
            return []
        kept: list[Sighting] = []
        for box, score in self.detect([self.load(frame.thumbnail)])[0]:
            if box[2] > box[0] and box[3] > box[1] and all(shared_area(box, each.box) < SAME_FIGURE for each in kept):
                kept.append(Sighting(frame.time, box, score))
        return kept

    def _moved(self, first: Keyframe, second: Keyframe, box: Box) -> bool:
        """Whether something came or went there, and it was not the camera that moved or the detector that missed."""
        a, b = (np.asarray(self.load(each.thumbnail).convert("L").resize((64, 64)), float) for each in (first, second))
        x0, y0, x1, y1 = (int(64 * edge) for edge in box)
        inside = np.zeros(a.shape, bool)
        inside[y0 : y1 + 1, x0 : x1 + 1] = True
        if inside.mean() > 0.7:
            return False
        before, after = np.percentile([a[~inside], b[~inside]], np.arange(5, 100, 5), axis=1).T
        exposed = a + np.interp(a, before, after - before)  # a camera may change its exposure
        change = np.abs(exposed - b)
        return bool(np.median(change[~inside]) < STILL and change[inside].mean() > CHANGED)


def face_in(figure: Sighting, faces: Sequence[Track]) -> Track | None:
    """The track whose face is where this figure's head would be."""
    x0, y0, x1, y1 = figure.box
    near = (each for each in faces if each.start - TURN_SECONDS <= figure.time < each.end + TURN_SECONDS)
    boxes = ((each, each.box_at(float(np.clip(figure.time, each.start, each.end - 0.001)))) for each in near)
    inside = [
        (abs(box[0] + box[2] - x0 - x1) / (x1 - x0) + (box[1] - y0) / (y1 - y0), track.id, track)
        for track, box in boxes
        if box and shared_area(box, figure.box) > 0.4 and box[1] < (y0 + y1) / 2
    ]
    return min(inside)[2] if inside else None


def best_view(body: Body, frames: Sequence[Keyframe], load: Callable[[str], Image.Image]) -> Image.Image:
    """Its portrait, from the frame in which it is largest and surest."""
    best = max(body.boxes, key=lambda seen: (seen.box[3] - seen.box[1]) * seen.score**DOUBT_POWER)
    return upper_body(load(next(frame.thumbnail for frame in frames if frame.time == best.time)), best.box)


def upper_body(picture: Image.Image, box: Box) -> Image.Image:
    """A square, as near to a portrait of the head and shoulders as a box allows."""
    x0, y0, x1, y1 = np.multiply(box, picture.size * 2).tolist()
    side = min(1.15 * max(x1 - x0, 0.6 * (y1 - y0), 32), *picture.size)
    left, top = (
        np.clip([(x0 + x1 - side) / 2, y0 - 0.07 * side], 0, np.subtract(picture.size, side)).astype(int).tolist()
    )
    return picture.crop((left, top, left + int(side), top + int(side))).resize((224, 224), Image.Resampling.BICUBIC)


def _matches(before: Sequence[Sighting], after: Sequence[Sighting]) -> dict[int, int]:
    """For each figure that goes on, its place in `after` and then in `before`."""
    if not before or not after:
        return {}
    a, b = np.array([each.box for each in after])[:, None], np.array([each.box for each in before])[None]
    heights = np.maximum(a[..., 3] - a[..., 1], b[..., 3] - b[..., 1])
    steps = np.abs(a - b).mean(axis=2) * 2 / heights
    rows, columns = linear_sum_assignment(np.minimum(steps, MAX_STEP))
    return {int(row): int(column) for row, column in zip(rows, columns, strict=True) if steps[row, column] < MAX_STEP}
