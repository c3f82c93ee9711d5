"""When someone is speaking, by the sound alone.

Two networks have an equal say. Silero passes over quiet and distant speech and takes bangs for words, and pyannote's
segmenter takes some music for speech, but they seldom err together.
"""

from collections.abc import Iterable

import numpy as np

from vidid.intervals import Interval, union
from vidid.models.segmenter import CHUNK_SECONDS, FRAME_SECONDS, FRAMES, Segmenter
from vidid.models.speech_detector import SAMPLE_RATE, WINDOW, SpeechDetector
from vidid.speech.recording import Recording

ONSET, RELEASE = 0.6, 0.35
"""Speech starts above the first probability and ends below the second, so that it does not flicker.
Neither network alone can start it."""
MIN_SPEECH_SECONDS = 0.15
"""Shorter bursts are clicks and bangs."""
BREATH_SECONDS = 0.3
"""A pause no longer than this is part of the utterance."""


def detect_speech(sound: Recording, detector: SpeechDetector, segmenter: Segmenter) -> list[Interval]:
    chunks = [(start, start + CHUNK_SECONDS) for start in np.arange(0, sound.seconds, CHUNK_SECONDS).tolist()]
    by_window = np.array(list(detector(sound.blocks())))
    chances: list[float] = []
    for chunk in chunks:
        middles = chunk[0] + (np.arange(FRAMES) + 0.5) * FRAME_SECONDS
        first = by_window[(middles * SAMPLE_RATE / WINDOW).astype(int).clip(max=len(by_window) - 1)]
        could_start = (first.max() + 1) / 2 >= ONSET
        could_go_on = bool(chances) and chances[-1] >= RELEASE
        second = segmenter.speech(sound[chunk]) if could_start or could_go_on else 0
        chances += ((first + second) / 2).tolist()
    return voiced(chances[: int(sound.seconds / FRAME_SECONDS)], FRAME_SECONDS)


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
