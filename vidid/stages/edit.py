"""Writes the people and their tracks as the user has edited them."""

from vidid.records import Body, Person, Recognised, Track
from vidid.stages.bodies import labeller
from vidid.stages.declaration import PEOPLE_EDITS, Stage
from vidid.stages.job import Job
from vidid.store import layout
from vidid.store.writer import Staging


def edit(job: Job, out: Staging) -> None:
    from vidid.people.edits import apply_edits
    from vidid.people.names import with_cast

    found = job.folder.read(layout.NAMED_PEOPLE if "link" in job.available else layout.FOUND_PEOPLE, Person)
    found = with_cast(found, job.folder.read(layout.RECOGNISED, Recognised), job.folder.dialogue())
    bodies = job.folder.read(layout.FOUND_BODIES, Body) if "bodies" in job.available else []
    found += job.folder.read(layout.FOUND_UNSEEN, Person) if bodies else []
    edited = apply_edits(job.folder.read(layout.FOUND_TRACKS, Track), found, job.edits.people, bodies)
    for each in edited.lost:
        job.warn(f"{job.folder.path}: no face is now found for an edit to {each.who.id}. It is kept, but not applied.")
    if not all(each.label for each in edited.people):
        labeller(job, edited.tracks, edited.bodies).label_the_rest(edited.people)
    faced = {track.person for track in edited.tracks}
    out.records(layout.TRACKS, edited.tracks)
    out.records(layout.BODIES, edited.bodies)
    out.records(layout.PEOPLE, (each for each in edited.people if each.id in faced))
    out.records(layout.UNSEEN, (each for each in edited.people if each.id not in faced))


STAGE = Stage(
    edit,
    "extract",
    inputs=("speech", "picture", "people", "cast", PEOPLE_EDITS),
    optional=("link", "bodies"),
    files=(layout.TRACKS, layout.BODIES, layout.PEOPLE, layout.UNSEEN),
    shows_edits=True,
)
