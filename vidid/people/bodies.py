"""Whose each body is.

One with a face is that face's person. Any other is weighed as each person whose face is seen around that time, and as
a stranger: by how much of that time is theirs, and by how alike they look. The rest are the people never seen.
"""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from vidid.intervals import Interval, overlap
from vidid.people.embeddings import face_distance
from vidid.people.presence import is_extra, screen_time
from vidid.records import Body, Person, Track
from vidid.vectors import Vectors

SCENE_SECONDS, FAR_SHARE = 25.0, 0.03
"""A face counts for less the further off it is in time, down to this share: a lead may be in any scene."""
STRANGER_SECONDS = 0.7
"""A stranger is as likely, beforehand, as someone whose face is seen for this long right beside the body."""
EVEN_DISTANCE, SOFTNESS = 0.3, 0.045
"""The distance between a body and a portrait that says nothing either way, and how quickly it begins to."""
SURE = 0.75
CLEAR_HEIGHT = 0.5
"""The look of a smaller figure says less."""
SAME_STRANGER, STRANGER_GAP_SECONDS = 0.13, 120.0
MIN_SECONDS, MIN_HEIGHT = 2.0, 0.25
"""Someone never seen from the front is a character if they are there this long and are this share of the height."""


def assign(bodies: Sequence[Body], looks: Vectors, tracks: Sequence[Track], track_looks: Vectors) -> list[Body]:
    """`looks` has a row for each body, of zeros for one that is no human being."""
    person_of = {track.id: track.person for track in tracks}
    bodies = [replace(each, person=person_of[each.track] if each.track else None) for each in bodies]
    rows = defaultdict(list)
    in_shot: dict[int, list[Track | Body]] = defaultdict(list)
    for row, track in enumerate(tracks):
        if track.person:
            rows[track.person].append(row)
    everything: list[Track | Body] = [*tracks, *bodies]
    for each in everything:
        in_shot[each.shot].append(each)

    def beside(body: Body) -> set[str | None]:
        """Those who are seen at the same moment, and so are someone else."""
        return {
            other.person
            for other in in_shot[body.shot]
            if other is not body and any(other.start <= each.time < other.end for each in body.boxes)
        }

    strangers: list[list[int]] = []
    for row in sorted(range(len(bodies)), key=lambda row: -_height(bodies[row])):
        if (body := bodies[row]).person or not looks[row].any():
            continue
        presence = presences(tracks, (body.start, body.end))
        distances, taken = face_distance(track_looks, looks[row]), beside(body)
        trust = min(1.0, _height(body) / CLEAR_HEIGHT) ** 2
        odds = {
            who: presence[who] * np.exp(trust * (EVEN_DISTANCE - np.sort(distances[own])[:2].mean()) / SOFTNESS)
            for who, own in rows.items()
            if who not in taken
        }
        best = max(odds, key=lambda who: odds[who], default=None)
        if best and odds[best] >= SURE * (sum(odds.values()) + STRANGER_SECONDS):
            body.person = best
            continue
        known = (group for group in strangers if _is_one(bodies, looks, group, row))
        if (group := next(known, None)) is None:
            strangers.append(group := [])
        group.append(row)
    groups = ([bodies[row] for row in group] for group in strangers)
    counted = [own for own in groups if screen_time(own) >= MIN_SECONDS and max(map(_height, own)) >= MIN_HEIGHT]
    for number, own in enumerate(sorted(counted, key=lambda own: min(each.start for each in own)), 1):
        for body in own:
            body.person = f"UNSEEN{number}"
    return [body for body, look in zip(bodies, looks, strict=True) if body.person or look.any()]


def unseen_people(bodies: Sequence[Body], people: Sequence[Person]) -> list[Person]:
    """Those whose face is never seen, as yet without labels."""
    lead = max((person.screen_time for person in people), default=0)
    unseen = []
    for who in dict.fromkeys(body.person for body in sorted(bodies, key=lambda body: body.start)):
        if who and who.startswith("UNSEEN"):
            own = [body.as_track() for body in bodies if body.person == who]
            portrait = max(own, key=lambda track: track.seconds).portrait
            unseen.append(Person(who, None, None, [], "", screen_time(own), portrait, None, is_extra(own, lead)))
    return unseen


def presences(tracks: Sequence[Track], span: Interval) -> dict[str, float]:
    """Each person's seconds on screen, counted for less the further they are from the span."""
    found: dict[str, float] = defaultdict(float)
    for track in tracks:
        if track.person:
            away = max(0.0, -overlap(span, (track.start, track.end)))
            found[track.person] += track.seconds * max(FAR_SHARE, math.exp(-away / SCENE_SECONDS))
    return found


def _height(body: Body) -> float:
    return max(each.box[3] - each.box[1] for each in body.boxes)


def _is_one(bodies: Sequence[Body], looks: Vectors, group: Sequence[int], row: int) -> bool:
    shared = max(overlap((bodies[row].start, bodies[row].end), (bodies[k].start, bodies[k].end)) for k in group)
    return -STRANGER_GAP_SECONDS < shared <= 0 and float(face_distance(looks[group], looks[row]).mean()) < SAME_STRANGER
