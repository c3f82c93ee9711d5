"""Divides the film into chapters."""

from vidid.chapters.outline import outline
from vidid.models.registry import MINILM
from vidid.stages.job import Job
from vidid.store import layout


def run(job: Job) -> None:
    duration = job.read(layout.SHOTS)[-1].end
    writing, speech = job.read(layout.TEXT), job.read(layout.DIALOGUE)
    job.write(layout.CHAPTERS, outline(writing, speech, duration, lambda texts: job.model(MINILM)(texts)))
