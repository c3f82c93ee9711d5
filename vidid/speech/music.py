"""When music plays. A viewer cannot check a caption, so only a long, sure stretch counts."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from statistics import fmean
from typing import NamedTuple

import numpy as np

from vidid.ahead import in_lanes
from vidid.intervals import union
from vidid.models.batching import lanes
from vidid.models.music import CLIP_SAMPLES, MusicDetector, log_bands
from vidid.models.speech_detector import SAMPLE_RATE
from vidid.records import Sound
from vidid.vectors import Vectors

STEP_SECONDS = 0.5
LIKELY, SURE = 0.5, 0.8
"""A stretch is made of clips with the first probability, and is kept if their mean is the second."""
REST_SECONDS, SHORTEST_SECONDS = 1.0, 4.0
"""A stretch goes on over a short rest. A ring or a creak can pass for music, but not for this long."""
AUDIBLE = 10 ** (-55 / 20)
"""The RMS level below which a viewer at a usual volume hears nothing."""
LEAST_CHANGE_DECIBELS = 0.8
"""The network takes a mains hum for music. A steady sound's bands vary from clip to clip by less than this."""


class Clip(NamedTuple):
    probability: float
    decibels: Vectors
    """Of each band."""


def heard_clips(blocks: Iterable[Vectors], detector: MusicDetector) -> Iterator[Clip]:
    """One for each step."""

    def heard(clips: Vectors) -> list[Clip]:
        bands = log_bands(clips)
        probabilities = np.where(clips.std(axis=1) >= AUDIBLE, detector(bands), 0.0)
        return list(map(Clip, probabilities.tolist(), bands.mean(axis=1) * 10 / np.log(10)))

    return chain.from_iterable(in_lanes(heard, _clips(blocks), lanes("cpu")))


def _clips(blocks: Iterable[Vectors]) -> Iterator[Vectors]:
    """Those that each block completes."""
    step = round(STEP_SECONDS * SAMPLE_RATE)
    waiting = np.zeros(0, np.float32)
    for block in blocks:
        waiting = np.concatenate([waiting, block])
        if len(waiting) >= CLIP_SAMPLES:
            clips = np.lib.stride_tricks.sliding_window_view(waiting, CLIP_SAMPLES)[::step]
            waiting = waiting[len(clips) * step :]
            yield clips


def find_music(clips: Sequence[Clip]) -> list[Sound]:
    likely = [(place, place + 1) for place, clip in enumerate(clips) if clip.probability >= LIKELY]
    found = []
    for first, last in union(likely, bridge=REST_SECONDS / STEP_SECONDS):
        own = clips[int(first) : int(last)]
        start, end = first * STEP_SECONDS, last * STEP_SECONDS
        confidence = fmean(clip.probability for clip in own)
        if end - start >= SHORTEST_SECONDS and confidence >= SURE and _change(own) >= LEAST_CHANGE_DECIBELS:
            found.append(Sound(start, end, "music", round(confidence, 3)))
    return found


def _change(clips: Sequence[Clip]) -> float:
    """The usual distance of a band from its usual level. Medians, so that a click or a fade does not count."""
    levels = np.stack([clip.decibels for clip in clips])
    return float(np.median(np.abs(levels - np.median(levels, axis=0)), axis=0).mean())
