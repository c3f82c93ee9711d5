"""Joins the subtitles, or the transcribed words, with what was heard."""

from vidid.records import Cue, Speech, Word
from vidid.stages.declaration import Stage
from vidid.stages.job import Job
from vidid.store import layout
from vidid.store.writer import Staging


def speech(job: Job, out: Staging) -> None:
    from vidid.speech import cues
    from vidid.speech.sync import check_sync

    heard = [(each.start, each.end) for each in job.folder.read(layout.VOICED, Speech)]
    spoken = cues.speech(job.folder.read(layout.CUES, Cue), heard)
    if fault := check_sync([(each.start, each.end) for each in spoken if each.text], heard, job.source.duration):
        offset = fault.shift and round(job.settings.subs_offset + fault.shift, 1)
        advice = f"Try --subs-offset {offset:g}." if offset is not None else "Are they this video's?"
        job.warn(f"{job.video}: its subtitles do not fit the sound. {advice}")
    out.records(layout.SPEECH, spoken)
    written = []
    if words := job.folder.read(layout.WORDS, Word) if "words" in job.available else []:
        from vidid.speech.captions import transcribed

        written = cues.speech([Cue(x.start, x.end, x.text) for x in transcribed(words, [])], heard)
    out.records(layout.DIALOGUE, written)


STAGE = Stage(
    speech,
    "extract",
    inputs=("subtitles", "sound"),
    optional=("words",),
    files=(layout.SPEECH, layout.DIALOGUE),
)
