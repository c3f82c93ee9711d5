"""Cutting the picture into parts, and choosing the frames of each that the networks will see."""

import zlib
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from msgspec import Struct
from PIL import Image

from vidid.media.scaling import Sketch
from vidid.media.video import Frame
from vidid.picture.cuts import mark_cuts
from vidid.picture.dissolves import LONGEST_SECONDS, Dissolves, Fades

SETTLE_SECONDS = 0.08
"""A shot's first sample waits this long, since the frame at a cut may be a blend of both shots."""
PART_SECONDS = 120.0
"""A longer shot is scanned in parts, so that a run can resume within it."""
EARLY_SECONDS = 0.1
"""Samples fall on frames, and so may come this long before their time."""
STILL = 8
"""Out of 255. If no pixel of a sketch has changed by more, the picture has not changed."""


@dataclass(frozen=True)
class Sample:
    time: float
    picture: Image.Image
    sketch: Sketch
    found: Mapping[str, Any] = field(default_factory=dict)
    """What each detector's search left."""

    def is_like(self, other: "Sample | None") -> bool:
        return other is not None and bool(np.abs(self.sketch - other.sketch).max() <= STILL)


class Boundary(Struct):
    """The start of a part. If it has a `mark`, nothing after it depends on what came before."""

    time: float
    is_cut: bool
    mark: int | None = None


def mark_of(frame: Frame) -> int:
    return zlib.crc32(frame.sketch.tobytes())


def sample(frames: Iterable[tuple[Frame, bool]], rate: float, is_cut: bool = True) -> Iterator[Boundary | Sample]:
    """From frames and their hard cuts: a boundary, that part's samples (one at least), and so on to a last boundary.

    Samples are held back for as long as a dissolve may last, because one is known only when it is over.
    """
    part: _Part | None = None
    for frame, cut in frames:
        cut = is_cut if part is None else cut or part.fades.ends_with(frame.sketch)
        if part is None or cut or frame.time - part.start >= PART_SECONDS:
            yield from part.finish() if part else ()
            yield Boundary(frame.time, cut, mark_of(frame))
            part = _Part(frame, 1 / rate)
        yield from part.add(frame)
    if part:
        yield from part.finish()
        yield Boundary(part.last.end, True)


class _Part:
    def __init__(self, first: Frame, interval: float) -> None:
        self.start, self.last, self.fades = first.time, first, Fades()
        self._interval, self._due, self._dissolves = interval, first.time + SETTLE_SECONDS, Dissolves()
        self._held: deque[Boundary | Sample] = deque()
        self._first_sample: float | None = None

    def add(self, frame: Frame) -> Iterator[Boundary | Sample]:
        self.last = frame
        dissolve = self._dissolves.add(frame.time, frame.sketch)
        if dissolve and self._first_sample is not None and self._first_sample < sum(dissolve) / 2:
            before = [each for each in self._held if each.time <= max(dissolve[0], self._first_sample)]
            after = [each for each in self._held if each.time >= dissolve[1]]
            self._held = deque([*before, Boundary(round(sum(dissolve) / 2, 3), True), *after])
            self._first_sample, self._due = (after[0].time, self._due) if after else (None, frame.time)
        if frame.time >= self._due:
            self._take(frame)
            self._due = max(self._due + self._interval, frame.time + self._interval / 2)
        while self._held and self._held[0].time < frame.time - LONGEST_SECONDS:
            yield self._held.popleft()

    def finish(self) -> Iterator[Boundary | Sample]:
        if self._first_sample is None:
            self._take(self.last)
        yield from self._held

    def _take(self, frame: Frame) -> None:
        self._held.append(Sample(frame.time, frame.picture(), frame.sketch))
        self._first_sample = frame.time if self._first_sample is None else self._first_sample


def with_rounds(events: Iterable[Boundary | Sample], seconds: float) -> Iterator[tuple[Boundary | Sample, bool]]:
    """Each event, and whether it is due a search: a part's first sample is, and then one every so many seconds."""
    due = 0.0
    for event in events:
        is_due = isinstance(event, Sample) and event.time >= due
        if is_due or isinstance(event, Boundary):
            due = event.time + seconds - EARLY_SECONDS if is_due else 0.0
        yield event, is_due


def shot_starts(frames: Iterable[Frame]) -> list[float]:
    """Cuts, dissolves and fades alone, without any network."""
    events = [each for each in sample(mark_cuts(frames), 1 / PART_SECONDS) if isinstance(each, Boundary)]
    return [each.time for each in events[:-1] if each.is_cut]
