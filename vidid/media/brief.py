"""The user's brief for a chat describer."""

from pathlib import Path

from vidid.errors import InputError
from vidid.limits import BRIEF_CHARACTERS
from vidid.media.text import read_text


def read_brief(path: Path, encoding: str | None = None) -> str:
    brief = "\n".join(read_text(path, encoding).splitlines()).strip()
    if len(brief) > BRIEF_CHARACTERS:
        raise InputError(f"{path}: has {len(brief)} characters, and a brief may have {BRIEF_CHARACTERS}. Shorten it.")
    return brief
