"""Silero VAD: how likely each 32 ms of sound is to be speech."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vidid.models.runtime import Session

SAMPLE_RATE = 16_000
WINDOW = 512
LEAD_IN = 64
"""Samples of the previous window that the network hears before each window."""


class SpeechDetector:
    def __init__(self, path: Path, device: str) -> None:
        # A small recurrent network: a GPU or a second thread would only slow it.
        self._session = Session(path, device, threads=1)

    def __call__(self, blocks: Iterable[NDArray[np.float32]]) -> Iterator[float]:
        """One probability per window, for blocks of mono sound of any length."""
        hidden = cell = np.zeros((1, 1, 128), np.float32)
        waiting = np.zeros(LEAD_IN, np.float32)
        for block in blocks:
            waiting = np.concatenate([waiting, block])
            if count := (len(waiting) - LEAD_IN) // WINDOW:
                windows = np.lib.stride_tricks.sliding_window_view(waiting, LEAD_IN + WINDOW)[::WINDOW]
                speech, hidden, cell = self._session.run({"input": windows.copy(), "h": hidden, "c": cell})
                waiting = waiting[count * WINDOW :]
                yield from speech.tolist()
