"""Word error rate and time beside faster-whisper, and diarisation error, on recordings such as speech_cases.py makes.

python benchmarks/speech.py words FOLDER [--transcriber MODEL] [--faster-whisper PYTHON MODEL_FOLDER]
python benchmarks/speech.py speakers FOLDER

For words, each NAME.wav has its NAME.txt. For speakers, truth.rttm has them all. Times are the process's CPU time
without loading the models, on one thread. faster-whisper needs a Python of its own.
"""

import argparse
import json
import os
import subprocess
import time
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

from vidid.intervals import intersection, spans, total, union
from vidid.media.audio import read_sound
from vidid.metrics.speech import plain_words, read_turns, score_speakers, score_words
from vidid.models.loader import Models
from vidid.models.registry import SEGMENTER, SILERO, VOICES, WHISPER
from vidid.settings import Settings
from vidid.speech.activity import detect_speech
from vidid.speech.diarisation import diarise
from vidid.speech.recording import recorded
from vidid.speech.transcription import Transcriber, Window, wordless
from vidid.store.journal import Journal

FASTER_WHISPER = """
import json, sys, time
from faster_whisper import WhisperModel
model = WhisperModel(sys.argv[1], "cpu", compute_type="int8", cpu_threads=1)
for path in sys.argv[2:]:
    began = time.process_time()
    segments, _ = model.transcribe(path, beam_size=1, vad_filter=True, word_timestamps=True)
    print(json.dumps(["".join(segment.text for segment in segments), time.process_time() - began]))
"""


def words(paths: list[Path], models: Models, transcriber: str, faster_whisper: list[str] | None) -> None:
    whisper, detectors = models.open(WHISPER, transcriber), (models.open(SILERO), models.open(SEGMENTER))
    results = []
    for path in paths:
        began = time.process_time()
        with recorded(read_sound(path, 16_000)) as sound, TemporaryDirectory() as folder:
            voiced = detect_speech(sound, *detectors)
            journal = Journal(Path(folder, "journal"), Window)
            heard = Transcriber(sound, voiced, whisper).transcribe(journal, lambda time: None)
        results.append((" ".join(word.text for word in heard), time.process_time() - began))
        languages = [language for language, _ in groupby(word.language for word in heard)]
        print(f"{path.stem}: {languages}, without words: {wordless(voiced, heard)}")
    report("vidid", paths, results)
    if faster_whisper:
        python, model = faster_whisper
        printed = subprocess.check_output([python, "-c", FASTER_WHISPER, model, *paths])
        report("faster-whisper", paths, [json.loads(line) for line in printed.splitlines()])


def report(name: str, paths: list[Path], results: list[tuple[str, float]]) -> None:
    errors = count = 0
    for path, (text, seconds) in zip(paths, results, strict=True):
        score = score_words(plain_words(path.with_suffix(".txt").read_text("utf-8")), plain_words(text))
        errors += score.errors
        count += score.words
        print(f"  {path.stem}: {score.errors} of {score.words}, {seconds:.1f} s: {text}")
    print(f"{name}: {errors / count:.1%} of {count} words, {sum(seconds for _, seconds in results):.1f} s", flush=True)


def speakers(paths: list[Path], models: Models) -> None:
    """Recordings whose names differ only in their numbers are scored together."""
    truth = read_turns(paths[0].with_name("truth.rttm"))
    detectors = models.open(SILERO), models.open(SEGMENTER)
    for kind, group in groupby(paths, key=lambda path: path.stem.rstrip("0123456789")):
        pairs = []
        for path in group:
            with recorded(read_sound(path, 16_000)) as sound:
                turns = diarise(sound, detect_speech(sound, *detectors), *detectors, models.open(VOICES))
            pairs.append((truth[path.stem], turns))
        spoken = sum(total(union(spans(true))) for true, _ in pairs)
        heard = sum(total(intersection(union(spans(true)), union(spans(found)))) for true, found in pairs)
        print(kind, score_speakers(pairs), f"no voice is heard in {1 - heard / spoken:.1%} of the time that has one")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("measure", choices=["words", "speakers"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--transcriber", default=Settings().transcriber)
    parser.add_argument("--faster-whisper", nargs=2)
    given = parser.parse_args()
    os.environ["VIDID_THREADS"] = "1"
    recordings = sorted(given.folder.glob("*.wav"))
    if given.measure == "words":
        words(recordings, Models("cpu"), given.transcriber, given.faster_whisper)
    else:
        speakers(recordings, Models("cpu"))
