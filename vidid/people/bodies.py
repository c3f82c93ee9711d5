"""Whose each body is.

One with a face is that face's person. Any other is weighed as each person whose face is seen around that time, and as
a stranger: by how much of that time is theirs, and by how alike they look. The rest may be people who are never seen.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np
from msgspec.structs import replace

from vidid.people.presence import is_extra, prominence, screen_time
from vidid.records import Body, Person, Track
from vidid.vectors import Vectors

SCENE_SECONDS, FAR_SHARE = 25.0, 0.03
"""A face counts for less the further off it is in time, down to this share: a lead may be in any scene."""
NEAR_TRACKS, CLEAR_TRACKS = 100, 200
"""A body is compared with this many faces on either side of it in time, and this many of the film's clearest."""
STRANGER_SECONDS = 0.7
"""A stranger is as likely, beforehand, as someone whose face is seen for this long right beside the body."""
EVEN_COSINE, SOFTNESS = 0.3, 0.07
"""The cosine between a body and a portrait that says nothing either way, and how quickly it begins to."""
SURE = 0.7
CLEAR_HEIGHT = 0.5
"""The look of a smaller figure says less."""
SAME_STRANGER, STRANGER_GAP_SECONDS = 0.82, 120.0
MIN_HEIGHT = 0.25
ALONE_SECONDS, IN_COMPANY_SECONDS = 2.0, 10.0
"""Someone never seen from the front is a character if they are plainly a stranger for this long: in a film with no
faces, and in one that has known people of whom they may be a poor view."""


def assign(
    bodies: Sequence[Body], looks: Vectors, wholes: Vectors, tracks: Sequence[Track], track_looks: Vectors
) -> list[Body]:
    """`looks` has a unit vector for each body, or zeros for one that is no human being.

    `wholes` has the chance that each shows more than a hand or a blur.
    """
    person_of = {track.id: track.person for track in tracks}
    bodies = [replace(body, person=person_of[body.track] if body.track else None) for body in bodies]
    in_shot: dict[int, list[Track | Body]] = defaultdict(list)
    everything: list[Track | Body] = [*tracks, *bodies]
    for seen in everything:
        in_shot[seen.shot].append(seen)
    cast = _Cast(tracks, track_looks)
    strangeness = {}
    for row in sorted(range(len(bodies)), key=lambda row: -_height(bodies[row])):
        if (body := bodies[row]).person or not looks[row].any():
            continue
        beside = (other for other in in_shot[body.shot] if other is not body)
        taken = {other.person for other in beside if any(other.start <= box.time < other.end for box in body.boxes)}
        odds = cast.odds(body, looks[row], taken)
        total = odds.sum() + STRANGER_SECONDS
        if odds.max(initial=0) >= SURE * total:
            body.person = cast.ids[odds.argmax()]
        elif _height(body) >= MIN_HEIGHT:
            strangeness[row] = wholes[row] * STRANGER_SECONDS / total
    needed = IN_COMPANY_SECONDS if cast.ids else ALONE_SECONDS
    number = 0
    for group in _strangers(bodies, looks, strangeness):
        if sum(strangeness[row] * (bodies[row].end - bodies[row].start) for row in group) >= needed:
            number += 1
            for row in group:
                bodies[row].person = f"UNSEEN{number}"
    return [body for body, look in zip(bodies, looks, strict=True) if body.person or look.any()]


def unseen_people(bodies: Sequence[Body], people: Sequence[Person]) -> list[Person]:
    """Those whose face is never seen, as yet without labels."""
    lead = max((person.screen_time for person in people), default=0)
    figures = defaultdict(list)
    for body in sorted(bodies, key=lambda body: body.start):
        if body.person and body.person.startswith("UNSEEN"):
            figures[body.person].append(body.as_track())
    unseen = []
    for who, own in figures.items():
        portrait = max(own, key=lambda track: track.seconds).portrait
        unseen.append(Person(who, None, None, [], "", screen_time(own), portrait, None, is_extra(own, lead)))
    return unseen


class _Cast:
    """The faces of the known people, in order of time."""

    def __init__(self, tracks: Sequence[Track], looks: Vectors) -> None:
        rows = sorted((row for row, track in enumerate(tracks) if track.person), key=lambda row: tracks[row].start)
        known = [tracks[row] for row in rows]
        ids, self._owners = np.unique([str(track.person) for track in known], return_inverse=True)
        self.ids: list[str] = ids.tolist()
        self._looks = looks[rows]
        self._starts = np.array([track.start for track in known])
        self._seconds = np.array([track.seconds for track in known])
        self._totals = np.bincount(self._owners, self._seconds)
        self._clearest = np.argsort([-prominence(track) for track in known], kind="stable")[:CLEAR_TRACKS]

    def odds(self, body: Body, look: Vectors, taken: Collection[str | None]) -> Vectors:
        """That it is each person's, in the unit of STRANGER_SECONDS. `taken` are seen at the same moment."""
        place = int(np.searchsorted(self._starts, body.start))
        near = np.arange(max(0, place - NEAR_TRACKS), min(len(self._starts), place + NEAR_TRACKS))
        rows = np.union1d(near, self._clearest)
        owners, starts, seconds = self._owners[rows], self._starts[rows], self._seconds[rows]
        away = np.maximum(starts - body.end, body.start - starts - seconds).clip(0)
        nearby = np.bincount(owners, seconds * np.exp(-away / SCENE_SECONDS), len(self.ids))
        cosines = np.full(len(self.ids), -1.0)
        np.maximum.at(cosines, owners, self._looks[rows] @ look)
        trust = min(1.0, _height(body) / CLEAR_HEIGHT) ** 2
        odds = (nearby + FAR_SHARE * self._totals) * np.exp(trust * (cosines - EVEN_COSINE) / SOFTNESS)
        return odds * [who not in taken for who in self.ids]


def _height(body: Body) -> float:
    return max(seen.box[3] - seen.box[1] for seen in body.boxes)


def _strangers(bodies: Sequence[Body], looks: Vectors, rows: Collection[int]) -> list[list[int]]:
    """These rows in groups that look alike and follow each other, in order of first appearance."""
    groups: list[list[int]] = []
    recent: list[list[int]] = []
    for row in sorted(rows, key=lambda row: bodies[row].start):
        start = bodies[row].start
        recent = [group for group in recent if start - bodies[group[-1]].end < STRANGER_GAP_SECONDS]
        free = [group for group in recent if bodies[group[-1]].end <= start]
        cosines = [float((looks[group[-NEAR_TRACKS:]] @ looks[row]).mean()) for group in free]
        if max(cosines, default=0) >= SAME_STRANGER:
            free[int(np.argmax(cosines))].append(row)
        else:
            groups.append([row])
            recent.append(groups[-1])
    return groups
