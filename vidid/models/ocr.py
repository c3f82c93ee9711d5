"""PP-OCR's detector and reader, from the files in the `rapidocr` package. Level text only."""

from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from pathlib import Path
from unicodedata import east_asian_width

import numpy as np
from PIL import Image
from scipy import ndimage

from vidid.models.batching import LaneNetwork, each, lanes, padded_size
from vidid.records import Box

AREA, CLOSE_AREA = 448 * 224, 768 * 416
"""Pixels searched. Letters a thirtieth of a wide picture's height are still found, and in a close search a sixtieth."""
STRIDE = 32
INK, SURE_INK = 0.3, 0.7
"""The probability above which a pixel is text, and the mean that a whole line needs."""
GROWTH = 1.6
"""The detector marks the core of a line. Its box grows by this times its area over its perimeter."""
LINE_HEIGHT, MAX_LINE_WIDTH = 48, 1600
MID_GREY = 128
"""With which PaddleOCR pads a line."""
MIN_READ_SHARE = 0.65
"""The reader passes over the letters of an alphabet that it lacks, and is sure of the rest. So a reading counts only
if this share of the line's length is within half a line's height of some letter."""


class TextReader:
    def __init__(self, folder: Path, device: str) -> None:
        self._folder, self._device, self.lanes = folder, device, lanes(device)
        self._finder = LaneNetwork(folder / "finder.onnx", device)

    @cached_property
    def _reader(self) -> LaneNetwork:
        return LaneNetwork(self._folder / "reader.onnx", self._device)

    @cached_property
    def _alphabet(self) -> list[str]:
        return ["", *self._reader.session.metadata["character"].removesuffix("\n").split("\n"), " "]

    def find(self, pictures: Sequence[Image.Image], closely: bool = False) -> list[list[Box]]:
        return each(lambda picture: self._find(picture, CLOSE_AREA if closely else AREA), pictures, self._device)

    def read(self, lines: Sequence[Image.Image]) -> list[tuple[str, float]]:
        """For each picture of one line: its words, and the mean probability of their letters."""
        return each(self._read, lines, self._device)

    def _find(self, picture: Image.Image, area: int) -> list[Box]:
        scale = (area / (picture.width * picture.height)) ** 0.5
        width, height = (max(1, round(side * scale / STRIDE)) * STRIDE for side in picture.size)
        ink = self._finder(pixels=np.asarray(picture.resize((width, height), Image.Resampling.BILINEAR)))[0][0]
        regions, _ = ndimage.label(ink > INK)
        boxes = []
        for number, (rows, columns) in enumerate(ndimage.find_objects(regions), 1):
            wide, high = columns.stop - columns.start, rows.stop - rows.start
            if wide > 1.5 * high >= 3 and ink[rows, columns][regions[rows, columns] == number].mean() >= SURE_INK:
                grown = GROWTH * wide * high / (2 * (wide + high)) + 0.5
                edges = np.array([columns.start - grown, rows.start - grown, columns.stop + grown, rows.stop + grown])
                x0, y0, x1, y1 = (edges / (width, height, width, height)).clip(0, 1).round(4).tolist()
                boxes.append((x0, y0, x1, y1))
        return boxes

    def _read(self, line: Image.Image) -> tuple[str, float]:
        width = int(np.clip(LINE_HEIGHT * line.width / line.height, LINE_HEIGHT, MAX_LINE_WIDTH))
        padded = np.full((LINE_HEIGHT, padded_size(width, self._device, least=256), 3), MID_GREY, np.uint8)
        padded[:, :width] = np.asarray(line.resize((width, LINE_HEIGHT), Image.Resampling.BILINEAR))
        choices, sureness = self._reader(pixels=padded)
        choices = choices[: round(len(choices) * width / padded.shape[1])]
        reach = max(1, round(len(choices) * line.height / line.width))
        if ndimage.maximum_filter1d(choices > 0, reach + 1).mean() < MIN_READ_SHARE:
            return "", 0.0
        runs = groupby(range(len(choices)), key=lambda step: int(choices[step]))
        letters = [(self._alphabet[k], sureness[list(run)].max()) for k, run in runs if k]
        if sum(letter.isascii() for letter, _ in letters) > 2 * len(letters) / 3:
            letters = [each for each in letters if east_asian_width(each[0]) != "W"]  # the backdrop, read as Chinese
        text = " ".join("".join(letter for letter, _ in letters).split())
        chances = [chance for letter, chance in letters if letter.isalnum()]
        return text, round(float(np.mean(chances)), 3) if chances else 0.0
