"""Finding lines of text, and following them from sample to sample."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from vidid.intervals import shared_area
from vidid.models.ocr import TextReader
from vidid.picture.detector import Detector
from vidid.picture.sampling import Sample
from vidid.records import Box, ScreenText, Shot
from vidid.vectors import Vectors, unit

ROLL_SECONDS, ROLL_LINES = 3.5, 5
"""Two searches running that each find this many new lines are of a roll, whose lines take longer than this to cross."""
MIN_CONFIDENCE = 0.85
MAX_LINES = 24
"""Read in one search, the largest first."""
READINGS = 3
"""A line is read this often at most, since it may be fading in at first."""
SAME_STROKES = 0.6
"""The correlation above which a box still holds the same writing."""


@dataclass
class _Line:
    text: ScreenText
    strokes: Vectors
    readings: int = 1


class TextTracker(Detector[ScreenText]):
    name, finding = "text", ScreenText

    def __init__(self, reader: TextReader, search_seconds: float = 1.0) -> None:
        """Each shot is searched at its start too, and what is found is followed in every sample."""
        self._reader, self._search_seconds = reader, search_seconds

    def begin(self, shot: Shot) -> None:
        self._start = shot.start
        self._lines: list[ScreenText] = []
        self._open: list[_Line] = []
        self._unsearched: list[tuple[float, Image.Image]] = []
        self._searched: Sample | None = None
        self._last: float | None = None
        self._new_lines = (0, 0)
        """Found by the last two searches."""

    def add(self, sample: Sample) -> None:
        """A sample stands for the time since halfway to the one before."""
        since = self._start if self._last is None else round((self._last + sample.time) / 2, 3)
        for line in self._open:
            line.text.end = since
        self._open = [
            line for line in self._open if _strokes(sample.picture, line.text.box) @ line.strokes >= SAME_STROKES
        ]
        self._unsearched.append((since, sample.picture))
        wait = ROLL_SECONDS if min(self._new_lines) >= ROLL_LINES else self._search_seconds
        if sample.is_like(self._searched):
            self._unsearched = []
        elif self._searched is None or sample.time - self._searched.time >= wait - 0.05:
            known = len(self._lines)
            self._search(sample.picture)
            self._new_lines = (self._new_lines[1], len(self._lines) - known)
            self._searched, self._unsearched = sample, []
        self._last = sample.time

    def finish(self, end: float) -> list[ScreenText]:
        for line in self._open:
            line.text.end = end
        return self._lines

    def _search(self, picture: Image.Image) -> None:
        for box in sorted(self._reader.find([picture])[0], key=lambda box: box[1] - box[3])[:MAX_LINES]:
            known = next((line for line in self._open if shared_area(line.text.box, box) > 0.5), None)
            if known and known.readings >= READINGS:
                continue
            text, confidence = self._reader.read([picture.crop(_pixels(box, picture))])[0]
            if known:
                known.readings += 1
                if _merit(text, confidence) > _merit(known.text.text, known.text.confidence):
                    known.text.text, known.text.confidence, known.text.box = text, confidence, box
                    known.strokes = _strokes(picture, box)
            elif confidence >= MIN_CONFIDENCE and sum(map(str.isalnum, text)) >= 2:
                self._begin(text, confidence, box, _strokes(picture, box))

    def _begin(self, text: str, confidence: float, box: Box, strokes: Vectors) -> None:
        found = start = self._unsearched[-1][0]
        for since, earlier in reversed(self._unsearched):
            if _strokes(earlier, box) @ strokes < SAME_STROKES:
                break
            start = since
        self._lines.append(ScreenText(start, found, text, box, confidence))
        self._open.append(_Line(self._lines[-1], strokes))


def _merit(text: str, confidence: float) -> float:
    """A little doubt is worth a few more letters."""
    return len(text) * confidence**20


def _pixels(box: Box, picture: Image.Image) -> tuple[int, int, int, int]:
    x0, y0, x1, y1 = (int(edge * side) for edge, side in zip(box, picture.size * 2, strict=True))
    return x0, y0, max(x1, x0 + 1), max(y1, y0 + 1)


def _strokes(picture: Image.Image, box: Box) -> Vectors:
    """The upright strokes in a box. They are the letters' own, where brightness is mostly the background's."""
    grey = picture.crop(_pixels(box, picture)).convert("L").resize((160, 12), Image.Resampling.BILINEAR)
    return unit(np.diff(np.asarray(grey, np.float32), axis=1).ravel() + np.float32(1e-3))
