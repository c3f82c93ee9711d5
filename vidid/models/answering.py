"""Qwen3-VL's answers: held to a schema, several side by side, and with no prompt's opening read twice."""

import hashlib
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event, Lock
from typing import Any

from PIL import Image

from vidid.models.guide import Guide, read_vocabulary
from vidid.models.qwen import Cursor, Logits, Piece, Qwen

TURN_SECONDS = 0.02
"""How often a caller that waits looks whether its answer is ready."""
ANSWER_SHARE = 0.25
"""Of the context, which is kept for the answer. A longer answer is cut off."""


@dataclass
class _Task:
    pieces: list[Piece]
    guide: Guide
    most_tokens: int
    """Of the answer."""
    abandoned: Event
    is_over: bool = False


@dataclass
class _Row:
    """A row of the model's cache."""

    number: int
    held: list[tuple[object, Cursor]] = field(default_factory=list)
    """Each piece of its last prompt, and where that piece ends."""
    task: _Task | None = None
    cursor: Cursor = field(default_factory=Cursor)
    unread: list[int] = field(default_factory=list)
    """The tokens of the answer that the model has yet to read."""

    @property
    def prompt_end(self) -> Cursor:
        return self.held[-1][1] if self.held else Cursor()


class Answerer:
    """It has no thread of its own: any caller that waits advances all the answers. A free row is filled at once."""

    def __init__(self, folder: Path, device: str, rows: int | None = None) -> None:
        self.model = model = Qwen(folder, device, rows)
        self._vocabulary = read_vocabulary(folder / "tokenizer.json", model.vocabulary_size, model.end_token)
        self._most_tokens = int(ANSWER_SHARE * model.context)
        self.room = model.context - self._most_tokens
        """Tokens that a prompt may have."""
        self._rows = [_Row(number) for number in range(model.rows)]
        self._waiting: deque[_Task] = deque()
        self._turn = Lock()

    def answer(self, pieces: list[Piece], schema: dict[str, Any], abandoned: Event) -> Guide:
        """The answer is unfinished if it grew too long, or was abandoned."""
        task = _Task(pieces, Guide(self._vocabulary, schema), self._most_tokens, abandoned)
        self._waiting.append(task)
        while not (task.is_over or abandoned.is_set()):
            if self._turn.acquire(timeout=TURN_SECONDS):
                try:
                    self._advance()
                finally:
                    self._turn.release()
        return task.guide

    def _advance(self) -> None:
        for row in self._rows:
            if row.task and row.task.abandoned.is_set():
                row.task = None
            while self._waiting and not row.task:
                if not (task := self._waiting.popleft()).abandoned.is_set():
                    self._begin(row, task)
        busy = [row for row in self._rows if row.task]
        if len(busy) == 1:
            self._advance_alone(busy[0])
        elif busy:
            self._advance_together(self._rows[: busy[-1].number + 1])

    def _begin(self, row: _Row, task: _Task) -> None:
        """The pieces that open both the row's last prompt and this one stay. The last is read for its logits."""
        keys = [_key(piece) for piece in task.pieces]
        shared = 0
        while shared < min(len(row.held), len(keys) - 1) and row.held[shared][0] == keys[shared]:
            shared += 1
        del row.held[shared:]
        for key, piece in zip(keys[shared:], task.pieces[shared:], strict=True):
            logits, row.cursor = self.model.read(row.number, row.prompt_end, piece)
            row.held.append((key, row.cursor))
        row.task = task
        _choose(row, logits)

    def _advance_alone(self, row: _Row) -> None:
        """Reading a few tokens takes little longer than reading one, since most of the time goes on the weights."""
        logits, row.cursor = self.model.read(row.number, row.cursor, row.unread)
        _choose(row, logits)

    def _advance_together(self, rows: list[_Row]) -> None:
        """The runtime takes one token a row. An idle row gets any token, after the prompt that it holds."""
        cursors = [row.cursor if row.task else row.prompt_end for row in rows]
        tokens = [row.unread.pop(0) if row.task else self.model.end_token for row in rows]
        for row, logits, cursor in zip(rows, *self.model.step(cursors, tokens), strict=True):
            row.cursor = cursor
            if row.task and not row.unread:
                _choose(row, logits)


def _choose(row: _Row, logits: Logits) -> None:
    assert row.task
    guide = row.task.guide
    row.unread = guide.extend(logits)
    if guide.is_finished or len(guide.tokens) >= row.task.most_tokens:
        row.task.is_over = True
        row.task = None


def _key(piece: Piece) -> object:
    return (piece.size, hashlib.sha256(piece.tobytes()).digest()) if isinstance(piece, Image.Image) else piece
