"""Contact sheets: several pictures as one, with captions and marks in a strip below each, where they hide nothing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from PIL import Image, ImageDraw, ImageFont, ImageOps

from vidid.chat.portion import FULL, Portion
from vidid.chat.requests import Picture

BORDER, ROW, LETTERS = 4, 20, 17
"""Pixels: between cells, of a row of the strip, and of its letters."""
MARK_COLOURS = ("#ffe14d", "#6be4ff", "#ff9de2", "#9dff8a")


@dataclass(frozen=True)
class Mark:
    text: str
    left: float
    right: float
    """In 0..1 of the picture's width."""


@dataclass(frozen=True)
class Cell:
    caption: str
    load: Callable[[], Image.Image]
    marks: Sequence[Mark] = ()
    key: str = ""
    """Says what it shows, if the caption does not."""


def sheets(
    source: str, cells: Sequence[Cell], size: tuple[int, int], strip_rows: int = 1, portion: Portion = FULL
) -> list[Picture]:
    """`source` and the captions together say what the cells show. `size` is that of each cell's picture."""
    pitch = (size[0] + BORDER, size[1] + strip_rows * ROW + BORDER)
    columns, rows = (max(1, side // step) for side, step in zip(portion.sheet, pitch, strict=True))
    pages = (cells[start : start + columns * rows] for start in range(0, len(cells), columns * rows))
    pictures = []
    for page in pages:
        key = repr((source, size, [(cell.caption, cell.marks, cell.key) for cell in page]))
        pictures.append(Picture(key, partial(_draw, page, size, pitch, columns)))
    return pictures


def fitted(picture_size: tuple[int, int], side: int) -> tuple[int, int]:
    """The same shape, with this as its longer side."""
    width, height = picture_size
    scale = side / max(width, height)
    return max(1, round(width * scale)), max(1, round(height * scale))


def _draw(cells: Sequence[Cell], size: tuple[int, int], pitch: tuple[int, int], columns: int) -> Image.Image:
    columns = min(columns, len(cells))
    rows = -(-len(cells) // columns)
    sheet = Image.new("RGB", (columns * pitch[0], rows * pitch[1]), "#404040")
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(LETTERS)
    for place, cell in enumerate(cells):
        row, column = divmod(place, columns)
        left, top = column * pitch[0], row * pitch[1]
        sheet.paste(ImageOps.pad(cell.load(), size, Image.Resampling.LANCZOS), (left, top))
        strip = top + size[1]
        pen.text((left + 2, top + pitch[1] - BORDER - ROW), cell.caption, "white", font)
        for number, mark in enumerate(cell.marks):
            colour = MARK_COLOURS[number % len(MARK_COLOURS)]
            start, end = left + mark.left * size[0], left + mark.right * size[0]
            pen.line((start, strip + 2, end, strip + 2), colour, 3)
            half = pen.textlength(mark.text, font) / 2
            middle = min(max((start + end) / 2, left + half), left + size[0] - half)
            pen.text((middle, strip + 4 + ROW * (number % 2)), mark.text, colour, font, anchor="mt")
    return sheet
