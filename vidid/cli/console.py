"""Results go to standard output. Progress, warnings and errors go to standard error."""

import re
import sys
from collections.abc import Sequence
from typing import Any, TextIO

import msgspec

debug = False
"""Whether a failure shows its traceback."""


def emit(record: Any, file: TextIO | None = None) -> None:
    print(f"{msgspec.json.encode(record).decode()}\n", end="", file=file, flush=True)  # one write, for `xargs -P`


def printable(text: str) -> str:
    """On one line, and with nothing that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]", " ", text)


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """A table's lines. A file's name belongs in the last column, where a long one pushes no other aside."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def complain(severity: str, message: str) -> None:
    print(f"vidid: {severity}: {printable(message)}", file=sys.stderr)


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"
