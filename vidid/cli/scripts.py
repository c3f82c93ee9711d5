"""Handing a script to the user."""

import sys
from pathlib import Path

from vidid.atomic import write_whole
from vidid.errors import InputError, UsageError
from vidid.progress import Reporter
from vidid.store.folder import IndexFolder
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
            raise UsageError(f"{output}: is the script with the blanks, which would be lost. Give -o another name.")
        if folder:
            _claim(output, folder)
        write_whole(output, script.encode())
    except OSError as error:
        raise InputError(f"{output}: cannot be written ({error.strerror})") from error


def _claim(output: Path, folder: IndexFolder) -> None:
    manifest = folder.require_manifest()
    subtitles = manifest.stages["subtitles"].inputs.values()
    if output.exists() and (output == Path(manifest.source.path) or digest(output.read_bytes()) in subtitles):
        raise UsageError(f"{output}: is the video or its subtitles, and would be lost. Give -o another name.")
    if output.parent == Path(manifest.source.path).parent and str(output) not in manifest.exports:
        with writing(folder, Reporter()) as writer:
            manifest = folder.require_manifest()
            manifest.exports.append(str(output))
            writer.save(manifest)
