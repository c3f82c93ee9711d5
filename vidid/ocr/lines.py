"""Finding lines of text, and following them from sample to sample."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from vidid.ahead import in_lanes
from vidid.intervals import shared_area
from vidid.models.ocr import TextReader
from vidid.ocr.letters import letters
from vidid.picture.detector import Detector
from vidid.picture.sampling import Boundary, Sample, with_rounds
from vidid.records import Box, ScreenText, Shot
from vidid.vectors import Vectors, unit

ROLL_SECONDS, ROLL_LINES = 3.5, 5
"""Two searches running that each find this many new lines are of a roll, whose lines take longer than this to cross."""
MIN_CONFIDENCE = 0.85
MAX_LINES = 32
"""Read in one search, the largest first."""
READINGS = 3
"""A line that stays as it is, is read until two readings agree, and this often at most."""
SAME_STROKES, UNTOUCHED_STROKES = 0.6, 0.99
"""The correlations above which a box still holds the same writing, and above which not a letter of it has changed."""
LETTER_DOUBT = 20
"""Of two readings, one that is 1% less sure must be this many percent longer to be preferred."""


@dataclass
class _Line:
    record: ScreenText
    strokes: Vectors
    readings_left: int = READINGS - 1
    is_untouched: bool = False
    """Whether the last sample showed it exactly as it was read."""
    touched_at: float | None = None
    is_fresh: bool = True
    """Whether the last search found it new, or longer."""


class TextTracker(Detector[ScreenText]):
    """A line that is plainly writing, and cannot be read, has no text."""

    name, finding = "text", ScreenText

    def __init__(self, reader: TextReader, search_seconds: float = 1.0) -> None:
        """Each shot is searched at its start too, and what is found is followed in every sample."""
        self._reader, self._search_seconds = reader, search_seconds

    def search(self, events: Iterator[Boundary | Sample]) -> Iterator[Boundary | Sample]:
        """A sample that is due a search gets its boxes, or None if it is still, and so may need none."""

        def marked() -> Iterator[tuple[Boundary | Sample, bool, bool]]:
            last = None
            for event, is_due in with_rounds(events, self._search_seconds):
                yield event, is_due, isinstance(event, Sample) and event.is_like(last)
                last = event if isinstance(event, Sample) else None

        def searched(mark: tuple[Boundary | Sample, bool, bool]) -> Boundary | Sample:
            event, is_due, is_still = mark
            if isinstance(event, Boundary) or not is_due:
                return event
            boxes = None if is_still else self._reader.find([event.picture])[0]
            return replace(event, found={**event.found, self.name: boxes})

        return in_lanes(searched, marked(), self._reader.lanes, most=3 * self._reader.lanes)

    def begin(self, shot: Shot) -> None:
        self._start = shot.start
        self._lines: list[ScreenText] = []
        self._open: list[_Line] = []
        self._unsearched: list[tuple[float, Image.Image]] = []
        self._searched: Sample | None = None
        self._was_close = False
        self._last: Sample | None = None
        self._new_lines = (0, 0)
        """Found by the last two searches."""

    def add(self, sample: Sample) -> None:
        """A sample stands for the time since halfway to the one before."""
        since = self._start if self._last is None else round((self._last.time + sample.time) / 2, 3)
        self._open = [line for line in self._open if _follow(line, sample.picture, since)]
        self._unsearched.append((since, sample.picture))
        is_still = sample.is_like(self._last)
        if self._was_close and sample.is_like(self._searched) and not any(line.touched_at for line in self._open):
            self._unsearched = []
        elif self._needs_search(sample, is_still):
            known = len(self._lines)
            self._search(sample, is_still)
            self._new_lines = (self._new_lines[1], sum(bool(line.text) for line in self._lines[known:]))
            self._searched, self._unsearched = sample, []
        self._last = sample

    def finish(self, end: float) -> list[ScreenText]:
        for line in self._open:
            line.record.end = end
        return self._lines

    @property
    def _is_rolling(self) -> bool:
        return min(self._new_lines) >= ROLL_LINES

    def _needs_search(self, sample: Sample, is_still: bool) -> bool:
        """A line that has just come may be half written, so it is looked at again at once."""
        if self._searched and self._is_rolling and not is_still:
            return sample.time - self._searched.time >= ROLL_SECONDS
        return self.name in sample.found or any(line.is_fresh and line.record.text for line in self._open)

    def _search(self, sample: Sample, is_still: bool) -> None:
        """A close search, which finds small letters, is kept for still pictures and for those with new writing."""
        picture, boxes = sample.picture, sample.found.get(self.name)
        if boxes is None:
            boxes = [] if is_still else self._reader.find([picture])[0]
        has_news = any(self._is_due(self._line_at(box), box) for box in boxes)
        self._was_close = is_still or (has_news and not self._is_rolling)
        if self._was_close:
            boxes = self._reader.find([picture], closely=True)[0]
        for known in self._open:
            known.is_fresh = False
        boxes = sorted(boxes, key=lambda box: box[1] - box[3])[:MAX_LINES]
        boxes = [box for box in boxes if self._is_due(self._line_at(box), box)]
        readings = self._reader.read([picture.crop(_pixels(box, picture)) for box in boxes])
        for box, (text, confidence) in zip(boxes, readings, strict=True):
            line = self._line_at(box)
            if self._is_due(line, box):  # an earlier box may have been of the same line
                reading = ScreenText(0, 0, text if confidence >= MIN_CONFIDENCE else "", box, confidence)
                if line:
                    self._revise(line, reading, _strokes(picture, box))
                else:
                    self._begin(reading, _strokes(picture, box))
        for known in self._open:
            known.touched_at = None

    def _line_at(self, box: Box) -> _Line | None:
        there = (line for line in self._open if _is_same_place(line.record.box, box))
        return max(there, key=lambda line: line.record.box[2] - line.record.box[0], default=None)

    def _is_due(self, line: _Line | None, box: Box) -> bool:
        return line is None or line.readings_left > 0 or _has_grown(line.record, box)

    def _revise(self, line: _Line, reading: ScreenText, strokes: Vectors) -> None:
        record = line.record
        old, new = letters(record.text), letters(reading.text)
        if line.touched_at and new and old not in new and new not in old:  # "Step 1" has become "Step 2"
            record.end = reading.start = line.touched_at
            line.record, line.strokes = reading, strokes
            self._lines.append(reading)
            return
        line.is_fresh = bool(new) and new != old and _has_grown(record, reading.box)
        if line.is_fresh:
            line.readings_left = READINGS
        line.readings_left = 0 if old == new else line.readings_left - 1
        if old == new or _merit(reading) > _merit(record) or line.is_fresh:
            line.strokes, record.box = strokes, reading.box
            record.text, record.confidence = reading.text, reading.confidence

    def _begin(self, reading: ScreenText, strokes: Vectors) -> None:
        reading.start = reading.end = self._unsearched[-1][0]
        for since, earlier in reversed(self._unsearched):
            if _strokes(earlier, reading.box) @ strokes < SAME_STROKES:
                break
            reading.start = since
        self._lines.append(reading)
        self._open.append(_Line(reading, strokes))


def _follow(line: _Line, picture: Image.Image, since: float) -> bool:
    """Whether the line is still there."""
    line.record.end = since
    likeness = float(_strokes(picture, line.record.box) @ line.strokes)
    if line.is_untouched and likeness < UNTOUCHED_STROKES:
        line.touched_at, line.readings_left = since, max(1, line.readings_left)
    line.is_untouched = likeness >= UNTOUCHED_STROKES
    return likeness >= SAME_STROKES


def _is_same_place(first: Box, second: Box) -> bool:
    low, high = sorted(box[3] - box[1] for box in (first, second))
    return shared_area(first, second) > 0.5 and high < 2 * low


def _has_grown(record: ScreenText, box: Box) -> bool:
    """By a letter and a half or more."""
    width = record.box[2] - record.box[0]
    return box[2] - box[0] > width * (1 + 1.5 / (len(record.text) or 8))


def _merit(reading: ScreenText) -> float:
    return len(reading.text) * reading.confidence**LETTER_DOUBT


def _pixels(box: Box, picture: Image.Image) -> tuple[int, int, int, int]:
    x0, y0, x1, y1 = (int(edge * side) for edge, side in zip(box, picture.size * 2, strict=True))
    return x0, y0, max(x1, x0 + 1), max(y1, y0 + 1)


def _strokes(picture: Image.Image, box: Box) -> Vectors:
    """The upright strokes in a box. They are the letters' own, where brightness is mostly the background's."""
    grey = picture.crop(_pixels(box, picture)).convert("L").resize((160, 12), Image.Resampling.BILINEAR)
    return unit(np.diff(np.asarray(grey, np.float32), axis=1).ravel() + np.float32(1e-3))
