"""Groups the face tracks into people, and labels them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from vidid.models.loader import Models
from vidid.models.registry import FACE_MODEL, NO_FACE_MODEL
from vidid.records import Track
from vidid.settings import Settings
from vidid.stages.declaration import Stage
from vidid.stages.job import Job
from vidid.store import layout
from vidid.store.folder import IndexFolder
from vidid.store.writer import Staging

if TYPE_CHECKING:
    from vidid.vectors import Vectors


def people(job: Job, out: Staging) -> None:
    from vidid.people.characters import find_people

    siglip = job.models.siglip(job.settings.image_model)
    tracks, vectors = job.folder.read(layout.FACE_TRACKS, Track), job.folder.vectors(layout.TRACK_VECTORS)
    recognised, distance = job.folder.vectors(layout.RECOGNISER_VECTORS), job.settings.person_distance
    with job.reporter.task("Telling people apart"):
        tracks, cast = find_people(tracks, vectors, recognised, distance, siglip, job.folder.picture)
    out.records(layout.FOUND_TRACKS, tracks)
    out.records(layout.FOUND_PEOPLE, cast)


def identities(folder: IndexFolder) -> Vectors:
    """For each track, the vector by which its face is compared with a photograph's or another video's."""
    from vidid.people.embeddings import identity_vectors

    return identity_vectors(folder.vectors(layout.TRACK_VECTORS), folder.vectors(layout.RECOGNISER_VECTORS))


def face_settings(folder: IndexFolder) -> Settings:
    """The models that made those vectors. The default recogniser may not have been there."""
    settings = Settings().changed(folder.require_manifest().stages["picture"].settings)
    has_recogniser = folder.vectors(layout.RECOGNISER_VECTORS).size > 0
    return settings.changed({"face_model": (settings.face_model or FACE_MODEL) if has_recogniser else NO_FACE_MODEL})


def _prepare(models: Models, settings: Settings) -> None:
    """Each of these embeds its phrases on first use, whatever it is asked about."""
    from vidid.people.labels import is_human, visible_features
    from vidid.people.likeness import is_drawn, look_vectors

    siglip = models.siglip(settings.image_model)
    crops = siglip.phrases(["a face", "a head and shoulders"])
    is_human(crops, 0, siglip)
    visible_features(crops[None], abs(crops[0, :1]), True, siglip)
    is_drawn(crops[None], siglip)
    look_vectors(crops[None], siglip)


STAGE = Stage(
    people,
    "extract",
    inputs=("picture",),
    files=(layout.FOUND_TRACKS, layout.FOUND_PEOPLE),
    settings=("person_distance",),
    models=("image_model",),
    revision=2,
    prepare=_prepare,
)
