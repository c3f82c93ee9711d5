"""Finds when music plays, for the captions."""

from vidid.media.audio import read_sound
from vidid.models.registry import MUSIC
from vidid.models.speech_detector import SAMPLE_RATE
from vidid.speech.music import find_music, heard_clips
from vidid.stages.declaration import VIDEO
from vidid.stages.job import Job
from vidid.store import layout


def run(job: Job) -> None:
    sound = read_sound(job.read(VIDEO), SAMPLE_RATE, job.audio_track)
    with job.reporter.task("Listening for music"):
        clips = list(heard_clips(sound, job.model(MUSIC)))
    job.write(layout.SOUNDS, find_music(clips))
