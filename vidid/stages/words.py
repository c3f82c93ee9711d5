"""Transcribes the speech, if there are no subtitles."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from vidid.errors import UsageError
from vidid.intervals import Interval
from vidid.models.loader import Models
from vidid.progress import Reporter
from vidid.records import Cue, Speech, Word
from vidid.settings import Settings
from vidid.stages.declaration import VIDEO, Stage
from vidid.stages.job import Job
from vidid.store import layout
from vidid.store.writer import Staging

if TYPE_CHECKING:
    from vidid.speech.transcription import Window
    from vidid.store.journal import Journal


def words(job: Job, out: Staging) -> None:
    found = []
    if job.settings.transcribe and not job.folder.read(layout.CUES, Cue):
        from vidid.speech.transcription import Window

        voiced = [(each.start, each.end) for each in job.folder.read(layout.VOICED, Speech)]
        found = hear_words(job.video, voiced, job.settings, job.models, job.reporter, out.journal(Window))
    out.records(layout.WORDS, found)


def hear_words(
    path: Path,
    voiced: Sequence[Interval],
    settings: Settings,
    models: Models,
    reporter: Reporter,
    journal: Journal[Window],
) -> list[Word]:
    from vidid.media.audio import read_sound
    from vidid.media.photographs import cast_photographs
    from vidid.models.speech_detector import SAMPLE_RATE
    from vidid.speech.transcription import transcribe

    if not voiced:
        return []
    whisper = models.whisper(settings.transcriber)
    if settings.language and settings.language not in (whisper.languages or {"en"}):
        raise UsageError(
            f"--language {settings.language}: {settings.transcriber} does not know it. Give a code such as en."
        )
    cast = cast_photographs(Path(settings.cast)) if settings.cast and Path(settings.cast).exists() else []
    names = [*(name for name, _ in cast), *(key.partition(":")[2].replace("_", " ") for key in settings.vocabulary)]
    hint = ", ".join(dict.fromkeys(names)) + "." * bool(names)
    with reporter.task("Transcribing", voiced[-1][1]) as advance:
        sound = partial(read_sound, path, SAMPLE_RATE, settings.audio_track)
        windows = transcribe(sound, voiced, whisper, settings.language, hint, journal, advance)
    reporter.notice(f"Language: {windows[0].language}")
    return [word for window in windows for word in window.words]


STAGE = Stage(
    words,
    "extract",
    inputs=(VIDEO, "subtitles", "sound"),
    files=(layout.WORDS,),
    settings=("transcribe", "transcriber", "language"),
    models=("transcriber",),
)
