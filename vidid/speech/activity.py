"""When someone is speaking, by the sound alone."""

from collections.abc import Iterable
from pathlib import Path

from vidid.intervals import Interval, union
from vidid.media.audio import read_sound
from vidid.models.speech_detector import SAMPLE_RATE, WINDOW, SpeechDetector

ONSET, RELEASE = 0.5, 0.3
"""Speech starts above the first probability and ends below the second, so that it does not flicker."""
MIN_SPEECH_SECONDS = 0.15
"""Shorter bursts are clicks and bangs."""
BREATH_SECONDS = 0.3
"""A pause no longer than this is part of the utterance."""


def detect_speech(path: Path, detector: SpeechDetector, track: int | None = None) -> list[Interval]:
    return voiced(detector(read_sound(path, SAMPLE_RATE, track)), WINDOW / SAMPLE_RATE)


def voiced(probabilities: Iterable[float], window_seconds: float) -> list[Interval]:
    """The stretches of speech in a run of per-window probabilities."""
    runs: list[Interval] = []
    speaking = False
    for index, probability in enumerate(probabilities):
        was_speaking, speaking = speaking, probability >= (RELEASE if speaking else ONSET)
        if speaking:
            start = runs.pop()[0] if was_speaking else index * window_seconds
            runs.append((start, (index + 1) * window_seconds))
    return [(round(a, 3), round(b, 3)) for a, b in union(runs, BREATH_SECONDS) if b - a >= MIN_SPEECH_SECONDS]
