"""Transcribes the speech, if there are no subtitles."""

from functools import partial

from vidid.errors import UsageError
from vidid.intervals import Interval, spans
from vidid.media.audio import read_sound
from vidid.models.registry import WHISPER
from vidid.models.speech_detector import SAMPLE_RATE
from vidid.records import Word
from vidid.speech.transcription import Window, transcribe
from vidid.stages.declaration import PHOTOGRAPHS, VIDEO
from vidid.stages.job import Job
from vidid.store import layout


def run(job: Job) -> None:
    voiced = spans(job.read(layout.VOICED))
    is_wanted = job.settings.transcribe and voiced and not job.read(layout.CUES)
    job.write(layout.WORDS, _hear(job, voiced) if is_wanted else [])


def _hear(job: Job, voiced: list[Interval]) -> list[Word]:
    settings, whisper = job.settings, job.model(WHISPER)
    if settings.language and settings.language not in (whisper.languages or {"en"}):
        advice = "Give a code such as en."
        raise UsageError(f"--language {settings.language}: {settings.transcriber} does not know it. {advice}")
    names = [name for name, _ in job.read(PHOTOGRAPHS)]
    names += [key.partition(":")[2].replace("_", " ") for key in settings.vocabulary]
    hint = f"{', '.join(dict.fromkeys(names))}." if names else ""
    sound = partial(read_sound, job.read(VIDEO), SAMPLE_RATE, settings.audio_track)
    with job.reporter.task("Transcribing", voiced[-1][1]) as advance:
        windows = transcribe(sound, voiced, whisper, settings.language, hint, job.journal(Window), advance)
    job.reporter.notice(f"Language: {windows[0].language}")
    return [word for window in windows for word in window.words]
