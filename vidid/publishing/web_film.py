"""The film as browsers and platforms take it: an MP4 with H.264 and one track of AAC."""

from pathlib import Path
from typing import Any

import ffmpeg

from vidid.media.audio import sound_stream
from vidid.media.container import open_container, picture_stream
from vidid.media.encoding import H264, local_input, write_media
from vidid.progress import Reporter

COPIED_FROM = {".mp4", ".m4v", ".mov", ".mkv"}
"""Other containers may lack the timestamps that an MP4 needs."""
ENCODED_PICTURE = H264 | {"crf": 21, "vf": "yadif=deint=interlaced,pad=ceil(iw/2)*2:ceil(ih/2)*2"}
ENCODED_SOUND = {"acodec": "aac", "b:a": "192k", "ac": 2, "af": "aresample=48000:async=1:first_pts=0"}


def write_web_film(video: Path, track: int | None, duration: float, target: Path, reporter: Reporter) -> None:
    """What is already in that form is copied. Tags are not: a phone's say where the film was shot."""
    film = local_input(video)
    may_copy = video.suffix.lower() in COPIED_FROM
    options: dict[str, Any] = {"movflags": "faststart", "map_metadata": -1, "map_chapters": -1}
    with open_container(video) as container:
        picture = picture_stream(container, video)
        codec = picture.codec_context
        is_playable = codec.name == "h264" and codec.pix_fmt in {"yuv420p", "yuvj420p"}
        options |= {"vcodec": "copy"} if may_copy and is_playable else ENCODED_PICTURE
        streams = [film[str(picture.index)]]
        if sound := sound_stream(container, video, track):
            is_playable = sound.codec_context.name == "aac" and sound.codec_context.channels <= 2
            options |= {"acodec": "copy"} if may_copy and is_playable else ENCODED_SOUND
            streams.append(film[str(sound.index)])
    with reporter.task("Copying the film", duration) as advance:
        write_media(target, lambda name: ffmpeg.output(*streams, name, **options), advance)
