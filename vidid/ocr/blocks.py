"""Joining lines of text into blocks."""

from collections.abc import Sequence

from vidid.intervals import overlap
from vidid.records import ScreenText

RETURN_SECONDS = 1.5
"""The same words, seen again this soon, have only moved."""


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
