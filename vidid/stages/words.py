"""Transcribes the speech, if there are no subtitles."""

from collections import Counter
from functools import partial

from vidid.clock import clock
from vidid.errors import UsageError
from vidid.intervals import Interval, spans, total, union
from vidid.media.audio import read_sound
from vidid.models.registry import WHISPER
from vidid.models.speech_detector import SAMPLE_RATE
from vidid.records import HeardWord
from vidid.speech.recording import recorded
from vidid.speech.spelling import spelling_hint
from vidid.speech.transcription import Transcriber, Window, wordless
from vidid.stages.declaration import PHOTOGRAPHS, VIDEO
from vidid.stages.job import Job
from vidid.store import layout

LISTED_APART_SECONDS = 3.0
"""Nearer stretches without words are one in the warning."""


def run(job: Job) -> None:
    voiced = spans(job.read(layout.VOICED))
    if not (job.settings.transcribe and voiced) or job.read(layout.CUES):
        job.write(layout.WORDS, [])
        return
    words = _hear(job, voiced)
    if words:
        languages = Counter(word.language for word in words).most_common()
        job.reporter.notice(f"Language: {', '.join(str(language) for language, _ in languages)}")
    if holes := wordless(voiced, words):
        times = ", ".join(f"{clock(start)} to {clock(end)}" for start, end in union(holes, LISTED_APART_SECONDS))
        job.warn(
            f"{job.source.path}: a voice is heard, but no words were made out, at {times}. Is it speech, or a song?"
        )
    job.write(layout.WORDS, words)


def _hear(job: Job, voiced: list[Interval]) -> list[HeardWord]:
    settings, whisper = job.settings, job.model(WHISPER)
    if settings.language and settings.language not in (whisper.languages or {"en"}):
        advice = "Give a code such as en."
        raise UsageError(f"--language {settings.language}: {settings.transcriber} does not know it. {advice}")
    names = [name for name, _ in job.read(PHOTOGRAPHS)]
    names += [key.partition(":")[2].replace("_", " ") for key in settings.vocabulary]
    hint = partial(spelling_hint, names, job.optional(layout.TEXT_LINES) or [])
    blocks = read_sound(job.read(VIDEO), SAMPLE_RATE, job.audio_track)
    with job.reporter.task("Transcribing", total(voiced)) as advance, recorded(blocks) as sound:
        return Transcriber(sound, voiced, whisper, settings.language, hint).transcribe(job.journal(Window), advance)
