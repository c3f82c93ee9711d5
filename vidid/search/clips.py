"""Cutting a clip for each hit."""

import math
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import ffmpeg

from vidid.clock import clock
from vidid.errors import InputError
from vidid.media.audio import sound_stream
from vidid.media.container import open_container
from vidid.media.encoding import H264, local_input, write_media
from vidid.progress import Reporter
from vidid.records import Hit, Source
from vidid.script.timecode import Timebase
from vidid.search.timelines import Hits, counting_rate, frames_per_count, source_timecode
from vidid.store.folder import IndexFolder
from vidid.store.location import is_replaced
from vidid.store.naming import within_bytes
from vidid.view import Index

RUN_UP_SECONDS = 5.0
"""Decoding starts this much earlier, since a seek in a broadcast stream may land after the keyframe that is needed."""
PREVIEW_LINES = 360
STEM_CHARACTERS, STEM_BYTES = 60, 200
"""Of a video's name, in the names of its clips."""


@dataclass(frozen=True)
class Clip:
    path: Path
    start: float
    """The time in the source of its first frame."""


@dataclass(frozen=True)
class Excerpt:
    video: Path
    folder: IndexFolder
    source: Source
    start: float
    end: float

    def sound_in(self, file: Any) -> list[Any]:
        """The track whose speech was indexed, if there is one. `file` is FFmpeg's input."""
        track = None
        with suppress(InputError):  # a hit that was kept in a bin may outlast its index
            track = Index(self.folder).audio_track
        with open_container(self.video) as container:
            stream = sound_stream(container, self.video, track)
            return [file[str(stream.index)]] if stream else []


def cut_clips(
    hits: Hits,
    folder: Path,
    handles: float,
    writing: Callable[[Path], AbstractContextManager[Path]],
    reporter: Reporter,
) -> list[Clip | None]:
    """None, with a warning, for a hit whose file is offline. `writing` guards each file that is written."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: cannot be written ({error.strerror})") from error
    clips: list[Clip | None] = []
    for rank, (hit, source) in enumerate(hits, 1):
        video = Path(hit.video)
        if not video.is_file() or is_replaced(video, source):
            reporter.warning(f"{video}: is offline, so its hit at {clock(hit.start)} has no clip. Is it mounted?")
            clips.append(None)
            continue
        start, end = _with_handles(hit, source, handles)
        time = clock(hit.start).replace(":", ".")
        stem = within_bytes(video.stem[:STEM_CHARACTERS], STEM_BYTES)
        path = folder / f"{rank:03}-{stem}-{time}.{'mp4' if source.has_picture else 'wav'}"
        with writing(path) as target:
            write_clip(Excerpt(video, IndexFolder(Path(hit.index)), source, start, end), target)
        reporter.notice(f"Cut {path}")
        clips.append(Clip(path, start))
    return clips


def write_clip(excerpt: Excerpt, target: Path, is_preview: bool = False) -> None:
    """An MP4, or of a sound file a WAV. A preview is small and quick to make, for a browser."""
    if excerpt.source.has_picture:
        write_media(target, partial(_film, excerpt, is_preview))
    else:
        write_media(target, partial(_sound, excerpt))


def _with_handles(hit: Hit, source: Source, handles: float) -> tuple[float, float]:
    """On whole frames, and inside the file."""
    rate = Timebase(counting_rate(source)).rate
    first = round(max(0.0, hit.start - handles) * rate)
    last = round(min(hit.end + handles, max(hit.end, source.duration or math.inf)) * rate)
    return float(first / rate), float(max(last, first + 1) / rate)


def _film(excerpt: Excerpt, is_preview: bool, name: str) -> Any:
    """Encoded anew, since a copy could start only at a keyframe of the stream.

    The frames are repeated to a steady rate before any is dropped: in a screen recording, the one that is shown at
    `start` may be from long before, and may be the last.
    """
    source, start = excerpt.source, excerpt.start
    factor = frames_per_count(counting_rate(source))
    rate = Timebase(counting_rate(source)).rate * factor
    run_up = min(start, float(round(RUN_UP_SECONDS * rate) / rate))
    film = local_input(excerpt.video, ss=f"{start - run_up:.6f}", noaccurate_seek=None)
    picture = [
        f"fps={rate}:eof_action=pass",
        "tpad=stop=-1:stop_mode=clone",
        f"trim=start_pts={round(run_up * rate)}",
        "setpts=PTS-STARTPTS",
        f"fps={rate}",
        f"scale=-2:2*trunc(min({PREVIEW_LINES}\\,ih)/2)" if is_preview else "pad=ceil(iw/2)*2:ceil(ih/2)*2",
    ]
    options = H264 | {"vf": ",".join(picture), "acodec": "aac", "movflags": "faststart", "map_chapters": -1}
    options["af"] = f"atrim=start={run_up:.6f},asetpts=PTS-{run_up:.6f}/TB"
    if is_preview:
        options |= {"preset": "ultrafast", "crf": 26, "ac": 2}
    elif timecode := source_timecode(source, start):
        options["timecode"] = f"{timecode[:-2]}{int(timecode[-2:]) * factor:02}"
    else:
        options["write_tmcd"] = 0  # or it would have the source's first timecode
    return ffmpeg.output(film["V:0"], *excerpt.sound_in(film), name, t=f"{excerpt.end - start:.6f}", **options)


def _sound(excerpt: Excerpt, name: str) -> Any:
    recording = local_input(excerpt.video, ss=f"{excerpt.start:.6f}", t=f"{excerpt.end - excerpt.start:.6f}")
    return ffmpeg.output(*excerpt.sound_in(recording), name, acodec="pcm_s24le")
