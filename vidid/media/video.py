"""The picture as a stream of frames, on the player's clock and the right way up."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray
from PIL import Image

from vidid.errors import InputError
from vidid.media.container import clock_start, decode, open_container, picture_stream

PICTURE_SIDE = 1280
"""The longer side, at most, of the pictures that faces are cut from."""
SKETCH_SIZE = (48, 27)
"""Small enough that grain and slight motion average out."""
DAMAGE_SECONDS = 5.0
"""Errors nearer together than this are one damaged stretch, with one warning."""


class _Scaler:
    """FFmpeg's scalers, kept from frame to frame because they are slow to set up."""

    def __init__(self, pixel_aspect: float) -> None:
        self._pixel_aspect = pixel_aspect
        self._small, self._large = VideoReformatter(), VideoReformatter()

    def sketch(self, frame: VideoFrame) -> NDArray[np.int16]:
        small = self._small.reformat(frame, *SKETCH_SIZE, "rgb24", interpolation="AREA", threads=1)
        return small.to_ndarray().astype(np.int16)

    def picture(self, frame: VideoFrame) -> Image.Image:
        sides = (frame.width * self._pixel_aspect, frame.height)
        scale = min(1.0, PICTURE_SIDE / max(sides))
        width, height = (max(2, round(side * scale)) for side in sides)
        large = self._large.reformat(frame, width, height, "rgb24", interpolation="BICUBIC", threads=1)
        picture = Image.fromarray(large.to_ndarray())
        return picture.rotate(frame.rotation, expand=True) if frame.rotation else picture


@dataclass(frozen=True)
class Frame:
    """Every frame has a sketch, for finding cuts. Only those that are asked for become pictures."""

    time: float
    end: float
    sketch: NDArray[np.int16]
    picture: Callable[[], Image.Image]


def read_frames(path: Path, warn: Callable[[str], None]) -> Iterator[Frame]:
    with open_container(path) as container:
        stream = picture_stream(container, path)
        stream.thread_type = "AUTO"
        scaler = _Scaler(float(stream.sample_aspect_ratio or 1))
        zero, period = clock_start(container), 1 / float(stream.guessed_rate or 25)
        last: float | None = None
        damaged_at = -np.inf

        def on_damage() -> None:
            nonlocal damaged_at
            if (last or 0.0) - damaged_at > DAMAGE_SECONDS:
                warn(f"{path}: the picture is damaged at about {last or 0:.1f} s; that stretch is skipped")
            damaged_at = last or 0.0

        for frame in decode(container, stream, on_damage):
            time = frame.time - zero if frame.time is not None else 0.0
            if last is not None and time <= last:  # a missing or repeated timestamp
                time = last + (period if frame.time is None else 0.001)
            if time < -period / 2:  # lead-in that an edit list hides
                continue
            last = time = max(0.0, time)
            seconds = float(frame.duration * frame.time_base) if frame.duration and frame.time_base else period
            yield Frame(round(time, 3), round(time + seconds, 3), scaler.sketch(frame), partial(scaler.picture, frame))
        if last is None:
            raise InputError(f"{path}: no frame of it can be decoded. Check that it plays in a player.")
