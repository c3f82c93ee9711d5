"""Qwen3-VL. Its key-value cache has a row for each request in hand, and is written in place."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from tokenizers import Tokenizer

from vidid.errors import ModelError
from vidid.models import hardware
from vidid.models.runtime import Cache, Session

Logits = NDArray[np.float32]
Piece = Sequence[int] | Image.Image
"""Of a prompt: some tokens, or a picture."""

CONTEXT = {"cpu": 8192, "cuda": 16_384}
"""Tokens in a prompt and its answer."""
CHUNK = {"cpu": 256, "cuda": 2048}
"""Tokens read in one call. More would take memory, and gain no speed."""
MOST_ROWS, GPU_SPARE_BYTES = 8, 4e9
"""On a GPU: requests answered together, and the memory that is left for activations and the other networks."""
LEAST_PIXELS = 256 * 256
"""The checkpoints' own processor enlarges a smaller picture."""
MARKS = ("im_start", "im_end", "vision_start", "vision_end")


class Cursor(NamedTuple):
    """Where the next token goes in a row."""

    length: int = 0
    position: int = 0
    """For the rotary angles. A picture advances it only by its longer side."""


class Qwen:
    def __init__(self, folder: Path, device: str, rows: int | None = None) -> None:
        self._facts = json.loads((folder / "export.json").read_bytes())
        self._table = np.load(folder / "tokens.npy", mmap_mode="r")
        self.vocabulary_size = len(self._table)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.encode_special_tokens = True  # so that a subtitle cannot end its message
        found = {name: self._tokenizer.token_to_id(f"<|{name}|>") for name in MARKS}
        self._marks = {name: token for name, token in found.items() if token is not None}
        if len(self._marks) < len(MARKS):
            raise ModelError(f"{folder}: its tokenizer is not that of Qwen3-VL")
        self.end_token = self._marks["im_end"]
        self._vision = Session(folder / "vision.onnx", device)
        self._decoder = Session(folder / "decoder.onnx", device, spin=True)
        self._chunk = CHUNK[device]
        self.context = CONTEXT[device]
        self.rows = rows or (self._rows_that_fit(folder) if device == "cuda" else 1)
        self._cache = Cache(self._decoder, self.rows, self.context)

    def pieces(self, system: str, parts: Sequence[str | Image.Image]) -> list[Piece]:
        """As the checkpoints' chat template has one exchange, up to where the answer begins."""
        start, end = self._marks["im_start"], self._marks["im_end"]
        opening = [start, *self.tokens(f"system\n{system}"), end, *self.tokens("\n"), start, *self.tokens("user\n")]
        closing = [end, *self.tokens("\n"), start, *self.tokens("assistant\n")]
        return [opening, *(self.tokens(f"{part}\n") if isinstance(part, str) else part for part in parts), closing]

    def tokens(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False).ids

    def length(self, piece: Piece) -> int:
        """In tokens. A picture has a mark on either side."""
        return math.prod(self._grid(piece)) + 2 if isinstance(piece, Image.Image) else len(piece)

    def read(self, row: int, cursor: Cursor, piece: Piece) -> tuple[Logits, Cursor]:
        """Put the piece in the row, in place of whatever was there from the cursor on."""
        levels, positions = self._picture(piece) if isinstance(piece, Image.Image) else self._text(piece)
        positions = positions + cursor.position
        for start in range(0, len(positions), self._chunk):
            end = min(start + self._chunk, len(positions))
            (logits,) = self._run(row, levels[:, None, start:end], positions[start:end], [cursor.length + end])
        return logits, Cursor(cursor.length + len(positions), int(positions.max()) + 1)

    def step(self, cursors: Sequence[Cursor], tokens: Sequence[int]) -> tuple[Logits, list[Cursor]]:
        """Put one token in each of the first rows, all in one call."""
        levels, _ = self._text(tokens)
        positions = np.array([[cursor.position] * 3 for cursor in cursors])
        after = [Cursor(cursor.length + 1, cursor.position + 1) for cursor in cursors]
        return self._run(0, levels[:, :, None], positions, [cursor.length for cursor in after]), after

    def _run(self, first_row: int, levels: NDArray[Any], positions: NDArray[Any], lengths: list[int]) -> Logits:
        feed = {
            "levels": np.ascontiguousarray(levels),
            "angles": self._angles(positions),
            "last_position": np.array(lengths, np.int32) - 1,
            "total_length": np.array(max(lengths), np.int32),
        }
        return self._decoder.run_cached(feed, self._cache, range(first_row, first_row + len(lengths)))

    def _angles(self, positions: NDArray[Any]) -> NDArray[np.float32]:
        """A position is a time, a row and a column, which take turns at the frequencies ("interleaved M-RoPE")."""
        sections = self._facts["sections"]
        axes = np.zeros(sum(sections), int)
        for axis in (1, 2):
            axes[axis : 3 * sections[axis] : 3] = axis
        return (positions[:, axes] * _frequencies(self._facts["theta"], len(axes))).astype(np.float32, order="C")

    def _text(self, tokens: Sequence[int]) -> tuple[NDArray[np.float32], NDArray[Any]]:
        """What enters the decoder at each level, and each token's position, from 0."""
        levels = np.zeros((self._facts["levels"], len(tokens), self._table.shape[1]), np.float32)
        levels[0] = self._table[list(tokens)]
        return levels, np.arange(len(tokens))[:, None].repeat(3, axis=1)

    def _picture(self, picture: Image.Image) -> tuple[NDArray[np.float32], NDArray[Any]]:
        rows, columns = self._grid(picture)
        marks, _ = self._text([self._marks["vision_start"], self._marks["vision_end"]])
        levels = np.concatenate([marks[:, :1], self._see(picture, rows, columns), marks[:, 1:]], axis=1)
        inside = 1 + np.indices((1, rows, columns)).reshape(3, -1).T
        return levels, np.vstack([[0] * 3, inside, [inside.max() + 1] * 3])

    def _see(self, picture: Image.Image, rows: int, columns: int) -> NDArray[np.float32]:
        group = self._facts["group"]
        side = group * self._facts["patch_size"]
        pixels = np.asarray(picture.resize((columns * side, rows * side), Image.Resampling.BICUBIC))
        order = np.arange(rows * columns * group**2).reshape(rows, group, columns, group).transpose(0, 2, 1, 3).ravel()
        frequencies = _frequencies(self._facts["vision_theta"], self._facts["vision_head_size"] // 4)
        angles = np.hstack([np.outer(place, frequencies) for place in np.divmod(order, columns * group)])
        return self._vision.run({"pixels": pixels[None], "order": order, "angles": angles.astype(np.float32)})[0]

    def _grid(self, picture: Image.Image) -> tuple[int, int]:
        """Its rows and columns of tokens."""
        side = self._facts["group"] * self._facts["patch_size"]
        rows, columns = picture.height / side, picture.width / side
        if round(rows) * round(columns) * side**2 >= LEAST_PIXELS:
            return round(rows), round(columns)
        scale = math.sqrt(LEAST_PIXELS / (picture.width * picture.height))
        return math.ceil(rows * scale), math.ceil(columns * scale)

    def _rows_that_fit(self, folder: Path) -> int:
        weights = sum(path.stat().st_size for path in folder.glob("*.weights"))
        room = hardware.memory("cuda") - weights - GPU_SPARE_BYTES
        return max(1, min(MOST_ROWS, int(room // Cache.row_bytes(self._decoder, self.context))))


def _frequencies(theta: float, count: int) -> NDArray[np.float64]:
    return theta ** -(np.arange(count) / count)
