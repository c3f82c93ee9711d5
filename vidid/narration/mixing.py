"""The voice alone, the mix, or the film with a described track."""

import tempfile
import wave
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import ffmpeg
import numpy as np

from vidid.errors import InputError, UsageError
from vidid.intervals import Interval
from vidid.media.audio import sound_stream
from vidid.media.container import open_container, probe
from vidid.media.encoding import local_input, write_media
from vidid.narration.takes import CLEAR_SECONDS, RATE, Sound, Take
from vidid.records import Source

SOUND_CODECS = {
    ".wav": "pcm_s16le", ".flac": "flac", ".mp3": "libmp3lame", ".m4a": "aac", ".ogg": "libvorbis", ".opus": "libopus",
}  # fmt: skip
FILM_CODECS = {".mp4": "aac", ".m4v": "aac", ".mov": "aac", ".mkv": "aac", ".webm": "libopus"}
"""Containers that can mark a track as being for the visually impaired."""
LOWERED = 0.25
"""The programme's level under narration: -12 dB."""
GAIN_RATE = 1000
TRACK_TITLE = "Audio description"


def check_target(target: Path, voice_only: bool) -> None:
    suffixes = [*SOUND_CODECS, *([] if voice_only else FILM_CODECS)]
    if target.suffix.lower() not in suffixes:
        raise UsageError(f"{target}: give -o a name that ends in one of {', '.join(suffixes)}.")
    if not target.absolute().parent.is_dir():
        raise InputError(f"{target}: cannot be written (no such folder)")


def is_narration_of(source: Source, film: Path) -> bool:
    """Whether the film is what an earlier run made of this source, and so may be replaced."""
    with suppress(InputError), open_container(film) as container:
        titles = [value for track in container.streams.audio[-1:] for value in track.metadata.values()]
        return TRACK_TITLE in titles and abs(probe(film).duration - source.duration) < 1
    return False


def write_narrated(
    takes: Iterable[Take], duration: float, video: Path | None, target: Path, audio_track: int | None = None
) -> None:
    """Without a video, the voice alone."""
    suffix = target.suffix.lower()
    with tempfile.TemporaryDirectory(prefix="vidid-") as scratch:
        voice_file, gain_file = Path(scratch, "voice.wav"), Path(scratch, "gain.wav")
        _write_gain(_write_voice(takes, duration, voice_file), duration, gain_file)
        sound = local_input(voice_file).audio
        if video is None:
            write_media(target, lambda name: ffmpeg.output(sound, name, acodec=SOUND_CODECS[suffix]))
            return
        with open_container(video) as container:
            programme, tracks = sound_stream(container, video, audio_track), len(container.streams.audio)
            index = programme.index if programme else None
        film = local_input(video)
        if index is not None:
            sound = _mixed(film[str(index)], sound, local_input(gain_file).audio)
        if suffix in SOUND_CODECS:
            write_media(target, lambda name: ffmpeg.output(sound, name, acodec=SOUND_CODECS[suffix]))
            return
        # Subtitles and fonts can be copied only into their own kind of container.
        kept = [film["v"], film["a?"], sound, *([film["s?"], film["t?"]] if suffix == video.suffix.lower() else [])]
        options = {
            "c": "copy",
            f"c:a:{tracks}": FILM_CODECS[suffix],
            f"b:a:{tracks}": "192k",
            f"disposition:a:{tracks}": "visual_impaired+descriptions",
            f"metadata:s:a:{tracks}": f"{'title' if suffix in {'.mkv', '.webm'} else 'handler_name'}={TRACK_TITLE}",
        }
        write_media(target, lambda name: ffmpeg.output(*kept, name, **options))


def _mixed(programme: Any, voice: Any, gain: Any) -> Any:
    """In stereo. The programme is padded to start at zero, as the player's clock does."""
    programme = programme.filter("aresample", RATE, first_pts=0, **{"async": 1})
    programme = programme.filter("aformat", channel_layouts="stereo").filter("apad")
    gain, voice = (each.filter("aresample", RATE).filter("channelmap", "0|0", "stereo") for each in (gain, voice))
    lowered = ffmpeg.filter([programme, gain], "amultiply")
    mix = ffmpeg.filter([voice, lowered], "amix", duration="first", normalize=0)
    return mix.filter("alimiter", limit=0.98, level=0, latency=1)


def _write_voice(takes: Iterable[Take], duration: float, path: Path) -> list[Interval]:
    """Returns when it speaks. Only one line is in memory at a time."""
    spans = []
    with _wave(path, RATE) as file:
        for take in takes:
            if take.sound is not None and take.sound.any():
                _silence_until(file, take.start)
                file.writeframes(_pcm(take.sound))
                spans.append((take.start, take.end))
        _silence_until(file, duration)
    return spans


def _write_gain(spans: Sequence[Interval], duration: float, path: Path) -> None:
    """The programme fades within the margin that is kept clear of speech, so no dialogue is lowered."""
    gain, fade = np.ones(round((duration + 1) * GAIN_RATE), np.float32), round(CLEAR_SECONDS * GAIN_RATE)
    for start, end in spans:
        a, b = round(start * GAIN_RATE), round(end * GAIN_RATE)
        steps = np.arange(max(0, a - fade), min(len(gain), b + fade))
        gain[steps] = np.minimum(gain[steps], np.interp(steps, [a - fade, a, b, b + fade], [1, LOWERED, LOWERED, 1]))
    with _wave(path, GAIN_RATE) as file:
        file.writeframes(_pcm(gain))


def _wave(path: Path, rate: int) -> wave.Wave_write:
    file = wave.open(str(path), "wb")  # noqa: SIM115
    file.setparams((1, 2, rate, 0, "NONE", ""))
    return file


def _silence_until(file: wave.Wave_write, time: float) -> None:
    while (missing := round(time * RATE) - file.tell()) > 0:
        file.writeframes(bytes(2 * min(missing, 10 * RATE)))


def _pcm(sound: Sound) -> bytes:
    return (sound * 32767).round().astype("<i2").tobytes()
