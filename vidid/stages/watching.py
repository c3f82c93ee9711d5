"""The stages that tell people apart, and recognise them in photographs."""

from collections import defaultdict
from pathlib import Path

from vidid.extract.cast import find_people
from vidid.extract.people import typical_looks
from vidid.extract.photographs import identity_in, recognise
from vidid.media.photographs import cast_photographs, read_photograph
from vidid.records import Track
from vidid.stages.job import (
    CAST,
    CAST_TRACKS,
    FACE_TRACKS,
    RECOGNISED,
    TRACK_VECTORS,
    Job,
    identities,
)
from vidid.store.writing import Staging


def people(job: Job, out: Staging) -> None:
    siglip = job.models.siglip(job.settings.image_model)
    tracks, vectors = job.folder.read(FACE_TRACKS, Track), job.folder.vectors(TRACK_VECTORS)
    with job.reporter.task("Telling people apart"):
        tracks, cast = find_people(
            tracks, vectors, identities(job.folder), job.settings.person_distance, siglip, job.folder.picture
        )
    out.records(CAST_TRACKS, tracks)
    out.records(CAST, cast)


def cast(job: Job, out: Staging) -> None:
    faces = defaultdict(list)
    for name, path in cast_photographs(Path(job.settings.cast)) if job.settings.cast else ():
        if (face := identity_in(read_photograph(path), job.settings, job.models)) is None:
            job.warn(f"{path}: no face is found in it, so it names nobody")
        else:
            faces[name].append(face)
    looks = typical_looks(job.folder.read(CAST_TRACKS, Track), identities(job.folder)) if faces else {}
    out.records(RECOGNISED, recognise(looks, faces))
