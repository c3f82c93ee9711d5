"""Finds when anyone speaks in the sound."""

from vidid.models.registry import SILERO
from vidid.records import Speech
from vidid.speech.activity import detect_speech
from vidid.stages.declaration import VIDEO
from vidid.stages.job import Job
from vidid.store import layout


def run(job: Job) -> None:
    with job.reporter.task("Listening for speech"):
        heard = detect_speech(job.read(VIDEO), job.model(SILERO), job.settings.audio_track)
    job.write(layout.VOICED, [Speech(start, end, None, None, "sound") for start, end in heard])
