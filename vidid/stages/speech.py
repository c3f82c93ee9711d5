"""Joins the subtitles, or the transcribed words, with what was heard."""

from vidid.intervals import spans
from vidid.records import Cue
from vidid.speech import cues
from vidid.speech.language import utterances_of
from vidid.speech.sync import check_sync
from vidid.stages.job import Job
from vidid.store import layout


def run(job: Job) -> None:
    heard = spans(job.read(layout.VOICED))
    spoken = cues.speech(job.read(layout.CUES), heard, job.source.duration)
    if fault := check_sync(spans(line for line in spoken if line.text), heard, job.source.duration):
        offset = fault.shift and round(job.settings.subs_offset + fault.shift, 1)
        advice = f"Try --subs-offset {offset:g}." if offset is not None else "Are they this video's?"
        job.warn(f"{job.source.path}: its subtitles do not fit the sound. {advice}")
    job.write(layout.SPEECH, spoken)
    if words := job.optional(layout.WORDS):
        spoken = cues.speech([Cue(said.start, said.end, said.text) for said in utterances_of(words, [])], heard)
    job.write(layout.DIALOGUE, spoken)
