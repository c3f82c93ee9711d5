"""Users' text files."""

import io
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec
from charset_normalizer import from_bytes

from vidid.errors import InputError
from vidid.media.files import read_bytes

Record = TypeVar("Record")


def read_text(path: Path, notice: Callable[[str], None] = lambda message: None, encoding: str | None = None) -> str:
    """A text file in any encoding, with its own line endings."""
    content = read_bytes(path)
    if encoding:
        try:
            return content.decode(encoding).removeprefix("\ufeff")
        except UnicodeError as error:
            raise InputError(f"{path}: is not in {encoding}. Give another --subs-encoding.") from error
    if b"\0" not in content:  # UTF-16 is valid UTF-8 too, with every other byte a zero
        with suppress(UnicodeError):
            return content.decode("utf-8-sig")
    guess = from_bytes(content).best()
    if guess is None:
        raise InputError(f"{path}: not a text file. If it holds subtitles as pictures, convert them to text.")
    if not guess.encoding.startswith(("utf", "ascii")):
        advice = "If letters look wrong, save it as UTF-8 or give --subs-encoding."
        notice(f"{path}: not Unicode, so read as {guess.encoding}. {advice}")
    return str(guess).removeprefix("\ufeff")


def read_records(path: Path, record: type[Record], may_be_empty: bool = False) -> list[Record]:
    return parse_records(read_text(path), path, record, may_be_empty)


def parse_records(text: str, path: Path, record: type[Record], may_be_empty: bool = False) -> list[Record]:
    """JSONL."""
    records = []
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        try:
            if line.strip():
                records.append(msgspec.json.decode(line, type=record))
        except msgspec.DecodeError as error:
            raise InputError(f"{path}, line {number}: {error}") from error
    if not records and not may_be_empty:
        raise InputError(f"{path}: has no records")
    return records
