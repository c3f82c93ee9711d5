"""The records of `descriptions.jsonl`."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from vidid.media.text import parse_records
from vidid.records import Description
from vidid.script.formats.rows import Programme, Row


def write(script: Sequence[Description], programme: Programme) -> str:
    return msgspec.json.Encoder().encode_lines(script).decode()


def read(text: str, path: Path) -> list[Row] | None:
    is_ours = text.lstrip().startswith('{"') or path.suffix.lower() == ".jsonl"
    return parse_records(text, path, Row) if is_ours else None
