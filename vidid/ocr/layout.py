"""Where pieces of writing stand, and which are on screen together."""

from collections.abc import Sequence

from msgspec.structs import replace

from vidid.intervals import Interval, overlap
from vidid.records import ScreenText

SIZE_TOLERANCE = 1.3
"""The boxes of two lines in one type differ in height by up to this factor."""


def across(writing: ScreenText) -> Interval:
    return writing.box[0], writing.box[2]


def down(writing: ScreenText) -> Interval:
    return writing.box[1], writing.box[3]


def centre(extent: Interval) -> float:
    return (extent[0] + extent[1]) / 2


def width(writing: ScreenText) -> float:
    return writing.box[2] - writing.box[0]


def size(writing: ScreenText) -> float:
    """The height of a line."""
    return (writing.box[3] - writing.box[1]) / (writing.text.count("\n") + 1)


def letter_width(writing: ScreenText) -> float:
    return width(writing) / max(1, *map(len, writing.text.split("\n")))


def is_same_size(first: ScreenText, second: ScreenText) -> bool:
    return max(size(first), size(second)) <= SIZE_TOLERANCE * min(size(first), size(second))


def seconds_together(first: ScreenText, second: ScreenText) -> float:
    return overlap((first.start, first.end), (second.start, second.end))


def is_right_under(upper: ScreenText, lower: ScreenText) -> bool:
    """As the next line would be: less than a line away, and with the same left edge, centre or right edge."""
    gap = lower.box[1] - upper.box[3]
    slack = 3 * letter_width(upper)
    edges = [(*across(line), centre(across(line))) for line in (upper, lower)]
    is_aligned = any(abs(above - below) <= slack for above, below in zip(*edges, strict=True))
    return is_aligned and -size(lower) / 2 < gap < size(lower) and upper.box[1] < lower.box[1]


def companions(writings: Sequence[ScreenText]) -> list[list[int]]:
    """For each, the places of the others that are there for half of its time or of theirs."""
    found: list[list[int]] = [[] for _ in writings]
    active: list[int] = []
    for place in sorted(range(len(writings)), key=lambda place: writings[place].start):
        writing = writings[place]
        active = [other for other in active if writings[other].end > writing.start]
        for other in active:
            shorter = min(writing.end - writing.start, writings[other].end - writings[other].start)
            if seconds_together(writing, writings[other]) >= shorter / 2:
                found[place].append(other)
                found[other].append(place)
        active.append(place)
    return found


def joined(pieces: Sequence[ScreenText], joint: str) -> ScreenText:
    lefts, tops, rights, bottoms = zip(*(piece.box for piece in pieces), strict=True)
    return replace(
        pieces[0],
        start=min(piece.start for piece in pieces),
        end=max(piece.end for piece in pieces),
        text=joint.join(piece.text for piece in pieces),
        box=(min(lefts), min(tops), max(rights), max(bottoms)),
        confidence=min(piece.confidence for piece in pieces),
    )


def in_reading_order(writings: Sequence[ScreenText]) -> list[ScreenText]:
    """By recursive cuts: into columns where a gutter runs through all of it, and otherwise the top piece first."""
    ordered: list[ScreenText] = []
    left = sorted(writings, key=lambda writing: writing.box[1])
    while left:
        columns: list[list[ScreenText]] = []
        for writing in sorted(left, key=lambda writing: writing.box[0]):
            if not columns or writing.box[0] > max(other.box[2] for other in columns[-1]):
                columns.append([])
            columns[-1].append(writing)
        is_top_alone = all(overlap(down(left[0]), down(other)) <= 0 for other in left[1:])
        if len(columns) > 1 and not is_top_alone:
            return ordered + [writing for column in columns for writing in in_reading_order(column)]
        ordered.append(left.pop(0))
    return ordered
