"""Naming the files of a collection briefly."""

import os
from collections.abc import Sequence
from pathlib import Path


def short_paths(paths: Sequence[str]) -> list[str]:
    """Without the folder that they share."""
    try:
        shared = os.path.commonpath([Path(path).parent for path in paths])
    except ValueError:  # there are none, or they are on two drives
        return list(paths)
    return [str(Path(path).relative_to(shared)) for path in paths]
