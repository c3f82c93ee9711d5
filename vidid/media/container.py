"""Opening a video file, and what can be known of it without decoding."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import av
from av.codec.hwaccel import HWAccel
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from vidid.errors import InputError
from vidid.limits import PICTURE_PIXELS
from vidid.media.files import fingerprint
from vidid.records import Source

CONTAINERS = (
    "mov,matroska,avi,mpegts,mpeg,mpegvideo,mxf,asf,flv,ogg,dv,rm,nut,wtv,gif,yuv4mpegpipe,"
    "wav,w64,aiff,caf,mp3,aac,amr,flac"
)
"""Formats that hold their own media. A playlist, whatever its suffix, would make FFmpeg open other files."""
TS_PACKET_BYTES = (188, 192, 204)
JUMP_SECONDS = 1.0
"""A clock that goes back by more has been restarted, as where two recordings were joined."""


def open_container(path: Path, on_gpu: bool = False) -> InputContainer:
    try:
        options = {"format_whitelist": CONTAINERS, "protocol_whitelist": "file"}
        decoder = HWAccel("cuda") if on_gpu else None
        return av.open(f"file:{path}", container_options=options, metadata_errors="replace", hwaccel=decoder)
    except av.FFmpegError as error:
        raise InputError(f"{path}: {_why_unreadable(path, error)}") from error


def _why_unreadable(path: Path, error: Exception) -> str:
    if isinstance(error, PermissionError):
        return "cannot be read (Permission denied)"
    with path.open("rb") as file:
        head = file.read(8)
    if head[4:] == b"ftyp":
        return "is cut short or damaged, and has lost the table without which an MP4 cannot be read. Copy it again."
    return f"not a video that vidid can read{'' if head else ': it is empty'}. Check that it plays in a player."


def moving_picture(container: InputContainer) -> VideoStream | None:
    """The first one: cover art is a video stream too."""
    moving = (stream for stream in container.streams.video if not stream.disposition & Disposition.attached_pic)
    return next((stream for stream in moving if stream.codec_context is not None), None)


def picture_stream(container: InputContainer, path: Path) -> VideoStream:
    stream = moving_picture(container)
    if stream is None:
        raise InputError(f"{path}: has no picture that vidid can decode. Give it a video file.")
    if stream.width * stream.height > PICTURE_PIXELS:
        size, limit = f"{stream.width}×{stream.height}", PICTURE_PIXELS // 10**6
        raise InputError(f"{path}: its {size} picture is over the limit of {limit} megapixels. Scale it down.")
    return stream


def decodes_on_gpu(path: Path) -> bool:
    """Tried on the first frame, since it depends on the card, the driver, the codec and the picture's format."""
    try:
        with open_container(path, on_gpu=True) as container:
            stream = picture_stream(container, path)
            return next(container.decode(stream), None) is not None and stream.codec_context.is_hwaccel
    except (InputError, av.FFmpegError):
        return False


def clock_start(container: InputContainer) -> float:
    """The timestamp that a player shows as zero."""
    return (container.start_time or 0) / av.time_base


def probe(path: Path, needs_picture: bool = True) -> Source:
    with open_container(path) as container:
        if not needs_picture or _is_sound_alone(container):
            duration = round((container.duration or 0) / av.time_base, 3)
            return Source(str(path), duration, None, None, fingerprint(path), has_picture=False)
        stream = picture_stream(container, path)
        tags = [container.metadata, *(each.metadata for each in container.streams)]
        rate = stream.guessed_rate or stream.average_rate
        return Source(
            path=str(path),
            duration=round(_duration(container, stream), 3),
            frame_rate=round(float(rate), 3) if rate else None,
            start_timecode=next((v for each in tags for k, v in each.items() if k.lower() == "timecode"), None),
            fingerprint=fingerprint(path),
        )


def require_picture(source: Source) -> None:
    if not source.has_picture:
        advice = "`vidid captions` and `vidid script transcript` give its words."
        raise InputError(f"{source.path}: is sound alone, with no picture to describe. {advice}")


def is_sound_file(path: Path) -> bool:
    """By its content: an MP4 may be one. False for a file that cannot be read."""
    try:
        with open_container(path) as container:
            return _is_sound_alone(container)
    except (InputError, OSError):
        return False


def _is_sound_alone(container: InputContainer) -> bool:
    """A film whose picture cannot be decoded is not."""
    is_still = all(stream.disposition & Disposition.attached_pic for stream in container.streams.video)
    return is_still and any(stream.codec_context for stream in container.streams.audio)


def _duration(container: InputContainer, stream: VideoStream) -> float:
    """A stream with no table of contents may be several recordings joined, or have no length in its header."""
    stated = (container.duration or 0) / av.time_base
    if stated and container.format.name not in {"mpegts", "mpeg"}:
        return stated
    zero, earlier, last, end = clock_start(container), 0.0, -math.inf, 0.0
    with suppress(av.FFmpegError):
        for packet in (each for each in container.demux(stream) if each.pts is not None and each.time_base):
            time = float(packet.pts * packet.time_base)  # type: ignore[operator]
            if time < last - JUMP_SECONDS:
                zero, earlier = time, end
            last = time
            end = max(end, earlier + time - zero + float((packet.duration or 0) * packet.time_base))
    return end if earlier else stated or end


def ends_in_a_packet(container: InputContainer, path: Path) -> bool:
    """A transport stream promises no length, but is made of whole packets."""
    return container.format.name == "mpegts" and all(path.stat().st_size % size for size in TS_PACKET_BYTES)


def decode(container: InputContainer, stream: Any, on_damage: Callable[[], None]) -> Iterator[Any]:
    """A stream's frames. What cannot be read is reported and passed over."""
    try:
        for packet in container.demux(stream):
            try:
                if packet.is_corrupt:
                    on_damage()
                yield from packet.decode()
            except av.FFmpegError:
                on_damage()
    except av.FFmpegError:
        on_damage()
