"""Whom an index shows at and around each line, as clues to who its blanks are."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from vidid.fillin.blanks import NOUN_GENDERS, UNKNOWN, Line
from vidid.intervals import Interval
from vidid.people.labels import noun_of
from vidid.records import Person, Track
from vidid.vectors import Vectors

CLUES = {
    "known": "1 for everyone in the index, as against a stranger",
    "in_view": "whether they are seen during the line",
    "face": "whether their face is",
    "moment": "the share of the moment of the blank's own words for which they are seen",
    "size": "their height over that of the largest person then",
    "centre": "1 in the middle of the picture, 0 at its side",
    "moves": "how far they move in the picture during the line, in their own heights, up to 1",
    "enters": "whether they are seen now, and have not been in this scene",
    "near": "1 if they are seen during the line, and less the further from it",
    "before": "the same, of the appearances that begin before the line",
    "after": "the same, of those that end after it",
    "scene": "the logarithm of their seconds on screen around the line",
    "film": "the logarithm of their time on screen, over the lead's",
    "faceless": "whether their face is never seen",
    "gender": "from -1 to 1, how well the noun of their label suits the words around the blank",
}
"""What is known of a person for one blank. None rests on an embedder, so the weights outlast a change of it."""

STRANGER = 0
"""The place, before the people's, of anyone who is not in the index."""
MIN_SECONDS = 0.2
"""Someone who is seen for less of a line belongs to the shot before or after."""
MOMENT_SECONDS = 1.5
"""About how long a subject and its verb take to say."""
FADING_SECONDS, SCENE_SECONDS = 10.0, 30.0
"""On either side of a line: over which an appearance fades as a clue, and which are taken for its scene."""
FACES_TO_A_BODY = 5
"""In height, as bodies are usually framed."""


class OnScreen:
    def __init__(self, people: Sequence[Person], tracks: Sequence[Track]) -> None:
        """`tracks` are of faces and of bodies. Those that are none of these people's count as one stranger's."""
        self.people = list(people)
        rows: dict[str | None, int] = {person.id: row for row, person in enumerate(people, 1)}
        self._rows = 1 + len(people)
        self._tracks = list(tracks)
        self._owner = np.array([rows.get(track.person, STRANGER) for track in tracks], int)
        self._start = np.array([track.start for track in self._tracks])
        self._end = np.array([track.end for track in self._tracks])
        self._is_face = np.array([track.kind == "face" for track in self._tracks], bool)
        self._gender = np.array([UNKNOWN, *(NOUN_GENDERS.get(noun_of(each.label), UNKNOWN) for each in people)])
        in_film = 1 + self.seconds((0, np.inf))
        self._film = np.log(in_film / in_film.max(initial=1))

    def without(self, who: str) -> "OnScreen":
        """As if the index had found this person's face and not known it."""
        return OnScreen([person for person in self.people if person.id != who], self._tracks)

    def seconds(self, span: Interval) -> Vectors:
        """For which the stranger and then each person is seen, by face or by body, whichever is longer."""
        common = self._overlap(span)
        by_face = np.bincount(self._owner, common * self._is_face, self._rows)
        by_body = np.bincount(self._owner, common * ~self._is_face, self._rows)
        return np.maximum(by_face, by_body)

    def clues(self, lines: Sequence[Line], genders: Vectors) -> tuple[Vectors, list[str]]:
        """(blanks, 1 + people, CLUES), the stranger first, and the people's ids: all who are seen during this set.

        `genders` are the blanks', from -1 (female) to 1 (male).
        """
        whole = min(line.times[0] for line in lines), max(line.times[1] for line in lines)
        present = 1 + np.flatnonzero(self.seconds(whole)[1:] >= MIN_SECONDS)
        rows: list[Vectors] = []
        for line in lines:
            of_line = self._of_line(line.times) if line.spans else {}
            for span in line.spans:
                said = float(np.interp(span[0], [0, len(line.text)], line.times))
                own = {
                    "moment": np.minimum(1, self.seconds((said, said + MOMENT_SECONDS)) / MOMENT_SECONDS),
                    "gender": genders[len(rows)] * self._gender,
                }
                rows.append(np.column_stack([(of_line | own)[name][[STRANGER, *present]] for name in CLUES]))
        return np.array(rows, np.float32), [self.people[row - 1].id for row in present]

    def _of_line(self, span: Interval) -> dict[str, Vectors]:
        start, end = span
        is_seen = self._overlap(span) >= MIN_SECONDS
        height, centre, travel = np.zeros((3, len(self._tracks)))
        for row in np.flatnonzero(is_seen):
            height[row], centre[row], travel[row] = _pose(self._tracks[row], span)
        gap = np.maximum(0, np.maximum(self._start - end, start - self._end))
        nearness = np.exp(-gap / FADING_SECONDS)
        in_view = self._most(is_seen)
        is_known = (np.arange(self._rows) != STRANGER).astype(np.float32)
        return {
            "known": is_known,
            "in_view": in_view,
            "face": self._most(is_seen & self._is_face),
            "size": self._most(height) / (height.max(initial=0) or 1),
            "centre": self._most(centre),
            "moves": self._most(travel),
            "enters": in_view * (self.seconds((start - SCENE_SECONDS, start - MOMENT_SECONDS)) == 0),
            "near": self._most(nearness),
            "before": self._most(nearness * (self._start < start)),
            "after": self._most(nearness * (self._end > end)),
            "scene": np.log1p(self.seconds((start - SCENE_SECONDS, end + SCENE_SECONDS))) / 3,
            "film": is_known * self._film / 3,
            "faceless": is_known * (1 - self._most(self._is_face)),
        }

    def _overlap(self, span: Interval) -> Vectors:
        return np.maximum(0, np.minimum(self._end, span[1]) - np.maximum(self._start, span[0]))

    def _most(self, of_tracks: NDArray[np.generic]) -> Vectors:
        """For each person, the greatest of their tracks' values, or 0."""
        most = np.zeros(self._rows, np.float32)
        np.maximum.at(most, self._owner, of_tracks)
        return most


def _pose(track: Track, span: Interval) -> tuple[float, float, float]:
    """The height of the face, how central it is, and how far it moves."""
    during = [face for face in track.faces if span[0] <= face.time <= span[1]]
    left, top, right, bottom = np.array([face.box for face in during or track.faces]).T
    height = (bottom - top).mean() / (1 if track.kind == "face" else FACES_TO_A_BODY)
    travel = np.hypot(np.ptp(left + right), np.ptp(top + bottom)) / 2 if during else 0
    return height, 1 - abs((left + right).mean() - 1), min(1, travel / (height or 1))
