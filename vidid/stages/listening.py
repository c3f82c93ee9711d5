"""The stages that find speech."""

from pathlib import Path

from vidid.extract import speech as rules
from vidid.intervals import Interval
from vidid.models.loader import Models
from vidid.records import Cue, Speech
from vidid.stages.job import CUES, VOICED, Job
from vidid.store.writing import Staging


def subtitles(job: Job, out: Staging) -> None:
    from vidid.media.subtitles import read_embedded, read_subtitles

    cues: list[Cue] = []
    if job.subtitles and job.subtitles.exists():
        job.reporter.notice(f"Subtitles: {job.subtitles}")
        cues = read_subtitles(job.subtitles, job.reporter.notice)
    elif job.subtitles:
        cues = job.folder.read(CUES, Cue)
    elif job.settings.subs:
        cues = read_embedded(job.video, job.settings.subs_lang, job.warn) or []
        job.reporter.notice("Subtitles: the video's own track" if cues else "No subtitles: going by the sound")
    out.records(CUES, cues)


def listen(video: Path, models: Models, track: int | None = None) -> list[Interval]:
    from vidid.media.audio import read_sound
    from vidid.models.voice_activity import SAMPLE_RATE, WINDOW

    return rules.voiced(models.voice(read_sound(video, SAMPLE_RATE, track)), WINDOW / SAMPLE_RATE)


def sound(job: Job, out: Staging) -> None:
    with job.reporter.task("Listening for speech"):
        heard = listen(job.video, job.models, job.settings.audio_track)
    out.records(VOICED, [Speech(start, end, None, None, "sound") for start, end in heard])


def speech(job: Job, out: Staging) -> None:
    heard = [(each.start, each.end) for each in job.folder.read(VOICED, Speech)]
    out.records("speech.jsonl", rules.speech(job.folder.read(CUES, Cue), heard))
