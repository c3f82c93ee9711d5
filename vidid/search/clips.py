"""Cutting a clip for each hit."""

import math
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import ffmpeg

from vidid.clock import clock
from vidid.errors import InputError
from vidid.media.encoding import H264, local_input, write_media
from vidid.progress import Reporter
from vidid.records import Hit, Source
from vidid.script.timecode import Timebase
from vidid.search.timelines import Hits, counting_rate, source_timecode
from vidid.store.location import is_replaced

HANDLE_SECONDS = 2.0
"""Before and after the hit, so that an editor has room to trim or dissolve."""
RUN_UP_SECONDS = 5.0
"""Decoding starts this much earlier, since a seek in a broadcast stream may land after the keyframe that is needed."""


@dataclass(frozen=True)
class Clip:
    path: Path
    start: float
    """The time in the source of its first frame."""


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
        path = folder / f"{rank:03}-{video.stem[:60]}-{time}.{'mp4' if source.has_picture else 'wav'}"
        with writing(path) as target:
            write_media(target, partial(_film if source.has_picture else _sound, video, source, start, end))
        reporter.notice(f"Cut {path}")
        clips.append(Clip(path, start))
    return clips


def _with_handles(hit: Hit, source: Source, handles: float) -> tuple[float, float]:
    """On whole frames, and inside the file."""
    rate = Timebase(counting_rate(source)).rate
    first = round(max(0.0, hit.start - handles) * rate)
    last = round(min(hit.end + handles, max(hit.end, source.duration or math.inf)) * rate)
    return float(first / rate), float(max(last, first + 1) / rate)


def _film(video: Path, source: Source, start: float, end: float, name: str) -> Any:
    """Encoded anew, since a copy could start only at a keyframe of the stream.

    The frames are repeated to a steady rate before any is dropped: in a screen recording, the one that is shown at
    `start` may be from long before, and may be the last.
    """
    base = Timebase(counting_rate(source))
    frames_per_count = round(base.frame_rate / base.rate)  # above 100 a second, timecode counts pairs or fours
    rate = base.rate * frames_per_count
    run_up = min(start, float(round(RUN_UP_SECONDS * rate) / rate))
    film = local_input(video, ss=f"{start - run_up:.6f}", noaccurate_seek=None)
    picture = [
        f"fps={rate}:eof_action=pass",
        "tpad=stop=-1:stop_mode=clone",
        f"trim=start_pts={round(run_up * rate)}",
        "setpts=PTS-STARTPTS",
        f"fps={rate}",
        "pad=ceil(iw/2)*2:ceil(ih/2)*2",
    ]
    options = H264 | {"vf": ",".join(picture), "acodec": "aac", "movflags": "faststart", "map_chapters": -1}
    options["af"] = f"atrim=start={run_up:.6f},asetpts=PTS-{run_up:.6f}/TB"
    if timecode := source_timecode(source, start):
        options["timecode"] = f"{timecode[:-2]}{int(timecode[-2:]) * frames_per_count:02}"
    return ffmpeg.output(film["V:0"], film["a:0?"], name, t=f"{end - start:.6f}", **options)


def _sound(recording: Path, source: Source, start: float, end: float, name: str) -> Any:
    sound = local_input(recording, ss=f"{start:.6f}", t=f"{end - start:.6f}")
    return ffmpeg.output(sound["a:0"], name, acodec="pcm_s24le")
