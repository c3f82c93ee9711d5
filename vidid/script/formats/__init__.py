"""A script's file formats: one module each, with `write` and `read`. `read` gives None for a file of another format."""

from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

from vidid.errors import InputError, UsageError
from vidid.media.files import read_bytes
from vidid.media.subtitles import plain_lines
from vidid.media.text import read_text
from vidid.records import Description
from vidid.script.formats.rows import Programme, Row

READ = ("jsonl", "csv", "lsmdc", "dapt", "vtt", "srt", "txt")
"""In the order in which they are tried on a file. The last takes any text."""
FORMATS = tuple(sorted(set(READ) - {"lsmdc"}))
"""Those that are written too."""
OFFICE = ("xlsx", "docx")
"""The cue sheet again, as bytes."""
TIMECODED = ("csv", "txt", "dapt", *OFFICE)
SUFFIXES = {"xml": "dapt", "ttml": "dapt"}
LONGEST_SECONDS = 100 * 3600
"""SRT has two digits for the hours."""


def _module(name: str) -> Any:
    return import_module(f"{__name__}.{name}")


def write(name: str, script: Sequence[Description], programme: Programme | None = None) -> str:
    return _module(name).write(script, programme or Programme())


def exported(name: str, script: Sequence[Description], programme: Programme) -> str | bytes:
    return _module("office").write(name, script, programme) if name in OFFICE else write(name, script, programme)


def parse_script(text: str, path: Path) -> tuple[str, list[Row]]:
    """Its format and its lines."""
    if not text.strip():
        raise InputError(f"{path}: is empty")
    return next((name, rows) for name in READ if (rows := _module(name).read(text, path)) is not None)


def read_descriptions(
    path: Path, encoding: str | None = None, notice: Callable[[str], None] = lambda message: None
) -> list[Description]:
    if path.suffix[1:].lower() in OFFICE:
        return _descriptions(_module("office").read(read_bytes(path), path), path)
    return parse_descriptions(read_text(path, encoding, notice), path)


def parse_descriptions(text: str, path: Path) -> list[Description]:
    """A script with no lines is what vidid writes for a film with no room for one."""
    return _descriptions(parse_script(text, path)[1] if text.strip() else [], path)


def _descriptions(rows: Sequence[Row], path: Path) -> list[Description]:
    script = []
    for number, row in enumerate(rows, 1):
        if row.start is None or row.end is None:
            raise InputError(f"{path}: line {number} has no times, and this needs them")
        if not (0 <= row.start <= row.end < LONGEST_SECONDS and 0 <= row.pause < LONGEST_SECONDS):
            raise InputError(f"{path}: line {number} ends before it starts, or has an impossible time")
        if words := plain_lines(row.text):
            origin: Literal["model", "user"] = "model" if row.origin == "model" else "user"
            template = row.template or words
            script.append(
                Description(number, row.start, row.end, words, template, row.people, row.confidence, origin, row.pause)
            )
    return script


def chosen_format(given: str | None, output: Path | None, known: Sequence[str] = FORMATS) -> str | None:
    """The format named, else the one that the output's suffix implies."""
    name = given or (output.suffix[1:].lower() if output else None)
    name = name and SUFFIXES.get(name, name)
    if name is not None and name not in known:
        raise UsageError(f"{given or output}: not a script format. Give --format as one of {', '.join(known)}.")
    return name
