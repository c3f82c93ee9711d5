"""Tying a person to times and places in the picture, which outlast ids and tracks."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from vidid.intervals import Interval
from vidid.people.presence import prominence
from vidid.records import Spot, Track, Who

ANCHOR_TRACKS = 40
"""A person is found again by this many of their clearest tracks."""
SPOT_SECONDS = 1.0
"""Between a track's spots, so that its parts are all found if another run breaks it up."""


def spots(tracks: Sequence[Track], most_each: int | None = None) -> list[Spot]:
    found = []
    for track in tracks:
        faces = list({int(face.time / SPOT_SECONDS): face for face in track.faces}.values())
        for face in faces[:: -(-len(faces) // (most_each or len(faces)))]:
            x0, y0, x1, y1 = face.box
            found.append((face.time, round((x0 + x1) / 2, 3), round((y0 + y1) / 2, 3)))
    return found


def anchor(person: str, tracks: Sequence[Track]) -> Who:
    """By their faces, or by their bodies if they have no face."""
    own = [track for track in tracks if track.person == person]
    own = sorted([track for track in own if track.kind == "face"] or own, key=prominence, reverse=True)
    return Who(person, sorted(spots(own[:ANCHOR_TRACKS], most_each=3)))


class TrackFinder:
    """It follows later changes to the tracks' `person`."""

    def __init__(self, tracks: Sequence[Track]) -> None:
        self._tracks = sorted(tracks, key=lambda track: track.start)
        self._reach = list(accumulate((track.end for track in self._tracks), max))

    def during(self, span: Interval) -> list[Track]:
        last = bisect_right(self._tracks, span[1], key=lambda track: track.start)
        return [track for track in self._tracks[bisect_right(self._reach, span[0]) : last] if track.end > span[0]]

    def at(self, time: float, x: float, y: float) -> Track | None:
        """The track whose face has this point in it; of several, the one whose middle is nearest."""
        boxes = ((track, track.box_at(time)) for track in self.during((time, time)))
        around = [
            (abs(box[0] + box[2] - 2 * x) + abs(box[1] + box[3] - 2 * y), track.id, track)
            for track, box in boxes
            if box and box[0] <= x <= box[2] and box[1] <= y <= box[3]
        ]
        return min(around)[2] if around else None

    def tracks(self, who: Who) -> list[Track]:
        """The track at each spot that has one."""
        return [track for spot in who.spots if (track := self.at(*spot))]

    def person(self, who: Who) -> str | None:
        """Whoever has most of the spots; None if passers-by have, or no face is at any."""
        votes = Counter(track.person for track in self.tracks(who))
        return votes.most_common(1)[0][0] if votes else None
