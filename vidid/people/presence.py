"""How much someone is on screen, and whether that makes them a character."""

from collections.abc import Sequence

from vidid.intervals import Interval, union
from vidid.records import Body, Track

SURE_SCORE = 0.9
"""A track needs one detection this strong. Weaker ones, often profiles, may only prolong it."""
MIN_SECONDS = 1.0
"""Seen for less than this in all, anyone is a passer-by."""
BACKGROUND_HEIGHT, BACKGROUND_SECONDS = 0.1, 3.0
"""A face that is never this share of the picture's height must be seen for this long to be a character."""
EXTRA_SECONDS, EXTRA_SHARE, EXTRA_SHOTS = 10.0, 0.05, 2
"""An extra is seen for less than this long and this share of the lead's time, and in no more shots than this."""


def screen_time(tracks: Sequence[Track | Body]) -> float:
    return round(sum(end - start for start, end in union((track.start, track.end) for track in tracks)), 3)


def face_height(track: Track) -> float:
    return max(face.box[3] - face.box[1] for face in track.faces)


def is_character(tracks: Sequence[Track]) -> bool:
    near = max(map(face_height, tracks)) >= BACKGROUND_HEIGHT
    scores = [face.score for track in tracks for face in track.faces]
    is_sure = sum(score >= SURE_SCORE for score in scores) >= min(2, len(scores))
    return is_sure and screen_time(tracks) >= (MIN_SECONDS if near else BACKGROUND_SECONDS)


def prominence(track: Track) -> float:
    return min(track.seconds, 5.0) * min(face_height(track), 0.25)


def is_extra(tracks: Sequence[Track], lead_seconds: float) -> bool:
    is_brief = screen_time(tracks) < min(EXTRA_SECONDS, EXTRA_SHARE * lead_seconds)
    return is_brief and len({track.shot for track in tracks}) <= EXTRA_SHOTS


def seen_together(tracks: Sequence[Track]) -> list[tuple[int, int]]:
    pairs: list[tuple[int, int]] = []
    in_view: list[int] = []
    for row in sorted(range(len(tracks)), key=lambda row: tracks[row].faces[0].time):
        track = tracks[row]
        in_view = [k for k in in_view if tracks[k].faces[-1].time >= track.faces[0].time]
        pairs += ((k, row) for k in in_view if tracks[k].shot == track.shot)
        in_view.append(row)
    return pairs


def mouth_movement(track: Track, span: Interval) -> float | None:
    """The mean of `Face.mouth` during the span; None if it was not measured then."""
    mouths = [face.mouth for face in track.faces if face.mouth is not None and span[0] <= face.time <= span[1]]
    return sum(mouths) / len(mouths) if mouths else None
