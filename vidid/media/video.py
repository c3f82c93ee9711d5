"""The picture as a stream of frames, on the player's clock."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import av
from av.container import InputContainer
from av.video.stream import VideoStream
from PIL import Image

from vidid.clock import parse_time
from vidid.media.container import JUMP_SECONDS, clock_start, decode, ends_in_a_packet, open_container, picture_stream
from vidid.media.scaling import Scaler, Sketch

DAMAGE_SECONDS = 5.0
"""Errors nearer together than this are one damaged stretch, with one warning."""
MAX_SKIP_SECONDS = 2.0
"""After an error, frames are passed over until the next that stands alone, but for no longer than this."""
SHORT_SECONDS = 1.0
"""A picture that ends this long before its header says is cut short."""


@dataclass(frozen=True)
class Frame:
    """Every frame has a sketch, for finding cuts. Only those that are asked for become pictures."""

    time: float
    end: float
    sketch: Sketch
    picture: Callable[[], Image.Image]


class _Damage:
    def __init__(self, path: Path, warn: Callable[[str], None]) -> None:
        self._path, self._warn = path, warn
        self.now = 0.0
        self._at: float | None = None
        self._skipping_since: float | None = None

    def note(self) -> None:
        if self._at is None or self.now - self._at > DAMAGE_SECONDS:
            self._warn(f"{self._path}: the picture is damaged at about {self.now:.1f} s; that stretch is skipped")
        self._at = self._skipping_since = self.now

    def spoils(self, frame: av.VideoFrame) -> bool:
        """What is predicted from a damaged frame is smeared, and would look like a cut."""
        if frame.is_corrupt:
            self.note()
        elif self._skipping_since is not None and (
            frame.key_frame or self.now - self._skipping_since > MAX_SKIP_SECONDS
        ):
            self._skipping_since = None
        return self._skipping_since is not None


def read_frames(path: Path, warn: Callable[[str], None], seek: float = 0.0, on_gpu: bool = False) -> Iterator[Frame]:
    """With `seek`, from shortly before that time if the file allows it."""
    with open_container(path, on_gpu) as container:
        stream = picture_stream(container, path)
        stream.thread_type = "AUTO"
        stream.thread_count = int(on_gpu)  # NVDEC has 32 surfaces, and each thread would hold one
        stream.codec_context.options = {"skip_loop_filter": "noref"}  # no other frame is built on those
        scaler, damage = Scaler(), _Damage(path, warn)
        zero, period = clock_start(container), 1 / float(stream.guessed_rate or 25)
        first_size, first_aspect = (stream.width, stream.height), float(stream.sample_aspect_ratio or 1)
        if seek > 0:
            with suppress(av.FFmpegError):
                container.seek(round((seek + zero) * av.time_base))
        last: float | None = None
        end = 0.0
        for frame in decode(container, stream, damage.note):
            if frame.time is not None and last is not None and frame.time - zero < last - JUMP_SECONDS:
                zero = frame.time - end
            time = frame.time - zero if frame.time is not None else end
            if last is not None and time <= last:  # a repeated timestamp
                time = last + 0.001
            if time < -period / 2:  # lead-in that an edit list hides
                continue
            damage.now = last = time = max(0.0, time)
            end = time + (float(frame.duration * frame.time_base) if frame.duration and frame.time_base else period)
            if not damage.spoils(frame):
                is_resized = (frame.width, frame.height) != first_size
                aspect = float(stream.codec_context.sample_aspect_ratio or 1) if is_resized else first_aspect
                yield Frame(round(time, 3), round(end, 3), scaler.sketch(frame), partial(scaler.picture, frame, aspect))
        if end < (promised := _promised_end(container, stream)) - SHORT_SECONDS and last is not None:
            warn(f"{path}: is cut short at {end:.1f} s of {promised:.1f} s, and is indexed that far")
        elif ends_in_a_packet(container, path):
            warn(f"{path}: is cut short at {end:.1f} s, and is indexed that far")


def _promised_end(container: InputContainer, stream: VideoStream) -> float:
    """When the header says that the picture ends. The sound may go on for longer."""
    if stream.duration and stream.time_base:
        seconds = float(stream.duration * stream.time_base)
        if container.format.name == "avi" and stream.average_rate:  # FFmpeg shortens an AVI's duration to suit its size
            return max(seconds, float(stream.frames * stream.time_base))
        return seconds
    tag = next((value for name, value in stream.metadata.items() if name.upper().startswith("DURATION")), "")
    if (promised := parse_time(tag)) is not None:
        return min(promised, (container.duration or 0) / av.time_base) - clock_start(container)
    return 0.0
