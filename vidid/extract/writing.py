"""Following lines of writing from sample to sample, and joining them into blocks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from vidid.extract.sampling import Sample
from vidid.intervals import overlap
from vidid.models.ocr import TextReader
from vidid.records import Box, ScreenText
from vidid.vectors import Vectors, unit

SEARCH_SECONDS = 1.0
"""Between searches. Each shot is searched at its start too, and what is found is followed in every sample."""
MIN_CONFIDENCE = 0.85
MAX_LINES = 24
"""Read in one search, the largest first."""
READINGS = 3
"""A line is read this often at most, since it may be fading in at first."""
SAME_LOOK = 0.6
"""The correlation above which a box still holds the same writing."""
RETURN_SECONDS = 1.5
"""The same words, seen again this soon, have only moved."""


@dataclass
class _Line:
    text: ScreenText
    look: Vectors
    readings: int = 1


class WritingTracker:
    """Is given one shot's samples in order."""

    def __init__(self, reader: TextReader, start: float) -> None:
        self._reader, self._start = reader, start
        self._lines: list[ScreenText] = []
        self._open: list[_Line] = []
        self._unsearched: list[tuple[float, Image.Image]] = []
        self._searched: Sample | None = None
        self._last: float | None = None

    def add(self, sample: Sample) -> None:
        """A sample stands for the time since halfway to the one before."""
        since = self._start if self._last is None else round((self._last + sample.time) / 2, 3)
        for line in self._open:
            line.text.end = since
        self._open = [line for line in self._open if _look(sample.picture, line.text.box) @ line.look >= SAME_LOOK]
        self._unsearched.append((since, sample.picture))
        if sample.is_like(self._searched):
            self._unsearched = []
        elif self._searched is None or sample.time - self._searched.time >= SEARCH_SECONDS - 0.05:
            self._search(sample.picture)
            self._searched, self._unsearched = sample, []
        self._last = sample.time

    def finish(self, end: float) -> list[ScreenText]:
        for line in self._open:
            line.text.end = end
        return self._lines

    def _search(self, picture: Image.Image) -> None:
        for box in sorted(self._reader.find(picture), key=lambda box: box[1] - box[3])[:MAX_LINES]:
            known = next((line for line in self._open if _shared(line.text.box, box) > 0.5), None)
            if known and known.readings >= READINGS:
                continue
            text, confidence = self._reader.read(picture.crop(_pixels(box, picture)))
            if known:
                known.readings += 1
                if _merit(text, confidence) > _merit(known.text.text, known.text.confidence):
                    known.text.text, known.text.confidence, known.text.box = text, confidence, box
                    known.look = _look(picture, box)
            elif confidence >= MIN_CONFIDENCE and sum(map(str.isalnum, text)) >= 2:
                self._begin(text, confidence, box, _look(picture, box))

    def _begin(self, text: str, confidence: float, box: Box, look: Vectors) -> None:
        found = start = self._unsearched[-1][0]
        for since, earlier in reversed(self._unsearched):
            if _look(earlier, box) @ look < SAME_LOOK:
                break
            start = since
        self._lines.append(ScreenText(start, found, text, box, confidence))
        self._open.append(_Line(self._lines[-1], look))


def blocks(lines: Sequence[ScreenText]) -> list[ScreenText]:
    """Lines that are next to each other and come and go together, as one text in reading order."""
    groups: list[list[ScreenText]] = []
    active: list[list[ScreenText]] = []
    for line in sorted(_rejoined(lines), key=lambda line: (line.start, line.box[1], line.box[0])):
        active = [group for group in active if max(each.end for each in group) > line.start]
        near = [group for group in active if any(_belong(line, each) for each in group)]
        if not near:
            near.append([])
            groups.append(near[0])
            active.append(near[0])
        for other in near[1:]:
            near[0] += other
            other.clear()
        near[0].append(line)
        active = list(filter(None, active))
    return [_block(group) for group in groups if group]


def _belong(first: ScreenText, second: ScreenText) -> bool:
    together = overlap((first.start, first.end), (second.start, second.end))
    height = min(each.box[3] - each.box[1] for each in (first, second))
    across, down = (overlap(first.box[k::2], second.box[k::2]) for k in (0, 1))  # type: ignore[arg-type]
    longest = max(first.end - first.start, second.end - second.start)
    return together >= longest / 2 and across > -height / 2 and down > -height


def _block(lines: Sequence[ScreenText]) -> ScreenText:
    rows: list[list[ScreenText]] = []
    for line in sorted(lines, key=lambda line: line.box[1] + line.box[3]):
        if not rows or (line.box[1] + line.box[3]) / 2 > rows[-1][0].box[3]:
            rows.append([])
        rows[-1].append(line)
    x0, y0, x1, y1 = zip(*(line.box for line in lines), strict=True)
    return ScreenText(
        start=min(line.start for line in lines),
        end=max(line.end for line in lines),
        text="\n".join(" ".join(line.text for line in sorted(row, key=lambda line: line.box)) for row in rows),
        box=(min(x0), min(y0), max(x1), max(y1)),
        confidence=min(line.confidence for line in lines),
    )


def _rejoined(lines: Sequence[ScreenText]) -> list[ScreenText]:
    latest: dict[str, ScreenText] = {}
    kept = []
    for line in sorted(lines, key=lambda line: line.start):
        earlier = latest.get(line.text.casefold())
        if earlier and line.start - earlier.end <= RETURN_SECONDS:
            earlier.end = max(earlier.end, line.end)
        else:
            latest[line.text.casefold()] = line
            kept.append(line)
    return kept


def _merit(text: str, confidence: float) -> float:
    """A little doubt is worth a few more letters."""
    return len(text) * confidence**20


def _pixels(box: Box, picture: Image.Image) -> tuple[int, int, int, int]:
    x0, y0, x1, y1 = (int(edge * side) for edge, side in zip(box, picture.size * 2, strict=True))
    return x0, y0, max(x1, x0 + 1), max(y1, y0 + 1)


def _look(picture: Image.Image, box: Box) -> Vectors:
    """The upright strokes in a box. They are the letters' own, where brightness is mostly the background's."""
    grey = picture.crop(_pixels(box, picture)).convert("L").resize((160, 12), Image.Resampling.BILINEAR)
    return unit(np.diff(np.asarray(grey, np.float32), axis=1).ravel() + np.float32(1e-3))


def _shared(first: Box, second: Box) -> float:
    """The share of the smaller box that is in both."""
    across, down = (max(0, min(first[k + 2], second[k + 2]) - max(first[k], second[k])) for k in (0, 1))
    return across * down / min((box[2] - box[0]) * (box[3] - box[1]) for box in (first, second))
