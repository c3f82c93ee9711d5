"""Users' text files."""

import io
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import chardet
import msgspec

from vidid.errors import InputError, UsageError
from vidid.media.files import read_bytes

Record = TypeVar("Record")


def read_text(
    path: Path,
    encoding: str | None = None,
    notice: Callable[[str], None] = lambda message: None,
    flag: str = "--encoding",
) -> str:
    """A text file with its own line endings. `flag` is the option by which the user gives the encoding."""
    return decoded(read_bytes(path), path, encoding, notice, flag)


def decoded(content: bytes, path: Path, encoding: str | None, notice: Callable[[str], None], flag: str) -> str:
    if not encoding:
        encoding = chardet.detect(
            content, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(content) + 1, compat_names=False
        )["encoding"]
        if encoding is None:
            raise InputError(f"{path}: not a text file. Convert it to text, or if it is text, give {flag}.")
        if not encoding.startswith(("utf", "ascii")):
            notice(f"{path}: not Unicode, so read as {encoding}. If letters look wrong, give {flag}.")
    try:
        return unicodedata.normalize("NFC", content.decode(encoding).removeprefix("\ufeff"))
    except LookupError as error:
        raise UsageError(f"{flag} {encoding}: no such encoding. Give one such as cp1252.") from error
    except UnicodeError as error:
        raise InputError(f"{path}: is not in {encoding}. Give its encoding with {flag}.") from error


def read_records(
    path: Path, record: type[Record], encoding: str | None = None, may_be_empty: bool = False
) -> list[Record]:
    return parse_records(read_text(path, encoding), path, record, may_be_empty)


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
