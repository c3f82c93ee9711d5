"""Finds the creatures, things and places that the film has."""

import re
from collections import Counter

from vidid.models.loader import Models
from vidid.records import Shot
from vidid.settings import Settings
from vidid.stages.declaration import Stage
from vidid.stages.job import Job
from vidid.store import layout
from vidid.store.writer import Staging


def survey(job: Job, out: Staging) -> None:
    from vidid.describe import survey as surveying

    folder = job.folder
    said = " ".join(each.text for each in folder.dialogue() if each.text)
    words = (word for word, _ in Counter(re.findall(r"\b[a-z]{3,}\b", said)).most_common())
    vocabulary = surveying.Vocabulary(job.models.siglip(job.settings.image_model), words)
    times = [each.time for shot in folder.read(layout.SHOTS, Shot) for each in shot.keyframes]
    with job.reporter.task("Finding what recurs"):
        out.records(layout.SURVEY, surveying.survey(times, folder.vectors(layout.KEYFRAME_VECTORS), vocabulary))


def _prepare(models: Models, settings: Settings) -> None:
    from vidid.describe import survey as surveying

    siglip = models.siglip(settings.image_model)
    surveying.survey([0.0], siglip.phrases(["a face"]), surveying.Vocabulary(siglip))


STAGE = Stage(
    survey, "link", inputs=("speech", "picture"), files=(layout.SURVEY,), models=("image_model",), prepare=_prepare
)
