"""The film in passages of whole shots, each with the times of the frames that a chat model is shown."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from PIL import Image

from vidid.chat.portion import FULL, Portion
from vidid.intervals import Interval, touching
from vidid.records import Keyframe, Shot

STILL_SECONDS = 4.0
"""Between frames, where nothing changes or credits roll."""
QUICK_SHOT_SECONDS, QUICK_CHANGE = 2.0, 24.0
"""Action is quick, and gets twice the frames, in a shorter shot or where the picture changes by more grey levels."""


@dataclass(frozen=True)
class Passage:
    start: float
    end: float
    frames: list[tuple[float, int]]
    """Each one's time and shot."""


@dataclass(frozen=True)
class Motion:
    """The times at which the scan found the picture changed, and by how much. With none, nothing is known."""

    times: Sequence[float]
    changes: Sequence[float]

    @classmethod
    def of(cls, frames: Sequence[Keyframe], load: Callable[[str], Image.Image]) -> "Motion":
        greys = (np.asarray(load(frame.thumbnail).convert("L").resize((32, 18)), float) for frame in frames)
        changes = [0.0, *(float(np.abs(after - before).mean()) for before, after in pairwise(greys))]
        return cls([frame.time for frame in frames], changes)

    def is_still(self, since: float, until: float) -> bool:
        return bool(self.times) and bisect_right(self.times, since) == bisect_right(self.times, until)

    def is_quick(self, time: float, shot_end: float) -> bool:
        following = bisect_right(self.times, time)
        is_in_shot = following < len(self.times) and self.times[following] < shot_end
        return is_in_shot and self.changes[following] > QUICK_CHANGE


def passages(
    shots: Sequence[Shot], motion: Motion, credits: Sequence[Interval], portion: Portion = FULL
) -> list[Passage]:
    shortest, longest = portion.passage_seconds
    found: list[Passage] = []
    for shot in shots:
        count = max(1, math.ceil((shot.end - shot.start) / longest))
        for start, end in pairwise(np.linspace(shot.start, shot.end, count + 1).round(3).tolist()):
            frames = [(time, shot.id) for time in _frame_times(start, end, portion.frame_seconds, motion, credits)]
            is_short = found and found[-1].end - found[-1].start < shortest
            if is_short and end - found[-1].start <= longest:
                found[-1] = Passage(found[-1].start, end, found[-1].frames + frames)
            else:
                found.append(Passage(start, end, frames))
    return found


def _frame_times(start: float, end: float, pace: float, motion: Motion, credits: Sequence[Interval]) -> Iterator[float]:
    count = max(1, round((end - start) / pace))
    step = (end - start) / count
    last = -math.inf
    for middle in (start + (k + 0.5) * step for k in range(count)):
        is_idle = motion.is_still(last - step, middle + step) or touching(credits, (middle, middle))
        if is_idle and middle - last < STILL_SECONDS - step / 2:
            continue
        last = middle
        is_quick = pace / 2 < end - start < QUICK_SHOT_SECONDS or motion.is_quick(middle, end)
        times = [middle - step / 4, middle + step / 4] if is_quick and not is_idle else [middle]
        yield from (round(time, 2) for time in times)
