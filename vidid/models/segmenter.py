"""pyannote's segmentation network (Plaquet and Bredin 2023): which of up to three voices speak in 10 s of sound."""

from pathlib import Path

import numpy as np

from vidid.models.runtime import Session
from vidid.models.speech_detector import SAMPLE_RATE
from vidid.vectors import Vectors

CHUNK_SECONDS = 10.0
FRAME_SECONDS = 0.02
"""Of the answer, which is resampled so that the frames of overlapping chunks coincide."""
FRAMES = round(CHUNK_SECONDS / FRAME_SECONDS)
FIELD, STRIDE = 991, 270
"""The samples that one of the network's own frames hears, and those from one to the next."""
VOICES_OF_CLASS = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]], np.float32)


class Segmenter:
    def __init__(self, folder: Path, device: str) -> None:
        # It is recurrent, so a second thread would gain little.
        self._session = Session(folder / "model.onnx", device, threads=1)

    def __call__(self, chunk: Vectors) -> Vectors:
        """(FRAMES, 3): the chance that each voice speaks. The voices' order means nothing outside the chunk."""
        return self._classes(chunk) @ VOICES_OF_CLASS

    def speech(self, chunk: Vectors) -> Vectors:
        """(FRAMES,): the chance that anyone speaks."""
        return 1 - self._classes(chunk)[:, 0]

    def _classes(self, chunk: Vectors) -> Vectors:
        logs = self._session.run({"input_values": chunk[None, None]})[0][0]
        middles = (np.arange(FRAMES) + 0.5) * FRAME_SECONDS * SAMPLE_RATE
        nearest = np.rint((middles - FIELD / 2) / STRIDE).astype(int).clip(0, len(logs) - 1)
        return np.exp(logs[nearest])
