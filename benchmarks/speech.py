"""Word error rate and speed beside the same Whisper through transformers, and the diarisation of real meetings.

python benchmarks/speech.py SHARED [words|speakers]
"""

import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from vidid.media.audio import read_sound
from vidid.media.subtitles import read_subtitles
from vidid.metrics.speech import plain_words, read_turns, score_speakers, score_words
from vidid.models.loader import Models
from vidid.models.registry import SILERO, VOICES, WHISPER
from vidid.settings import Settings
from vidid.speech.activity import detect_speech
from vidid.speech.diarisation import diarise
from vidid.speech.excerpts import excerpts
from vidid.speech.transcription import Window, transcribe, windows
from vidid.store.journal import Journal

TUNING = ("dev00", "dev01", "trn03", "trn04")
"""The excerpts that set the thresholds."""


def words(shared: Path, models: Models) -> None:
    import transformers

    name = Settings().transcriber
    processor = transformers.WhisperProcessor.from_pretrained(name)
    original = transformers.WhisperForConditionalGeneration.from_pretrained(name)
    whisper = models.open(WHISPER, name)
    for film in (shared / "footage/tos_opening.mp4", shared / "footage/sintel.mp4"):
        cues, began = read_subtitles(film.with_suffix(".srt")), time.perf_counter()
        voiced = detect_speech(film, models.open(SILERO))
        with TemporaryDirectory() as folder:
            journal = Journal(Path(folder, "journal"), Window)
            heard = transcribe(partial(read_sound, film, 16_000), voiced, whisper, None, "", journal, lambda time: None)
        ours = [word for window in heard for word in window.words]
        seconds, theirs = time.perf_counter() - began, ""
        for spans in windows(voiced):
            sound = np.concatenate(list(excerpts(read_sound(film, 16_000), spans)))
            features = processor(sound, sampling_rate=16_000, return_tensors="pt").input_features
            theirs += processor.batch_decode(
                original.generate(features, language="en", max_new_tokens=120), skip_special_tokens=True
            )[0]
        truth = plain_words(" ".join(cue.text for cue in cues))
        stray = [x.text for x in ours if not any(cue.start - 2 < x.start < cue.end + 2 for cue in cues)]
        print(
            film.name,
            f"{seconds:.1f} s",
            score_words(truth, plain_words(" ".join(x.text for x in ours))),
            "stray:",
            stray,
        )
        print("  transformers, on the same windows:", score_words(truth, plain_words(theirs)))


def speakers(shared: Path, models: Models) -> None:
    pairs = {}
    for name, truth in read_turns(shared / "meetings/speakers.rttm").items():
        path = shared / f"meetings/{name}.flac"
        pairs[name] = (
            truth,
            diarise(read_sound(path, 16_000), detect_speech(path, models.open(SILERO)), models.open(VOICES)),
        )
    for title, is_tuning in (("set the thresholds", True), ("held out", False)):
        print(title, score_speakers([pair for name, pair in pairs.items() if (name in TUNING) == is_tuning]))


if __name__ == "__main__":
    for measure in (words, speakers):
        if measure.__name__ in (sys.argv[2:] or [measure.__name__]):
            measure(Path(sys.argv[1]), Models("cpu"))
