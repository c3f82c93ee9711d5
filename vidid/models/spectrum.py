"""Mel spectra of 16 kHz sound: 25 ms every 10 ms."""

from functools import cache

import numpy as np

from vidid.vectors import Vectors

WINDOW, HOP = 400, 160
KALDI_FFT, KALDI_EMPHASIS, KALDI_LOWEST_HERTZ = 512, 0.97, 20


def mel_power(sound: Vectors, bands: int) -> Vectors:
    """(frames, bands), as Whisper and GE2E take it."""
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(sound, WINDOW // 2, "reflect"), WINDOW)[::HOP]
    spectrum = np.fft.rfft(windows * np.hanning(WINDOW + 1)[:-1].astype(np.float32))
    return (np.abs(spectrum) ** 2 @ _filters(bands)).astype(np.float32)


def kaldi_log_mel(sound: Vectors, bands: int) -> Vectors:
    """(frames, bands), as WeSpeaker takes it: Kaldi's filterbank of 16-bit samples, with a Hamming window."""
    windows = np.lib.stride_tricks.sliding_window_view(sound * 2**15, WINDOW)[::HOP]
    windows = windows - windows.mean(axis=1, keepdims=True)
    earlier = np.pad(windows[:, :-1], ((0, 0), (1, 0)), "edge")
    spectrum = np.fft.rfft((windows - KALDI_EMPHASIS * earlier) * np.hamming(WINDOW), KALDI_FFT)
    power = np.abs(spectrum) ** 2 @ _kaldi_filters(bands)
    return np.log(np.maximum(power, np.finfo(np.float32).eps)).astype(np.float32)


@cache
def _kaldi_filters(bands: int) -> Vectors:
    """Triangles of equal height on HTK's mel scale."""
    mels = np.log1p(np.fft.rfftfreq(KALDI_FFT, 1 / 16_000) / 700)[:, None]
    edges, width = np.linspace(np.log1p(KALDI_LOWEST_HERTZ / 700), mels[-1, 0], bands + 2, retstep=True)
    return (1 - np.abs(mels - edges[1:-1]) / width).clip(0).astype(np.float32)


@cache
def _filters(bands: int) -> Vectors:
    """Slaney's: triangles of equal area, evenly spaced below 1 kHz and logarithmically above."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(8) / step, bands + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    hertz, (low, middle, high) = np.fft.rfftfreq(WINDOW, 1 / 16_000)[:, None], (edges[:-2], edges[1:-1], edges[2:])
    triangles = np.minimum((hertz - low) / (middle - low), (high - hertz) / (high - middle)).clip(0)
    return (triangles * 2 / (high - low)).astype(np.float32)
