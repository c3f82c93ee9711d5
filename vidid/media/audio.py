"""The sound as blocks of mono samples that start at zero on the player's clock."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from av.audio.resampler import AudioResampler
from av.audio.stream import AudioStream
from av.container import InputContainer
from av.stream import Disposition
from numpy.typing import NDArray

from vidid.errors import InputError
from vidid.media.container import JUMP_SECONDS, clock_start, decode, open_container

BLOCK_SECONDS = 10
SLIP_SECONDS = 0.05
"""Timestamps further than this from the count of samples mean a hole or an overlap, not rounding."""


def sound_stream(container: InputContainer, path: Path, track: int | None) -> AudioStream | None:
    """The track asked for, from 1. Otherwise the default one, unless that is a commentary or a description."""
    streams = container.streams.audio
    if track and track > len(streams):
        raise InputError(f"{path}: has no sound track {track}, only {len(streams)}. Give another --audio-track.")
    aside = Disposition.visual_impaired | Disposition.comment
    usable = [stream for stream in (streams[track - 1 : track] if track else streams) if stream.codec_context]
    return min(
        usable, key=lambda s: (bool(s.disposition & aside), not s.disposition & Disposition.default), default=None
    )


def read_sound(path: Path, rate: int, track: int | None = None) -> Iterator[NDArray[np.float32]]:
    """Silence stands in for a late start or a hole. A video without sound gives nothing."""
    block: list[NDArray[np.float32]] = []
    filled = position = lost = 0
    for time, samples in _timed_samples(path, rate, track):
        slip = 0 if time is None else round(time * rate) + lost - position
        if slip < -JUMP_SECONDS * rate and position:
            lost, slip = lost - slip, 0
        if slip > SLIP_SECONDS * rate:
            yield from block
            block, filled = [], 0
            for done in range(0, slip, BLOCK_SECONDS * rate):
                yield np.zeros(min(slip - done, BLOCK_SECONDS * rate), np.float32)
            position += slip
        elif slip < -SLIP_SECONDS * rate:
            samples = samples[-slip:]
        block.append(samples)
        position += len(samples)
        filled += len(samples)
        if filled >= BLOCK_SECONDS * rate:
            yield np.concatenate(block)
            block, filled = [], 0
    yield from block


def _timed_samples(path: Path, rate: int, track: int | None) -> Iterator[tuple[float | None, NDArray[np.float32]]]:
    with open_container(path) as container:
        if (stream := sound_stream(container, path, track)) is None:
            return
        zero = clock_start(container)
        resamplers: dict[tuple[str, str, int], AudioResampler] = {}  # a broadcast may change layout midway
        for frame in decode(container, stream, lambda: None):
            shape = (frame.format.name, frame.layout.name, frame.sample_rate)
            if shape not in resamplers:
                resamplers = {shape: AudioResampler("flt", "mono", rate)}
            for mono in resamplers[shape].resample(frame):
                yield (
                    (None if mono.time is None else mono.time - zero),
                    mono.to_ndarray()[0].astype(np.float32),
                )
