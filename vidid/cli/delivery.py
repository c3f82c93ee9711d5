"""Handing a script to the user."""

import sys

from vidid.outputs import Output


def deliver(text: str | bytes, output: Output | None) -> None:
    """To a file, or else to standard output."""
    if output:
        output.write(text)
    elif isinstance(text, str):
        sys.stdout.write(text)
    else:
        sys.stdout.buffer.write(text)
