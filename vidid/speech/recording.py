"""A film's sound, decoded once and kept on disk, so that any stretch can be heard again and none is held in memory."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from threading import Lock
from typing import IO

import numpy as np

from vidid.intervals import Interval
from vidid.media.audio import BLOCK_SECONDS
from vidid.models.speech_detector import SAMPLE_RATE
from vidid.vectors import Vectors

SAMPLE = np.dtype(np.float16)


class Recording:
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._reading = file, Lock()
        self.seconds = file.tell() / SAMPLE.itemsize / SAMPLE_RATE

    def __getitem__(self, span: Interval) -> Vectors:
        """What lies past the end of the sound is silence."""
        start, end = (round(time * SAMPLE_RATE) for time in span)
        with self._reading:
            self._file.seek(start * SAMPLE.itemsize)
            samples = np.frombuffer(self._file.read((end - start) * SAMPLE.itemsize), SAMPLE)
        return np.pad(samples.astype(np.float32), (0, end - start - len(samples)))

    def blocks(self) -> Iterator[Vectors]:
        """All of it, and silence to the end of the last block."""
        for start in range(0, math.ceil(self.seconds), BLOCK_SECONDS):
            yield self[start, start + BLOCK_SECONDS]

    def joined(self, spans: Iterable[Interval]) -> Vectors:
        return np.concatenate([self[span] for span in spans])


@contextmanager
def recorded(blocks: Iterable[Vectors]) -> Iterator[Recording]:
    with TemporaryFile() as file:
        for block in blocks:
            file.write(block.astype(SAMPLE).tobytes())
        yield Recording(file)
