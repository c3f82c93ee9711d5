"""Writes the people and their tracks, as a chat describer has corrected them and then as the user has."""

from collections.abc import Sequence
from itertools import chain, count

from vidid.english.grammar import ORDINALS
from vidid.models.loader import NotFetched
from vidid.models.registry import SIGLIP
from vidid.people.characters import Labeller
from vidid.people.corrections import corrected, corrected_bodies, corrected_people
from vidid.people.edits import apply_edits
from vidid.people.names import with_cast
from vidid.records import Person, all_tracks
from vidid.stages.declaration import PEOPLE_EDITS
from vidid.stages.job import Job
from vidid.store import layout


def run(job: Job) -> None:
    people = job.optional(layout.NAMED_PEOPLE) or job.read(layout.FOUND_PEOPLE)
    people = with_cast(people, job.read(layout.RECOGNISED), job.read(layout.DIALOGUE))
    people += job.optional(layout.FOUND_UNSEEN) or []
    tracks, bodies = job.read(layout.FOUND_TRACKS), job.optional(layout.FOUND_BODIES) or []
    roles, corrections = job.optional(layout.ROLES) or [], job.optional(layout.CORRECTIONS)
    if corrections is not None and (roles or corrections):
        found = all_tracks(tracks, bodies)
        tracks, bodies = corrected(tracks, corrections), corrected_bodies(bodies, corrections)
        people = corrected_people(people, found, all_tracks(tracks, bodies), roles, job.read(layout.DIALOGUE))
    edited = apply_edits(tracks, people, job.read(PEOPLE_EDITS), bodies)
    for edit in edited.lost:
        job.warn(f"{job.source.path}: no face is now found for an edit to {edit.who.id}. It is kept, but not applied.")
    if not all(person.label for person in edited.people):
        faces, figures = job.read(layout.TRACK_VECTORS), job.optional(layout.FIGURE_VECTORS)
        try:
            labeller = Labeller.of(edited.tracks, faces, edited.bodies, figures, job.model(SIGLIP), job.picture)
            labeller.label_the_rest(edited.people)
        except NotFetched:  # an edit downloads nothing
            _label_plainly(edited.people)
    faced = {track.person for track in edited.tracks}
    job.write(layout.TRACKS, edited.tracks)
    job.write(layout.BODIES, edited.bodies)
    job.write(layout.PEOPLE, [person for person in edited.people if person.id in faced])
    job.write(layout.UNSEEN, [person for person in edited.people if person.id not in faced])


def _label_plainly(people: Sequence[Person]) -> None:
    taken = {person.label for person in people}
    counted = (f"the {ordinal} person" for ordinal in ORDINALS[1:])
    numbered = (f"the person number {number}" for number in count(len(ORDINALS) + 1))
    free = (label for label in chain(["the other person"], counted, numbered) if label not in taken)
    for person in people:
        person.label = person.label or next(free)
