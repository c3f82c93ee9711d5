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
SILENCE = 1e-3
ASIDE = Disposition.visual_impaired | Disposition.comment
CANCELLED, PHASE_MEMORY = 0.1, 0.98
"""Stereo is out of phase if its sum has lately had this share of its difference's energy, as each frame leaves."""


def sound_stream(container: InputContainer, path: Path, track: int | None) -> AudioStream | None:
    """The track asked for, from 1. Otherwise the default one, unless it is a commentary, a description or silent."""
    streams = container.streams.audio
    if track and track > len(streams):
        raise InputError(f"{path}: has no sound track {track}, only {len(streams)}. Give another --audio-track.")
    usable = [stream for stream in (streams[track - 1 : track] if track else streams) if stream.codec_context]
    usable.sort(key=lambda s: (bool(s.disposition & ASIDE), not s.disposition & Disposition.default))
    heard = (stream for stream in usable if len(usable) == 1 or not _is_silent(path, stream.index))
    return next(heard, usable[0] if usable else None)


def other_sound_tracks(path: Path) -> list[int]:
    """From 1: all but the one that is taken unasked, and any commentary or description."""
    with open_container(path) as container:
        main = sound_stream(container, path, None)
        return [
            number
            for number, stream in enumerate(container.streams.audio, 1)
            if main and stream.index != main.index and stream.codec_context and not stream.disposition & ASIDE
        ]


def _is_silent(path: Path, index: int) -> bool:
    """Broadcast files often have tracks with nothing on them."""
    with open_container(path) as container:
        resampler, frames = AudioResampler("fltp"), decode(container, container.streams[index], lambda: None)
        try:
            return not any(
                np.abs(x.to_ndarray()).max() > SILENCE for frame in frames for x in resampler.resample(frame)
            )
        except ValueError:  # its layout changes midway, so it is in use
            return False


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
        energies = np.zeros(2)
        for frame in decode(container, stream, lambda: None):
            shape = (frame.format.name, frame.layout.name, frame.sample_rate)
            if shape not in resamplers:
                resamplers = {
                    shape: AudioResampler("fltp", "stereo" if frame.layout.nb_channels == 2 else "mono", rate)
                }
            for resampled in resamplers[shape].resample(frame):
                mono, *others = channels = resampled.to_ndarray().astype(np.float32)
                if others:
                    mixes = np.stack([channels[0] + channels[1], channels[0] - channels[1]]) * np.float32(0.5**0.5)
                    energies = PHASE_MEMORY * energies + (mixes**2).sum(axis=1)
                    mono = mixes[int(energies[0] < CANCELLED * energies[1])]
                yield (None if resampled.time is None else resampled.time - zero), mono
