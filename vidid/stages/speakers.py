"""Tells the voices apart, and says which of them says what."""

from collections.abc import Sequence
from pathlib import Path

from vidid.intervals import Interval, union
from vidid.models.loader import Models
from vidid.records import Cue, Speech, Turn, Utterance, Word
from vidid.settings import Settings
from vidid.stages.declaration import VIDEO, Stage
from vidid.stages.job import Job
from vidid.store import layout
from vidid.store.writer import Staging


def speakers(job: Job, out: Staging) -> None:
    from vidid.speech.captions import transcribed
    from vidid.speech.subtitled import subtitled, worth_hearing

    folder = job.folder
    words, spoken = folder.read(layout.WORDS, Word), [each for each in folder.dialogue() if each.text]
    voiced = [(each.start, each.end) for each in folder.read(layout.VOICED, Speech)]
    with job.reporter.task("Telling voices apart"):
        turns = hear_turns(
            job.video, worth_hearing(voiced, union((x.start, x.end) for x in spoken)), job.settings, job.models
        )
    out.records(layout.TURNS, turns)
    heard: list[Utterance] = (
        transcribed(words, turns) if words else subtitled(spoken, folder.read(layout.CUES, Cue), turns)
    )
    out.records(layout.HEARD, heard)


def hear_turns(path: Path, speech: Sequence[Interval], settings: Settings, models: Models) -> list[Turn]:
    from vidid.media.audio import read_sound
    from vidid.models.speech_detector import SAMPLE_RATE
    from vidid.speech.speakers import diarise

    return diarise(read_sound(path, SAMPLE_RATE, settings.audio_track), speech, models.voices(settings.voice_model))


STAGE = Stage(
    speakers,
    "extract",
    inputs=(VIDEO, "subtitles", "sound", "words", "speech"),
    files=(layout.TURNS, layout.HEARD),
    settings=("voice_model",),
    models=("ge2e",),
)
