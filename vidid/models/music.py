"""How likely 0.7 s of sound is to be music, not speech or noise: inaSpeechSegmenter's network (Doukhan et al. 2018)."""

from functools import cache
from pathlib import Path

import numpy as np

from vidid.models.batching import RowNetwork
from vidid.models.speech_detector import SAMPLE_RATE
from vidid.vectors import Vectors

# The spectrum that it was trained on.
WINDOW, HOP, FFT_SIZE, FRAMES = 400, 160, 512, 68
PRE_EMPHASIS = 0.97
LOWEST_HERTZ, BANDS, BANDS_USED = 100, 24, 21
CLIP_SAMPLES = WINDOW + (FRAMES - 1) * HOP
MUSIC = 1
"""Its place among the outputs, between speech and noise."""


class MusicDetector:
    def __init__(self, path: Path, device: str) -> None:
        self._network = RowNetwork(path, device, threads=1)

    def __call__(self, bands: Vectors) -> Vectors:
        """One probability for each clip's `log_bands`. Loudness makes no difference to it."""
        bands = bands - bands.mean(axis=(1, 2), keepdims=True)
        bands /= bands.std(axis=(1, 2), keepdims=True) + 1e-6
        return self._network(bands)[:, MUSIC]


def log_bands(clips: Vectors) -> Vectors:
    """(clips, FRAMES, BANDS_USED), for rows of CLIP_SAMPLES."""
    emphasised = clips - PRE_EMPHASIS * np.pad(clips, ((0, 0), (1, 0)), "edge")[:, :-1]
    windows = np.lib.stride_tricks.sliding_window_view(emphasised, WINDOW, axis=1)[:, ::HOP]
    power = np.abs(np.fft.rfft(windows * np.hanning(WINDOW).astype(np.float32), FFT_SIZE)) ** 2
    return np.log(power @ _filters() + 1e-20).astype(np.float32)


@cache
def _filters() -> Vectors:
    """Triangles of equal area on HTK's mel scale. As in SIDEKIT, each lacks its last bin."""
    edges = np.geomspace(700 + LOWEST_HERTZ, 700 + SAMPLE_RATE / 2, BANDS + 2) - 700
    low, middle, high = edges[:-2], edges[1:-1], edges[2:]
    hertz = np.fft.rfftfreq(FFT_SIZE, 1 / SAMPLE_RATE)[:, None]
    triangles = np.minimum((hertz - low) / (middle - low), (high - hertz) / (high - middle)).clip(0)
    triangles[hertz + SAMPLE_RATE / FFT_SIZE > high] = 0
    return (triangles * 2 / (high - low))[:, :BANDS_USED].astype(np.float32)
