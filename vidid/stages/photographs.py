"""Recognises people in the user's photographs of the cast."""

from collections import defaultdict
from pathlib import Path

from vidid.media.photographs import cast_photographs, read_photograph
from vidid.models.registry import FACE_MODEL, RECOGNISER, RETINAFACE, SIGLIP
from vidid.people.embeddings import identity_vectors, mean_vectors
from vidid.people.recognition import identity_in, recognise
from vidid.stages.job import Job
from vidid.store import layout


def run(job: Job) -> None:
    recognised = job.read(layout.RECOGNISER_VECTORS)
    faces = defaultdict(list)
    for name, path in cast_photographs(Path(job.settings.cast)) if job.settings.cast else ():
        recogniser = job.model(RECOGNISER, job.settings.face_model or FACE_MODEL) if recognised.size else None
        if (face := identity_in(read_photograph(path), job.model(RETINAFACE), job.model(SIGLIP), recogniser)) is None:
            job.warn(f"{path}: no face is found in it, so it names nobody")
        else:
            faces[name].append(face)
    seen = mean_vectors(job.read(layout.FOUND_TRACKS), identity_vectors(job.read(layout.TRACK_VECTORS), recognised))
    job.write(layout.RECOGNISED, recognise(seen, faces))
