"""Finds the creatures, things and places that the film has."""

import re
from collections import Counter

from vidid.describe.survey import Vocabulary, survey
from vidid.models.registry import SIGLIP
from vidid.stages.job import Job
from vidid.store import layout


def run(job: Job) -> None:
    said = " ".join(line.text for line in job.read(layout.DIALOGUE) if line.text)
    words = (word for word, _ in Counter(re.findall(r"\b[a-z]{3,}\b", said)).most_common())
    vocabulary = Vocabulary(job.model(SIGLIP), words)
    times = [keyframe.time for shot in job.read(layout.SHOTS) for keyframe in shot.keyframes]
    with job.reporter.task("Finding what recurs"):
        job.write(layout.SURVEY, survey(times, job.read(layout.KEYFRAME_VECTORS), vocabulary))


def prepare(job: Job) -> None:
    siglip = job.model(SIGLIP)
    survey([0.0], siglip.phrases(["a face"]), Vocabulary(siglip))
