"""Finds when anyone speaks in the sound, and on which track."""

from vidid.intervals import Interval, total
from vidid.media.audio import other_sound_tracks
from vidid.models.registry import SEGMENTER, SILERO
from vidid.records import Speech
from vidid.speech.activity import speech_in
from vidid.stages.declaration import VIDEO
from vidid.stages.job import Job
from vidid.store import layout

STRAY_SECONDS = 2.0
"""So much may pass for speech on a track that has none."""


def run(job: Job) -> None:
    heard = _speech_on(job, job.settings.audio_track)
    in_its_place = []
    if not job.settings.audio_track and total(heard) < STRAY_SECONDS:
        for track in other_sound_tracks(job.read(VIDEO)):  # a screen recorder puts the microphone on the second
            if total(other := _speech_on(job, track)) >= STRAY_SECONDS:
                choice = f"so track {track} is used. --audio-track chooses another."
                job.warn(f"{job.source.path}: its main sound track has no speech, {choice}")
                heard, in_its_place = other, [track]
                break
    job.write(layout.VOICED, [Speech(start, end, None, None, "sound") for start, end in heard])
    job.write(layout.SPEECH_TRACK, in_its_place)


def _speech_on(job: Job, track: int | None) -> list[Interval]:
    with job.reporter.task("Listening for speech"):
        return speech_in(job.read(VIDEO), job.model(SILERO), job.model(SEGMENTER), track)
