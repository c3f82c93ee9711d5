"""Settles who is in each drafted line. `vidid fillin` shares its filler."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from vidid.models.loader import Models
from vidid.records import Body, Draft, Person, Shot, Track
from vidid.settings import Settings
from vidid.stages.declaration import Stage
from vidid.stages.job import Job
from vidid.store import layout
from vidid.store.folder import IndexFolder
from vidid.store.writer import Staging

if TYPE_CHECKING:
    from vidid.fillin.filling import Filler


def fill(job: Job, out: Staging) -> None:
    from vidid.describe.identify import identify
    from vidid.people.labels import noun_of

    drafts, tracks = job.folder.read(layout.DRAFTS, Draft), job.folder.read(layout.FOUND_TRACKS, Track)
    people = job.folder.read(layout.FOUND_PEOPLE, Person) + job.folder.read_any(layout.FOUND_UNSEEN, Person)
    tracks += [each.as_track() for each in job.folder.read_any(layout.FOUND_BODIES, Body) if not each.track]
    main = {each.id for each in people if not each.extra}
    tracks = [each for each in tracks if each.person in main]
    nouns = {each.id: noun_of(each.label) for each in people}
    with job.reporter.task("Filling in who is who"):
        filler = partial(load_filler, job.models, job.folder, faces_in=layout.FOUND_TRACKS)
        out.records(layout.FILLED_DRAFTS, identify(drafts, tracks, nouns, lambda lines: filler().fill(lines)))


def load_filler(
    models: Models, folder: IndexFolder | None = None, network: Path | None = None, faces_in: str = layout.TRACKS
) -> Filler:
    """With an index, the filler sees its faces."""
    import numpy as np

    from vidid.fillin.filling import Filler
    from vidid.fillin.onscreen import OnScreen
    from vidid.fillin.text_features import encode

    faces = None
    if folder:
        siglip = models.siglip(Settings().changed(folder.require_manifest().settings).image_model)
        shots, tracks = folder.read(layout.SHOTS, Shot), folder.read(faces_in, Track)
        faces = OnScreen(
            shots, tracks, folder.vectors(layout.KEYFRAME_VECTORS), folder.vectors(layout.TRACK_VECTORS), siglip
        ).faces
    head = models.fillin(network)
    return Filler(lambda lines: np.vstack(list(encode(lines, models.text))), head, head.merge_cost, faces)


STAGE = Stage(
    fill,
    "describe",
    inputs=("picture", "people", "draft"),
    files=(layout.FILLED_DRAFTS,),
    models=("fillin", "image_model"),
    revision=2,
)
