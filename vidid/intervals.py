"""Arithmetic on stretches of time, and on boxes."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import Generic, Protocol, TypeVar

Interval = tuple[float, float]


class Timed(Protocol):
    start: float
    end: float


Record = TypeVar("Record", bound=Timed)


def spans(records: Iterable[Timed]) -> list[Interval]:
    return [(record.start, record.end) for record in records]


class Nearby(Generic[Record]):
    """Finds the records that are near a span, without going through them all."""

    def __init__(self, records: Iterable[Record]) -> None:
        self._records = sorted(records, key=lambda record: record.start)
        self._reach = list(accumulate((record.end for record in self._records), max))

    def within(self, seconds: float, span: Interval) -> list[Record]:
        """Those that overlap it, or are less than so many seconds from it."""
        start, end = span[0] - seconds, span[1] + seconds
        last = bisect_left(self._records, end, key=lambda record: record.start)
        return [record for record in self._records[bisect_right(self._reach, start) : last] if record.end > start]


def overlap(first: Interval, second: Interval) -> float:
    """Seconds in common; negative if they are apart."""
    return min(first[1], second[1]) - max(first[0], second[0])


def total(intervals: Iterable[Interval]) -> float:
    return sum(end - start for start, end in intervals)


def union(intervals: Iterable[Interval], bridge: float = 0.0) -> list[Interval]:
    """In order, with those no more than `bridge` seconds apart joined."""
    joined: list[Interval] = []
    for start, end in sorted(intervals):
        if joined and start - joined[-1][1] <= bridge:
            joined[-1] = (joined[-1][0], max(joined[-1][1], end))
        else:
            joined.append((start, end))
    return joined


def complement(intervals: Iterable[Interval], within: Interval) -> list[Interval]:
    """What is left of `within`."""
    edges = [within[0], *(edge for interval in union(intervals) for edge in interval), within[1]]
    left = ((max(a, within[0]), min(b, within[1])) for a, b in zip(edges[::2], edges[1::2], strict=True))
    return [(start, end) for start, end in left if end > start]


def intersection(first: Sequence[Interval], second: Sequence[Interval]) -> list[Interval]:
    """Of two lists that are each in order and without overlaps."""
    shared = []
    for start, end in first:
        for k in range(bisect_right(second, start, key=lambda each: each[1]), len(second)):
            if second[k][0] >= end:
                break
            shared.append((max(start, second[k][0]), min(end, second[k][1])))
    return shared


def touching(intervals: Sequence[Interval], span: Interval) -> Sequence[Interval]:
    """Those that reach into the span, of a list that is in order and without overlaps."""
    first = bisect_right(intervals, span[0], key=lambda each: each[1])
    return intervals[first : bisect_right(intervals, span[1], key=lambda each: each[0])]


def shared_area(first: Sequence[float], second: Sequence[float]) -> float:
    """The share of the smaller of two boxes that is in both."""
    across, down = (max(0, overlap((first[k], first[k + 2]), (second[k], second[k + 2]))) for k in (0, 1))
    return across * down / max(1e-9, min((box[2] - box[0]) * (box[3] - box[1]) for box in (first, second)))


def end_to_end(intervals: Iterable[Interval]) -> list[Interval]:
    """Where each lies once they are joined, from zero."""
    return list(pairwise([0.0, *accumulate(end - start for start, end in intervals)]))
