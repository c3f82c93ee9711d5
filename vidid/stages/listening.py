"""The stages that find speech."""

from vidid.extract import speech as rules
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


def sound(job: Job, out: Staging) -> None:
    from vidid.media.audio import read_sound
    from vidid.models.voice_activity import SAMPLE_RATE, WINDOW

    with job.reporter.task("Listening for speech"):
        heard = rules.voiced(job.models.voice(read_sound(job.video, SAMPLE_RATE)), WINDOW / SAMPLE_RATE)
    out.records(VOICED, [Speech(start, end, None, None, "sound") for start, end in heard])


def speech(job: Job, out: Staging) -> None:
    heard = [(each.start, each.end) for each in job.folder.read(VOICED, Speech)]
    out.records("speech.jsonl", rules.speech(job.folder.read(CUES, Cue), heard))
