"""The stages that find speech."""

from pathlib import Path

from msgspec.structs import replace

from vidid.extract import speech as rules
from vidid.extract.misfit import find_misfit
from vidid.intervals import Interval
from vidid.models.loader import Models
from vidid.records import Cue, Speech
from vidid.stages.job import CUES, CUES_AS_READ, VOICED, Job
from vidid.store.writing import Staging


def subtitles(job: Job, out: Staging) -> None:
    from vidid.media.subtitles import read_embedded, read_subtitles

    settings, offset = job.settings, job.settings.subs_offset
    cues: list[Cue] = []
    if job.subtitles and job.subtitles.exists():
        job.reporter.notice(f"Subtitles: {job.subtitles}")
        cues = read_subtitles(job.subtitles, job.reporter.notice, settings.subs_encoding)
    elif job.subtitles:
        cues = job.folder.read(CUES_AS_READ, Cue)
    elif settings.subs:
        cues = read_embedded(job.video, settings.subs_lang, job.warn, settings.subs_track) or []
        job.reporter.notice("Subtitles: the video's own track" if cues else "No subtitles: going by the sound")
    out.records(CUES_AS_READ, cues)
    out.records(
        CUES,
        (replace(c, start=max(0.0, round(c.start + offset, 3)), end=max(0.0, round(c.end + offset, 3))) for c in cues),
    )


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
    spoken = rules.speech(job.folder.read(CUES, Cue), heard)
    if misfit := find_misfit([(each.start, each.end) for each in spoken if each.text], heard, job.source.duration):
        offset = misfit.shift and round(job.settings.subs_offset + misfit.shift, 1)
        advice = f"Try --subs-offset {offset:g}." if offset is not None else "Are they this video's?"
        job.warn(f"{job.video}: its subtitles do not fit the sound. {advice}")
    out.records("speech.jsonl", spoken)
