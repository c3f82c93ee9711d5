"""Handing a script to the user."""

import sys
from pathlib import Path

from vidid.atomic import write_whole
from vidid.deliver.formats import TIMECODED, Programme
from vidid.deliver.timecode import Timebase
from vidid.errors import InputError, UsageError
from vidid.progress import Reporter
from vidid.records import Speech
from vidid.store.folder import EDITS, MANIFEST, IndexFolder
from vidid.store.writing import digest, writing


def deliver(script: str, output: Path | None, folder: IndexFolder | None, keep: Path | None = None) -> None:
    """To standard output, or to a file that the index will then never take for subtitles."""
    if output is None:
        sys.stdout.write(script)
        return
    try:
        if output.exists() and not output.is_file():  # /dev/stdout, a pipe
            output.write_text(script, "utf-8")
            return
        output = output.resolve()
        if keep and output == keep.resolve():
            raise UsageError(f"{output}: is the script being read, which would be lost. Give -o another name.")
        if folder:
            _claim(output, folder)
        write_whole(output, script.encode())
    except OSError as error:
        raise InputError(f"{output}: cannot be written ({error.strerror})") from error


def programme(
    name: str | None, folder: IndexFolder | None, start: str | None = None, rate: float | None = None
) -> Programme:
    """Timecode is used where a start is known: given now, remembered by the index, or in the file."""
    if name not in TIMECODED:
        return Programme()
    speech = []
    if folder:
        manifest, speech = folder.require_manifest(), folder.read("speech.jsonl", Speech)
        start = start or manifest.settings.get("start_timecode") or manifest.source.start_timecode
        rate = rate or manifest.source.frame_rate
    if start and not rate:
        raise UsageError("timecode needs a frame rate. Give --frame-rate.")
    return Programme(Timebase(rate, start) if rate and start else None, speech)


def _claim(output: Path, folder: IndexFolder) -> None:
    manifest = folder.require_manifest()
    own = {EDITS, MANIFEST, *(name for run in manifest.stages.values() for name in run.files)}
    if any(output == folder.path / name for name in own):
        raise UsageError(f"{output}: is one of the index's own files. Give -o another name.")
    subtitles = manifest.stages["subtitles"].inputs.values()
    if output.exists() and (output == Path(manifest.source.path) or digest(output.read_bytes()) in subtitles):
        raise UsageError(f"{output}: is the video or its subtitles, and would be lost. Give -o another name.")
    if output.parent == Path(manifest.source.path).parent and str(output) not in manifest.exports:
        with writing(folder, Reporter()) as writer:
            manifest = folder.require_manifest()
            manifest.exports.append(str(output))
            writer.save(manifest)
