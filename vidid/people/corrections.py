"""Applying what a chat describer says of who is who. The user's edits are applied after it, and so overrule it."""

from collections.abc import Sequence

from msgspec.structs import replace

from vidid.people.edits import successor
from vidid.people.names import first_said, joined
from vidid.records import Body, Correction, Person, Role, Speech, Track


def corrected(tracks: Sequence[Track], corrections: Sequence[Correction]) -> list[Track]:
    """Of two corrections to one track, the later holds."""
    owners = {correction.track: correction.person for correction in corrections}
    return [replace(track, person=owners.get(track.id, track.person)) for track in tracks]


def corrected_bodies(bodies: Sequence[Body], corrections: Sequence[Correction]) -> list[Body]:
    """A body whose face is seen goes with that face."""
    owners = {correction.track: correction.person for correction in corrections}
    return [replace(body, person=owners.get(body.track or body.id, body.person)) for body in bodies]


def corrected_people(
    people: Sequence[Person],
    before: Sequence[Track],
    after: Sequence[Track],
    roles: Sequence[Role],
    speech: Sequence[Speech],
) -> list[Person]:
    """Someone who turns out to be another passes their name on. The model has settled who may be the same."""
    now = successor(before, after)
    by_id = {person.id: replace(person, may_be=[]) for person in people if now(person.id) == person.id}
    for role in roles:
        person = by_id.setdefault(role.id, Person(role.id, None, None, [], "", 0.0, ""))
        person.label = role.label
        if role.name:
            person.name, person.name_source, person.named_from = role.name, "cast", first_said(role.name, speech)
    for merged in people:
        if (heir := by_id.get(now(merged.id) or "")) and heir.id != merged.id:
            if merged.name and not heir.name:
                heir.name, heir.name_source, heir.named_from = merged.name, merged.name_source, merged.named_from
            heir.role = heir.role or merged.role
            heir.suggestions = joined(heir.suggestions + merged.suggestions, heir.name)
    return list(by_id.values())
