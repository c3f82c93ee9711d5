"""Recognises people in the user's photographs of the cast."""

from collections import defaultdict
from pathlib import Path

from vidid.records import Track
from vidid.stages.declaration import Stage
from vidid.stages.external import PHOTOGRAPHS
from vidid.stages.job import Job
from vidid.stages.people import face_settings, identities
from vidid.store import layout
from vidid.store.writer import Staging


def cast(job: Job, out: Staging) -> None:
    from vidid.media.photographs import cast_photographs, read_photograph
    from vidid.people.embeddings import mean_vectors
    from vidid.people.recognition import identity_in, recognise

    faces = defaultdict(list)
    for name, path in cast_photographs(Path(job.settings.cast)) if job.settings.cast else ():
        if (face := identity_in(read_photograph(path), face_settings(job.folder), job.models)) is None:
            job.warn(f"{path}: no face is found in it, so it names nobody")
        else:
            faces[name].append(face)
    seen = mean_vectors(job.folder.read(layout.FOUND_TRACKS, Track), identities(job.folder)) if faces else {}
    out.records(layout.RECOGNISED, recognise(seen, faces))


STAGE = Stage(
    cast,
    "extract",
    inputs=("picture", "people", PHOTOGRAPHS),
    files=(layout.RECOGNISED,),
    settings=("cast",),
)
