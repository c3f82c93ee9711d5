"""Keeps what the file says of itself, so that it is known when the file is offline."""

from vidid.media.facts import read_facts
from vidid.stages.declaration import VIDEO
from vidid.stages.job import Job
from vidid.store import layout


def run(job: Job) -> None:
    job.write(layout.FACTS, [read_facts(job.read(VIDEO))])
