"""The stage that settles who is in each drafted line, and the filler that `vidid fillin` shares with it."""

from functools import partial
from pathlib import Path

import numpy as np

from vidid.describe.identify import identify
from vidid.fillin.filling import Filler
from vidid.fillin.onscreen import OnScreen
from vidid.fillin.reading import encode
from vidid.models.loader import Models
from vidid.records import Draft, Shot, Track
from vidid.settings import Settings
from vidid.stages.job import CAST_TRACKS, DRAFTS, KEYFRAME_VECTORS, LINES, TRACK_VECTORS, Job
from vidid.store.folder import IndexFolder
from vidid.store.writing import Staging


def load_filler(
    models: Models, folder: IndexFolder | None = None, network: Path | None = None, faces_in: str = "tracks.jsonl"
) -> Filler:
    """With an index, the filler sees its faces."""
    faces = None
    if folder:
        siglip = models.siglip(Settings().changed(folder.require_manifest().settings).image_model)
        shots, tracks = folder.read("shots.jsonl", Shot), folder.read(faces_in, Track)
        faces = OnScreen(shots, tracks, folder.vectors(KEYFRAME_VECTORS), folder.vectors(TRACK_VECTORS), siglip).faces
    head = models.fillin(network)
    return Filler(lambda lines: np.vstack(list(encode(lines, models.text))), head, head.merge_cost, faces)


def fill(job: Job, out: Staging) -> None:
    drafts, tracks = job.folder.read(DRAFTS, Draft), job.folder.read(CAST_TRACKS, Track)
    with job.reporter.task("Filling in who is who"):
        filler = partial(load_filler, job.models, job.folder, faces_in=CAST_TRACKS)
        out.records(LINES, identify(drafts, tracks, lambda lines: filler().fill(lines)))
