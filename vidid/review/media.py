"""What the page plays and draws: the film or a proxy of it, its waveform, and the narrated film."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Thread
from typing import Any

import ffmpeg
import numpy as np

from vidid.atomic import write_whole
from vidid.errors import VididError
from vidid.media.audio import read_sound, sound_stream
from vidid.media.container import moving_picture, open_container, picture_stream
from vidid.media.encoding import H264, local_input, write_media
from vidid.progress import Reporter

PLAYED = frozenset("h264 vp8 vp9 av1 libdav1d aac mp3 mp3float opus vorbis".split())
PLAYED_ALONE = PLAYED | {"flac", "pcm_s16le", "pcm_s24le"}
PLAYED_SOUND_SUFFIXES = frozenset(".flac .m4a .mp3 .mp4 .oga .ogg .opus .wav .weba .webm".split())
PEAK_RATE, SOUND_RATE = 20, 4000


@dataclass
class Work(Reporter):
    """Something long, in a thread of its own, that the page asks after."""

    share: float = 0.0
    message: str = ""
    result: Path | None = None
    running: bool = False

    def start(self, make: Callable[["Work"], Path]) -> None:
        def run() -> None:
            try:
                self.result = make(self)
            except (VididError, OSError) as error:
                self.message = str(error)
            finally:
                self.running = False

        if not self.running:
            self.share, self.message, self.result, self.running = 0.0, "", None, True
            Thread(target=run, daemon=True).start()

    def progress(self) -> dict[str, Any]:
        return {"share": self.share, "message": self.message, "running": self.running, "is_done": bool(self.result)}

    def warning(self, message: str) -> None:
        self.message = f"{self.message} {message}".strip()

    @contextmanager
    def task(self, title: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
        yield lambda done: setattr(self, "share", min(1.0, done / total) if total else 0.0)


def browsers_play(video: Path, track: int | None = None) -> bool:
    """A browser cannot be told which sound track to play, so a film whose speech is in another needs a proxy."""
    with open_container(video) as container:
        sounds = container.streams.audio
        if len(sounds) > 1 and (track or sound_stream(container, video, track) is not sounds[0]):
            return False
        if moving_picture(container) is None and sounds:
            name = sounds[0].codec_context.name
            return name in PLAYED_ALONE and video.suffix.lower() in PLAYED_SOUND_SUFFIXES
        picture = picture_stream(container, video).codec_context
        known = {picture.name, *(each.codec_context.name for each in sounds[:1])} <= PLAYED
        return (
            known and video.suffix.lower() in {".mp4", ".m4v", ".webm"} and picture.pix_fmt in {"yuv420p", "yuvj420p"}
        )


def make_proxy(video: Path, track: int | None, duration: float, target: Path, reporter: Reporter) -> Path:
    if not target.exists():
        with open_container(video) as container:
            film, sound = local_input(video), sound_stream(container, video, track)
            streams = [film["V:0?"], *([film[str(sound.index)]] if sound else [])]
        target.parent.mkdir(parents=True, exist_ok=True)
        options = H264 | {
            "crf": 26,
            "g": 25,
            "ac": 2,
            "vf": "scale=trunc(min(960\\,iw)/2)*2:-2",
            "movflags": "faststart",
        }
        with reporter.task("Making a proxy", duration) as advance:
            write_media(target, lambda name: ffmpeg.output(*streams, name, **options), advance)
    return target


def waveform(video: Path, track: int | None, kept: Path) -> bytes:
    """PEAK_RATE bytes a second. They are kept in a file, since a long film's sound takes a while to read."""
    with suppress(OSError):
        return kept.read_bytes()
    peaks = _peaks(video, track)
    with suppress(OSError):
        kept.parent.mkdir(parents=True, exist_ok=True)
        write_whole(kept, peaks)
    return peaks


def _peaks(video: Path, track: int | None) -> bytes:
    peaks, held, step = [np.zeros(0)], np.zeros(0), SOUND_RATE // PEAK_RATE
    for block in read_sound(video, SOUND_RATE, track):
        whole, held = np.split(held := np.concatenate([held, np.abs(block)]), [len(held) // step * step])
        peaks.append(whole.reshape(-1, step).max(axis=1, initial=0))
    levels = np.concatenate(peaks)
    return (255 * levels / max(levels.max(initial=0), 0.01)).astype(np.uint8).tobytes()
