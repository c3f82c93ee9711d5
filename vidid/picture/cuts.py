"""Finding cuts in a stream of frames."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise, repeat

import numpy as np

from vidid.media.scaling import Sketch
from vidid.media.video import Frame

REACH = 4
"""Frames looked at on each side of a possible cut. A flash shorter than this is no cut."""
MIN_CHANGE = 9.0
"""Mean change of a sketch's pixels, out of 255. Cuts between two dark shots go as low as 12."""
MIN_RATIO = 2.2
"""How far a cut stands out from the changes around it, which is what tells it from fast motion."""
MIN_UNLIKE, SURE_RATIO = 0.3, 6.0
"""Less unlike than this, it is a burst of light or a jerk, unless it stands out this far."""
BUSY_RATIO, BUSY_UNLIKE = 1.4, 0.8
"""Amid fast motion a cut stands out less, but leaves nothing of the picture's layout."""
BAR = 3
"""Out of 255: the black of a letterbox."""
MIN_SHOT_SECONDS = 0.3


def mark_cuts(frames: Iterable[Frame], start: float = 0.0) -> Iterator[tuple[Frame, bool]]:
    """Each frame from `start` on, and whether a shot starts with it. Reads a few frames ahead."""
    window: deque[tuple[Frame, float] | None] = deque(repeat(None, 2 * REACH + 1), maxlen=2 * REACH + 1)
    last_cut: float | None = None
    for entry in chain(_with_changes(frames), repeat(None, REACH)):
        window.append(entry)
        if (middle := window[REACH]) and middle[0].time >= start:
            frame = middle[0]
            is_cut = last_cut is None or (frame.time - last_cut >= MIN_SHOT_SECONDS and _is_cut(list(window)))
            last_cut = frame.time if is_cut else last_cut
            yield frame, is_cut


def _with_changes(frames: Iterable[Frame]) -> Iterator[tuple[Frame, float]]:
    previous = None
    for frame in frames:
        yield frame, 0.0 if previous is None else _change(previous.sketch, frame.sketch)
        previous = frame


def _change(first: Sketch, second: Sketch) -> float:
    """Over the rows and columns that are not black in both, so that bars around the picture do not thin it out."""
    lit = np.maximum(first, second) > BAR
    share = lit.reshape(len(lit), -1).any(axis=1).mean() * np.any(lit.any(axis=0), axis=1).mean()
    return float(np.abs(first - second).mean() / max(share, 0.25))


def _is_cut(window: list[tuple[Frame, float] | None]) -> bool:
    before, after = ([entry for entry in half if entry] for half in (window[:REACH], window[REACH:]))
    change = after[0][1]
    if change < MIN_CHANGE:
        return False
    # The upper quartile, because repeated frames (animation, a converted frame rate) change by nothing.
    around = float(np.percentile([entry[1] for entry in before + after[1:]] or [0], 75))
    if change < BUSY_RATIO * around:
        return False
    # After a flash the picture comes back, so some frame after it is like some frame before.
    if min(_change(a.sketch, b.sketch) for a, _ in before for b, _ in after) < max(MIN_CHANGE, change / 2):
        return False
    unlike = [_unlikeness(a.sketch, b.sketch) for (a, _), (b, _) in pairwise(before + after)]
    own = unlike.pop(len(before) - 1)
    if change >= MIN_RATIO * around:
        return own >= MIN_UNLIKE or change >= SURE_RATIO * around
    return own >= max(BUSY_UNLIKE, BUSY_RATIO * float(np.percentile(unlike or [1], 75)))


def _unlikeness(first: Sketch, second: Sketch) -> float:
    """One less the correlation, which a change of light leaves near 0. A blank picture is like no other."""
    a, b = (grey - grey.mean() for grey in (first.mean(axis=2).ravel(), second.mean(axis=2).ravel()))
    return 1 - float(a @ b / (np.linalg.norm(a) * np.linalg.norm(b) + len(a)))
