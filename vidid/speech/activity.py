"""When someone is speaking, by the sound alone.

Two networks have an equal say. Silero passes over quiet and distant speech and takes bangs for words, and pyannote's
segmenter takes some music for speech, but they seldom err together.
"""

from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

import numpy as np

from vidid.ahead import in_lanes
from vidid.intervals import Interval, union
from vidid.media.audio import read_sound
from vidid.models.batching import lanes
from vidid.models.segmenter import CHUNK_SECONDS, FRAME_SECONDS, FRAMES, Segmenter
from vidid.models.speech_detector import SAMPLE_RATE, WINDOW, SpeechDetector
from vidid.speech.recording import Recording, recorded
from vidid.vectors import Vectors

LIKELY, SURE = 0.35, 0.6
"""Speech stays above the first probability and somewhere reaches the second, which neither network can give alone."""
MIN_SPEECH_SECONDS = 0.15
"""Shorter bursts are clicks and bangs."""
BREATH_SECONDS = 0.3
"""A pause no longer than this is part of the utterance."""


def speech_in(path: Path, detector: SpeechDetector, segmenter: Segmenter, track: int | None = None) -> list[Interval]:
    with recorded(read_sound(path, SAMPLE_RATE, track)) as sound:
        return detect_speech(sound, detector, segmenter)


def detect_speech(sound: Recording, detector: SpeechDetector, segmenter: Segmenter) -> list[Interval]:
    chunks = [(start, start + CHUNK_SECONDS) for start in np.arange(0, sound.seconds, CHUNK_SECONDS).tolist()]
    by_window = np.array(list(detector(sound.blocks())))
    middles = (np.arange(FRAMES) + 0.5) * FRAME_SECONDS

    def heard(chunk: Interval) -> tuple[Vectors, Vectors | None]:
        """The segmenter is asked only if its answer could make the speech sure."""
        first = by_window[((chunk[0] + middles) * SAMPLE_RATE / WINDOW).astype(int).clip(max=len(by_window) - 1)]
        return first, segmenter.speech(sound[chunk]) if (first.max() + 1) / 2 >= SURE else None

    chances: list[float] = []
    for chunk, (first, second) in zip(chunks, in_lanes(heard, chunks, lanes("cpu")), strict=True):
        if second is None:
            could_go_on = bool(chances) and chances[-1] >= LIKELY
            second = segmenter.speech(sound[chunk]) if could_go_on else np.zeros_like(first)
        chances += ((first + second) / 2).tolist()
    return voiced(chances[: int(sound.seconds / FRAME_SECONDS)], FRAME_SECONDS)


def voiced(probabilities: Iterable[float], window_seconds: float) -> list[Interval]:
    """The stretches of speech in a run of per-window probabilities."""
    runs: list[Interval] = []
    first = 0
    for is_likely, group in groupby(probabilities, key=lambda probability: probability >= LIKELY):
        run = list(group)
        if is_likely and max(run) >= SURE:
            runs.append((first * window_seconds, (first + len(run)) * window_seconds))
        first += len(run)
    return [(round(a, 3), round(b, 3)) for a, b in union(runs, BREATH_SECONDS) if b - a >= MIN_SPEECH_SECONDS]
