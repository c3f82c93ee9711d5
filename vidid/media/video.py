"""The picture as a stream of frames, on the player's clock."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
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
HELD_SECONDS = 1.5
"""A frame that is shown for longer is a still, as a screen recorder writes while nothing moves."""
REPEAT_SECONDS = 0.125
"""A still is given again this often, so that it is sampled as any picture is."""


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

    def is_since(self, time: float) -> bool:
        return self._at is not None and self._at >= time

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
        shown: Frame | None = None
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
                if shown and not damage.is_since(shown.time):
                    yield from _held(shown, time, container)
                sketch = scaler.sketch(frame)
                shown = Frame(round(time, 3), round(end, 3), sketch, partial(scaler.picture, frame, aspect))
                yield shown
        promised = _promised_end(container, stream)
        if shown and not damage.is_since(shown.time):
            held_until = max(end, _sound_end(path, shown.time))
            if held_until >= promised - SHORT_SECONDS:  # or else the file is cut short
                yield from _held(shown, held_until, container)
                end = held_until
        if end < promised - SHORT_SECONDS and last is not None:
            warn(f"{path}: is cut short at {end:.1f} s of {promised:.1f} s, and is indexed that far")
        elif ends_in_a_packet(container, path):
            warn(f"{path}: is cut short at {end:.1f} s, and is indexed that far")


def _held(frame: Frame, until: float, container: InputContainer) -> Iterator[Frame]:
    """A still, for as long as a player shows it. In a broadcast stream, a gap is a jump of the clock."""
    if until - frame.time > HELD_SECONDS and container.format.name not in {"mpegts", "mpeg"}:
        for step in range(1, int((until - frame.time) / REPEAT_SECONDS)):
            yield replace(frame, time=round(frame.time + step * REPEAT_SECONDS, 3), end=round(until, 3))


def _sound_end(path: Path, after: float) -> float:
    """By its packets, since the header of a file that is cut short promises more than there is."""
    end = 0.0
    with open_container(path) as container, suppress(av.FFmpegError):
        stated = (container.duration or 0) / av.time_base
        if not container.streams.audio or 0 < stated <= after + HELD_SECONDS:
            return end
        for packet in container.demux(*container.streams.audio):
            if packet.pts is not None and packet.time_base:
                end = max(end, float((packet.pts + (packet.duration or 0)) * packet.time_base) - clock_start(container))
    return end


def _promised_end(container: InputContainer, stream: VideoStream) -> float:
    """When the header says that the picture ends. The sound may go on for longer."""
    tag = next((value for name, value in stream.metadata.items() if name.upper().startswith("DURATION")), "")
    if (promised := parse_time(tag)) is not None:  # in Matroska, the stream's own duration is only FFmpeg's guess
        return min(promised, (container.duration or 0) / av.time_base) - clock_start(container)
    seconds = float((stream.duration or 0) * (stream.time_base or 0))
    if container.format.name == "avi" and stream.time_base:  # FFmpeg shortens an AVI's duration to suit its size
        return max(seconds, float(stream.frames * stream.time_base))
    return seconds
