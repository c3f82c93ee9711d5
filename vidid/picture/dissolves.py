"""Finding where one shot melts into the next, directly or through black."""

from collections import deque
from itertools import product

import numpy as np

from vidid.intervals import Interval
from vidid.media.scaling import Sketch
from vidid.vectors import Vectors

STEP_SECONDS = 0.08
SPANS = (5, 8, 13, 20, 28, 38)
"""Steps back that are tried as a dissolve's start."""
LONGEST_SECONDS = 3.5
MAX_LIKENESS = 0.4
"""The correlation of the edges before and after. Above it only the light has changed."""
MAX_RESIDUAL = 0.38
"""How far a frame may be from a blend of the two ends, over their distance. A wipe or a blurred pan gives 0.5."""
PAN_PIXELS = 3
MIN_EDGES = 2.0
"""Out of 255. A picture with weaker edges is too plain to tell."""
BLACK, DIMMED = 8.0, 0.6


class Dissolves:
    """Is given one shot's sketches in order. It compares their edges, which blend but do not survive motion."""

    def __init__(self) -> None:
        self._recent: deque[tuple[float, Vectors]] = deque(maxlen=max(SPANS) + 1)

    def add(self, time: float, sketch: Sketch) -> Interval | None:
        """A dissolve that has just ended."""
        recent = self._recent
        if recent and time - recent[-1][0] < STEP_SECONDS - 0.005:
            return None
        grey = sketch.mean(axis=2, dtype=np.float32)
        recent.append((time, np.stack([np.diff(grey, axis=0)[:, 1:], np.diff(grey, axis=1)[1:]])))
        for span in (each for each in SPANS if each < len(recent) and time - recent[-each - 1][0] <= LONGEST_SECONDS):
            first, last = recent[-span - 1][1], recent[-1][1]
            if _differ(first, last) and (found := _blend(list(recent)[-span - 1 :])) and not _has_moved(first, last):
                recent.clear()
                return found
        return None


class Fades:
    """A shot that dims to black has ended when a picture next appears."""

    def __init__(self) -> None:
        self._light: deque[float] = deque(maxlen=4)
        self._has_faded = False

    def ends_with(self, sketch: Sketch) -> bool:
        light = float(sketch.mean())
        if light < BLACK and sketch.max() < 3 * BLACK:
            before = list(self._light)
            self._has_faded |= len(before) > 1 and BLACK / 2 <= before[-1] < DIMMED * before[0]
        elif self._has_faded:
            return True
        self._light.append(light)
        return False


def _differ(first: Vectors, last: Vectors) -> bool:
    first, last = first.ravel(), last.ravel()
    a, b = float(first @ first) ** 0.5, float(last @ last) ** 0.5
    return min(a, b) > max(MIN_EDGES * len(first) ** 0.5, max(a, b) / 4) and first @ last < MAX_LIKENESS * a * b


def _has_moved(first: Vectors, last: Vectors) -> bool:
    """A slow pan of a pixel or two blends just as a dissolve does."""
    shifts = product(range(-PAN_PIXELS, PAN_PIXELS + 1), repeat=2)
    likeness = max(float(np.vdot(np.roll(first, shift, (1, 2)), last)) for shift in shifts)
    return bool(likeness > MAX_LIKENESS * np.linalg.norm(first) * np.linalg.norm(last))


def _blend(steps: list[tuple[float, Vectors]]) -> Interval | None:
    edges = [each.ravel() for _, each in steps]
    way = edges[-1] - edges[0]
    share = (np.array([each @ way for each in edges]) - edges[0] @ way) / (way @ way)
    steps_taken = np.diff(share)
    is_steady = steps_taken.min() > -0.05 and steps_taken.max() < 0.5
    has_settled = steps_taken[-1] < steps_taken.max() / 2
    if not (is_steady and has_settled):
        return None
    residual = np.linalg.norm(np.stack(edges) - edges[0] - share[:, None] * way, axis=1) / np.linalg.norm(way)
    if residual.max() > MAX_RESIDUAL:
        return None
    times = [time for time, _ in steps]
    early, late = np.interp([0.25, 0.75], np.maximum.accumulate(share), times).tolist()
    return early - (late - early) / 2, late + (late - early) / 2
