"""What vidid wrote for the user outside an index, so that it knows its own file and sees when that has been changed."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import platformdirs

from vidid.atomic import digest
from vidid.media.files import read_bytes
from vidid.records import Manifest, WrittenCaptions


def receipts(path: Path) -> list[Path]:
    """Where the digest of what vidid wrote is kept: under the file's path, and under its inode, which a move keeps."""
    if not path.is_file():
        return []
    facts = path.stat()
    places = [os.path.realpath(path), f"{facts.st_dev} {facts.st_ino} {path.resolve().name}"]
    return [platformdirs.user_state_path("vidid") / "written" / digest(os.fsencode(place)) for place in places]


def digests_written(path: Path) -> list[str]:
    """Empty if vidid is not known to have written the file."""
    found = []
    for receipt in receipts(path):
        with suppress(OSError):
            found.append(receipt.read_text())
    return found


def written_captions(manifest: Manifest, video: Path, path: Path) -> WrittenCaptions | None:
    """How vidid wrote this file, if it did. Only a receipt tells of one that is older than the index, or elsewhere."""
    noted = (written for written in manifest.captions if (video.parent / written.name).resolve() == path.resolve())
    receipted = (WrittenCaptions(path.name, content) for content in digests_written(path))
    return next(noted, None) or next(receipted, None)


def corrected_captions(manifest: Manifest, video: Path) -> Path | None:
    """Of the captions that vidid wrote beside the video and the user has changed, the last to be saved."""
    return max(_changed(manifest, video), key=lambda path: path.stat().st_mtime_ns, default=None)


def _changed(manifest: Manifest, video: Path) -> Iterator[Path]:
    for written in manifest.captions:
        path = video.parent / Path(written.name).name
        is_its_own = path.name.startswith(f"{video.stem}.")  # the video may have been renamed
        if is_its_own and path.is_file() and path.stat().st_size and digest(read_bytes(path)) != written.digest:
            yield path
