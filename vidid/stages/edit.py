"""Writes the people and their tracks as the user has edited them."""

from vidid.records import Person, Recognised, Speech, Track
from vidid.stages.declaration import PEOPLE_EDITS, Stage
from vidid.stages.job import Job
from vidid.store import layout
from vidid.store.writer import Staging


def edit(job: Job, out: Staging) -> None:
    from vidid.people.edits import apply_edits
    from vidid.people.names import with_cast

    found = job.folder.read(layout.NAMED_PEOPLE if "link" in job.available else layout.FOUND_PEOPLE, Person)
    found = with_cast(found, job.folder.read(layout.RECOGNISED, Recognised), job.folder.read(layout.SPEECH, Speech))
    edited = apply_edits(job.folder.read(layout.FOUND_TRACKS, Track), found, job.edits.people)
    for each in edited.lost:
        job.warn(f"{job.folder.path}: no face is now found for an edit to {each.who.id}. It is kept, but not applied.")
    if not all(each.label for each in edited.people):
        from vidid.people.characters import label_newcomers

        siglip, vectors = job.models.siglip(job.settings.image_model), job.folder.vectors(layout.TRACK_VECTORS)
        label_newcomers(edited.people, edited.tracks, vectors, siglip, job.folder.picture)
    out.records(layout.TRACKS, edited.tracks)
    out.records(layout.PEOPLE, edited.people)


STAGE = Stage(
    edit,
    "extract",
    inputs=("speech", "picture", "people", "cast", PEOPLE_EDITS),
    optional=("link",),
    files=(layout.TRACKS, layout.PEOPLE),
    shows_edits=True,
)
