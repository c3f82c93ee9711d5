"""The script spoken twice over: into the described film, and as recordings that the page plays beside the film."""

import base64
import io
import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import av

from vidid.english.grammar import count_words
from vidid.narration.narrate import Film, Narration
from vidid.narration.recut import Recut
from vidid.narration.takes import BREATH_SECONDS, CLEAR_SECONDS, RATE, Sound, Take
from vidid.progress import Reporter
from vidid.publishing.record import DESCRIBED, VOICE, Playback, PlayedLine
from vidid.records import Description
from vidid.script.placement import seconds_for

CLIP_RATE, CLIP_BITS = 24_000, 40_000
"""Samples and bits a second. Enough for one voice, at 400 kB for a minute of it."""


@dataclass(frozen=True)
class RememberedNarration(Narration):
    """Each line is needed three times, and is synthesised once."""

    said: dict[tuple[str, float], Sound] = field(default_factory=dict)

    def say(self, text: str, speed: float = 1.0) -> Sound:
        if (text, speed) not in self.said:
            self.said[text, speed] = super().say(text, speed)
        return self.said[text, speed]


def unvoiced(script: Sequence[Description], wpm: int) -> Playback:
    """The script's own times and pauses, for a screen reader."""
    lines = []
    for line in script:
        seconds = max(line.pause + line.end - line.start, seconds_for(count_words(line.text), wpm))
        lines.append(PlayedLine(line.text, line.start, line.start, round(seconds, 3), line.pause))
    return Playback(lines)


def write_voiced(
    script: Sequence[Description], film: Film, narration: Narration, folder: Path, reporter: Reporter
) -> Playback:
    """The film is held only if the script asks for that, or a line would otherwise be lost."""
    script = sorted(script, key=lambda line: line.start)
    with reporter.task("Timing the voice"):
        if any(line.pause for line in script) or _loses_a_line(script, film, narration):
            narration = replace(narration, extended=True)
        recut, timed = narration.timed(script, film)
    narration.write(script, film, folder / DESCRIBED, reporter)
    lines = []
    clips: list[str] = []
    for line, take in zip(script, narration.takes(recut, timed, film), strict=False):
        if take.sound is not None and take.sound.any():
            lines.append(_played(line, take, recut, len(clips)))
            clips.append(_recording(take.sound))
        else:
            seconds = line.pause + line.end - line.start
            lines.append(PlayedLine(line.text, line.start, line.start, seconds, line.pause))
    (folder / VOICE).write_text(f"window.recordings = {json.dumps(clips, indent=0)};\n", "utf-8")
    return Playback(lines, list(recut.holds))


def _loses_a_line(script: Sequence[Description], film: Film, narration: Narration) -> bool:
    return any(take.sound is None for take in narration.takes(*narration.timed(script, film), film))


def _played(line: Description, take: Take, recut: Recut, clip: int) -> PlayedLine:
    start = recut.source_time(take.start)
    seconds = take.end - take.start
    film_seconds = recut.source_time(take.end + CLEAR_SECONDS) - start
    held = seconds + CLEAR_SECONDS - film_seconds
    hold = held + BREATH_SECONDS if round(held, 3) > 0 else 0.0
    return PlayedLine(line.text, line.start, round(start, 3), round(seconds, 3), round(hold, 3), clip)


def _recording(sound: Sound) -> str:
    """As the address of an MP3, which every browser plays, from disk too."""
    file = io.BytesIO()
    with av.open(file, "w", format="mp3") as container:
        stream = container.add_stream("mp3", rate=CLIP_RATE, layout="mono", bit_rate=CLIP_BITS)
        frame = av.AudioFrame.from_ndarray(sound[None], format="fltp", layout="mono")
        frame.sample_rate = RATE
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return f"data:audio/mpeg;base64,{base64.b64encode(file.getvalue()).decode()}"
