"""The voice alone, or mixed with the film's sound."""

import os
import wave
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ffmpeg
import numpy as np

from vidid.errors import InputError, UsageError
from vidid.intervals import Interval
from vidid.media.audio import sound_stream
from vidid.media.container import open_container
from vidid.media.encoding import local_input, loudness, write_media
from vidid.narration.takes import CLEAR_SECONDS, RATE, Sound, Take
from vidid.narration.tracks import FILM_CODECS

SOUND_CODECS = {
    ".wav": "pcm_s16le", ".flac": "flac", ".mp3": "libmp3lame", ".m4a": "aac", ".ogg": "libvorbis", ".opus": "libopus",
}  # fmt: skip
VOICE_LUFS = -20.0
"""About how loud a take is."""
PEAK = 10 ** (-1.5 / 20)
"""R 128 allows true peaks of -1 dB, and an encoder adds a little."""
GAIN_RATE = 1000


@dataclass(frozen=True)
class Levels:
    duck: float = 12.0
    """Decibels by which the film is lowered under the voice."""
    voice: float = 0.0
    """Decibels by which the voice is louder than the film is on the whole."""
    loudness: float | None = None
    """Of the mix, in LUFS. None keeps the film's."""


def check_target(target: Path, voice_only: bool) -> None:
    suffixes = [*SOUND_CODECS, *([] if voice_only else FILM_CODECS)]
    if target.suffix.lower() not in suffixes:
        raise UsageError(f"{target}: give -o a name that ends in one of {', '.join(suffixes)}.")
    if not target.absolute().parent.is_dir():
        raise InputError(f"{target}: cannot be written (no such folder)")
    if not os.access(target.absolute().parent, os.W_OK):
        raise InputError(f"{target}: cannot be written (its folder is read-only)")


def write_voice(takes: Iterable[Take], duration: float, target: Path, scratch: Path) -> None:
    _write_voice(takes, duration, voice := scratch / "voice.wav")
    write_sound(local_input(voice), target)


def mix(takes: Iterable[Take], duration: float, video: Path, track: int | None, levels: Levels, scratch: Path) -> Any:
    """The described sound, as a stream of ffmpeg-python's."""
    voice_file, gain_file = scratch / "voice.wav", scratch / "gain.wav"
    _write_gain(_write_voice(takes, duration, voice_file), duration, gain_file, 10 ** (-levels.duck / 20))
    with open_container(video) as container:
        stream = sound_stream(container, video, track)
        programme = local_input(video)[str(stream.index)] if stream else None
    own, sound = loudness(programme) if programme is not None else None, local_input(voice_file).audio
    # The same voice in two channels is 3 dB louder than in one.
    sound = sound.filter("volume", f"{levels.voice + (0 if own is None else own - VOICE_LUFS - 3)}dB")
    if programme is not None:
        sound = _mixed(programme, sound, local_input(gain_file).audio)
    wanted, gain = own if levels.loudness is None else levels.loudness, 0.0
    for _ in range(0 if wanted is None else 2):  # the limiter takes back some of the first gain
        measured = loudness(_limited(sound, gain))
        gain += 0 if measured is None or wanted is None else wanted - measured
    return _limited(sound, gain)


def _limited(sound: Any, gain: float) -> Any:
    """At four times the rate, where the peaks between samples show."""
    sound = sound.filter("volume", f"{gain:.2f}dB").filter("aresample", 4 * RATE)
    return sound.filter("alimiter", limit=PEAK, level=0, latency=1).filter("aresample", RATE)


def write_sound(sound: Any, target: Path) -> None:
    write_media(target, lambda name: ffmpeg.output(sound, name, acodec=SOUND_CODECS[target.suffix.lower()]))


def write_sole_mix(sound: Any, video: Path, target: Path) -> None:
    """An MP4 of the film's picture with this sound alone, which can be played while it loads."""
    options = {"vcodec": "copy", "acodec": "aac", "b:a": "192k", "movflags": "faststart"}
    write_media(target, lambda name: ffmpeg.output(local_input(video)["V:0"], sound, name, **options))


def _mixed(programme: Any, voice: Any, gain: Any) -> Any:
    """In stereo. The programme is padded to start at zero, as the player's clock does."""
    programme = programme.filter("aresample", RATE, first_pts=0, **{"async": 1})
    programme = programme.filter("aformat", channel_layouts="stereo").filter("apad")
    gain, voice = (each.filter("aresample", RATE).filter("channelmap", "0|0", "stereo") for each in (gain, voice))
    lowered = ffmpeg.filter([programme, gain], "amultiply")
    return ffmpeg.filter([voice, lowered], "amix", duration="first", normalize=0)


def _write_voice(takes: Iterable[Take], duration: float, path: Path) -> list[Interval]:
    """Returns when it speaks. Only one line is in memory at a time."""
    spans = []
    with _wave(path, RATE) as file:
        for take in takes:
            if take.sound is not None and take.sound.any():
                _silence_until(file, take.start)
                file.writeframes(pcm(take.sound))
                spans.append((take.start, take.end))
        _silence_until(file, duration)
    return spans


def _write_gain(spans: Sequence[Interval], duration: float, path: Path, lowered: float) -> None:
    """The programme fades within the margin that is kept clear of speech, so no dialogue is lowered."""
    gain, fade = np.ones(round((duration + 1) * GAIN_RATE), np.float32), round(CLEAR_SECONDS * GAIN_RATE)
    for start, end in spans:
        a, b = round(start * GAIN_RATE), round(end * GAIN_RATE)
        steps = np.arange(max(0, a - fade), min(len(gain), b + fade))
        gain[steps] = np.minimum(gain[steps], np.interp(steps, [a - fade, a, b, b + fade], [1, lowered, lowered, 1]))
    with _wave(path, GAIN_RATE) as file:
        file.writeframes(pcm(gain))


def _wave(path: Path, rate: int) -> wave.Wave_write:
    file = wave.open(str(path), "wb")  # noqa: SIM115
    file.setparams((1, 2, rate, 0, "NONE", ""))
    return file


def _silence_until(file: wave.Wave_write, time: float) -> None:
    while (missing := round(time * RATE) - file.tell()) > 0:
        file.writeframes(bytes(2 * min(missing, 10 * RATE)))


def pcm(sound: Sound) -> bytes:
    return (sound * 32767).round().astype("<i2").tobytes()
