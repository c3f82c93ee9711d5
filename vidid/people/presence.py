"""How much someone is on screen, and whether that makes them a character."""

from collections.abc import Sequence

from vidid.intervals import union
from vidid.records import Track

SURE_SCORE = 0.9
"""A track needs one detection this strong. Weaker ones, often profiles, may only prolong it."""
MIN_SECONDS = 1.0
"""Seen for less than this in all, anyone is a passer-by."""
BACKGROUND_HEIGHT, BACKGROUND_SECONDS = 0.1, 3.0
"""A face that is never this share of the picture's height must be seen for this long to be a character."""


def screen_time(tracks: Sequence[Track]) -> float:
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
