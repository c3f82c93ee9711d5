"""Handing a script to the user."""

import sys
from collections.abc import Sequence
from pathlib import Path

from vidid.outputs import Output
from vidid.store.folder import IndexFolder


def deliver(text: str | bytes, output: Output | None) -> None:
    """To a file, or else to standard output."""
    if output:
        output.write(text)
    elif isinstance(text, str):
        sys.stdout.write(text)
    else:
        sys.stdout.buffer.write(text)


def checked(
    path: Path | None, index_dir: Path | None, folders: Sequence[IndexFolder | None] = (), *inputs: Path | None
) -> Output | None:
    """The `-o` of a command that reads these indexes and files, refused before any work if it may not be written."""
    output = Output(path, list(filter(None, folders)), inputs, index_dir) if path else None
    if output:
        output.check()
    return output
