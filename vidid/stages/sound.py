"""Finds when anyone speaks in the sound."""

from pathlib import Path

from vidid.intervals import Interval
from vidid.models.loader import Models
from vidid.records import Speech
from vidid.stages.declaration import VIDEO, Stage
from vidid.stages.job import Job
from vidid.store import layout
from vidid.store.writer import Staging


def sound(job: Job, out: Staging) -> None:
    with job.reporter.task("Listening for speech"):
        heard = detect_speech(job.video, job.models, job.settings.audio_track)
    out.records(layout.VOICED, [Speech(start, end, None, None, "sound") for start, end in heard])


def detect_speech(video: Path, models: Models, track: int | None = None) -> list[Interval]:
    from vidid.media.audio import read_sound
    from vidid.models.speech_detector import SAMPLE_RATE, WINDOW
    from vidid.speech.activity import voiced

    return voiced(models.speech_detector(read_sound(video, SAMPLE_RATE, track)), WINDOW / SAMPLE_RATE)


STAGE = Stage(
    sound,
    "extract",
    inputs=(VIDEO,),
    files=(layout.VOICED,),
    settings=("audio_track",),
    models=("silero_vad",),
)
