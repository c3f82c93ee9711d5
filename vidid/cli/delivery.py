"""Handing a script to the user."""

import sys
from collections.abc import Sequence
from pathlib import Path

from vidid.errors import UsageError
from vidid.outputs import Output
from vidid.records import Speech
from vidid.script.formats import TIMECODED
from vidid.script.formats.rows import Programme
from vidid.script.timecode import Timebase
from vidid.store import layout
from vidid.store.folder import IndexFolder


def deliver(text: str, output: Output | None) -> None:
    """To a file, or else to standard output."""
    (output.write if output else sys.stdout.write)(text)


def checked(
    path: Path | None, index_dir: Path | None, folders: Sequence[IndexFolder | None] = (), *inputs: Path | None
) -> Output | None:
    """The `-o` of a command that reads these indexes and files, refused before any work if it may not be written."""
    output = Output(path, list(filter(None, folders)), inputs, index_dir) if path else None
    if output:
        output.check()
    return output


def programme(
    name: str | None, folder: IndexFolder | None, start: str | None = None, rate: float | None = None
) -> Programme:
    """Timecode is used where a start is known: given now, remembered by the index, or in the file."""
    if name not in TIMECODED:
        return Programme()
    speech = []
    if folder:
        manifest, speech = folder.require_manifest(), folder.read(layout.SPEECH, Speech)
        start = start or manifest.settings.get("start_timecode") or manifest.source.start_timecode
        rate = rate or manifest.source.frame_rate
    if start and not rate:
        raise UsageError("timecode needs a frame rate. Give --frame-rate.")
    return Programme(Timebase(rate, start) if rate and start else None, speech)
