"""Speaking each line, and finding it a place where nobody else speaks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.signal import resample_poly

from vidid.intervals import Interval, complement, overlap
from vidid.records import Description
from vidid.script.gaps import rooms, start_in

RATE = 48_000
MAX_SPEED = 1.5
"""Of the voice's own pace. Any faster is hard to follow."""
MAX_SHIFT_SECONDS = 1.5
"""How far from its own times a line may be moved to find room."""
CLEAR_SECONDS, BREATH_SECONDS = 0.08, 0.12
"""Left between narration and speech, and between two lines."""
LOUDNESS, PEAK = 0.1, 0.85
"""Each line's root mean square (-20 dB), and the limit to its peaks."""
SILENCE = 0.01
"""Of the peak. Quieter sound at either end is cut."""

Sound = NDArray[np.float32]


@dataclass(frozen=True)
class Take:
    line: Description
    start: float
    sound: Sound | None
    """None if there was no room for it. A line is never cut short."""

    @property
    def end(self) -> float:
        return self.start + (0 if self.sound is None else len(self.sound) / RATE)


def takes(
    script: Sequence[Description],
    speech: Sequence[Interval],
    duration: float,
    say: Callable[[str, float], Sound],
    rate: int,
) -> Iterator[Take]:
    """`say` speaks a text at a speed, at `rate` samples a second."""
    silences = complement(((a - CLEAR_SECONDS, b + CLEAR_SECONDS) for a, b in speech), (0.0, duration))
    script, free_from = sorted(script, key=lambda line: line.start), 0.0
    for line, following in zip(script, [*(each.start for each in script[1:]), np.inf], strict=False):
        first = max(free_from, line.start - MAX_SHIFT_SECONDS)
        last = min(line.end + MAX_SHIFT_SECONDS, max(following - BREATH_SECONDS, line.end))
        near = sorted(rooms(silences, (first, last)), key=lambda room: -overlap(room, (line.start, line.end)))
        take = Take(line, line.start, None)
        for room in near[:2]:
            if (sound := _fitted(line.text, room[1] - room[0], say, rate)) is not None:
                take = Take(line, start_in(room, len(sound) / RATE, line.start) or room[0], sound)
                free_from = take.end + BREATH_SECONDS
                break
        yield take


def _fitted(text: str, seconds: float, say: Callable[[str, float], Sound], rate: int) -> Sound | None:
    """A voice's length falls a little less than its speed rises, so it may take a few tries."""
    speed = 1.0
    while True:
        sound = mastered(say(text, speed), rate)
        if len(sound) <= seconds * RATE:
            return sound
        if speed >= MAX_SPEED:
            return None
        speed = min(MAX_SPEED, 1.03 * speed * len(sound) / (seconds * RATE))


def mastered(sound: Sound, rate: int) -> Sound:
    if not sound.any():
        return sound[:0]
    heard = np.flatnonzero(np.abs(sound) > SILENCE * np.abs(sound).max())
    sound = resample_poly(sound[max(0, heard[0] - rate // 100) : heard[-1] + rate // 50], RATE, rate)
    return (sound * min(LOUDNESS / np.sqrt(np.mean(sound**2)), PEAK / np.abs(sound).max())).astype(np.float32)
