"""Divides the film into chapters."""

from vidid.chapters.outline import outline
from vidid.models.registry import MINILM
from vidid.stages.job import Job
from vidid.store import layout


def run(job: Job) -> None:
    shots = job.read(layout.SHOTS)
    duration = shots[-1].end if shots else job.source.duration
    writing, speech = job.read(layout.TEXT), job.read(layout.DIALOGUE)
    job.write(layout.CHAPTERS, outline(writing, speech, duration, lambda texts: job.model(MINILM)(texts)))
