"""Tells the voices apart, and says which of them says what."""

from vidid.intervals import spans, union
from vidid.media.audio import read_sound
from vidid.models.registry import SEGMENTER, SILERO, VOICES
from vidid.models.speech_detector import SAMPLE_RATE
from vidid.speech.diarisation import diarise
from vidid.speech.language import utterances_of
from vidid.speech.recording import recorded
from vidid.speech.subtitled import subtitled, worth_hearing
from vidid.stages.declaration import VIDEO
from vidid.stages.job import Job
from vidid.store import layout


def run(job: Job) -> None:
    spoken = [line for line in job.read(layout.DIALOGUE) if line.text]
    speech = worth_hearing(spans(job.read(layout.VOICED)), union(spans(spoken)))
    blocks = read_sound(job.read(VIDEO), SAMPLE_RATE, job.audio_track) if speech else []
    with job.reporter.task("Telling voices apart"), recorded(blocks) as sound:
        turns = diarise(sound, speech, job.model(SILERO), job.model(SEGMENTER), job.model(VOICES))
    job.write(layout.TURNS, turns)
    words = job.read(layout.WORDS)
    job.write(layout.HEARD, utterances_of(words, turns) if words else subtitled(spoken, job.read(layout.CUES), turns))
