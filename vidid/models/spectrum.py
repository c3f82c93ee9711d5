"""The mel spectrum of 16 kHz sound, as Whisper and the voice encoder both take it: 25 ms every 10 ms."""

from functools import cache

import numpy as np

from vidid.vectors import Vectors

WINDOW, HOP = 400, 160


def mel_power(sound: Vectors, bands: int) -> Vectors:
    """(frames, bands)"""
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(sound, WINDOW // 2, "reflect"), WINDOW)[::HOP]
    spectrum = np.fft.rfft(windows * np.hanning(WINDOW + 1)[:-1].astype(np.float32))
    return (np.abs(spectrum) ** 2 @ _filters(bands)).astype(np.float32)


@cache
def _filters(bands: int) -> Vectors:
    """Slaney's: triangles of equal area, evenly spaced below 1 kHz and logarithmically above."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(8) / step, bands + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    hertz, (low, middle, high) = np.fft.rfftfreq(WINDOW, 1 / 16_000)[:, None], (edges[:-2], edges[1:-1], edges[2:])
    triangles = np.minimum((hertz - low) / (middle - low), (high - hertz) / (high - middle)).clip(0)
    return (triangles * 2 / (high - low)).astype(np.float32)
