"""One video's row of an audit. It reads the index and runs no model."""

from pathlib import Path
from typing import Literal

from msgspec import Struct

from vidid.errors import InputError
from vidid.media.container import probe
from vidid.script.verdict import Level, Reason
from vidid.store.location import is_replaced, locate
from vidid.view import CaptionState, Index


class Row(Struct, kw_only=True):
    """What is not known is None."""

    video: str
    status: Literal["indexed", "unfinished", "not indexed", "unreadable"]
    duration: float | None = None
    language: str | None = None
    has_speech: bool | None = None
    captions: CaptionState | None = None
    needs: Level | None = None
    reasons: list[Reason] = []
    lines: int | None = None
    approved: int | None = None
    errors: int | None = None
    notes: list[str] = []
    """Sentences on why the row may not be the whole truth, and what to do."""

    @property
    def untold(self) -> int:
        return sum(not reason.told for reason in self.reasons if reason.fits is not None)


def audited(path: Path, index_dir: Path | None) -> Row:
    """Of a video or an index folder. One that cannot be read has a row that says so."""
    video = path.absolute()
    try:
        video, folder = locate(path, index_dir)
        manifest = folder.manifest()
        if manifest is None:
            return _unindexed(video, "Run `vidid index` on it.")
        if is_replaced(video, manifest.source):
            return _unindexed(video, "It has changed since it was indexed. Run `vidid index` on it.")
        index = Index(folder)
        if not index.is_scanned:
            note = "Indexing has not finished. Run `vidid index` on it."
            return Row(video=str(video), status="unfinished", duration=manifest.source.duration, notes=[note])
        return _indexed(video, index)
    except (InputError, OSError) as error:
        return unreadable(video, str(error).removeprefix(f"{video}: "))


def unreadable(path: Path, cause: str) -> Row:
    name, note = (text.encode(errors="backslashreplace").decode() for text in (str(path), cause))
    return Row(video=name, status="unreadable", notes=[note[:1].upper() + note[1:]])


def _unindexed(video: Path, note: str) -> Row:
    if not video.is_file():
        raise InputError("no such file")
    return Row(video=str(video), status="not indexed", duration=probe(video).duration, notes=[note])


def _indexed(video: Path, index: Index) -> Row:
    verdict, lines = index.verdict(), index.lines
    notes = list(verdict.doubts)
    if not index.manifest.source.has_picture:
        notes.append("It is sound alone. Deaf users need its transcript, and there is nothing to describe.")
    if waiting := index.waiting_corrections:
        notes.append(waiting)
    if not video.is_file():
        notes.append("The video is not there. This is what its index says.")
    return Row(
        video=str(video),
        status="indexed",
        duration=index.manifest.source.duration,
        language=index.language,
        has_speech=index.film.has_speech,
        captions=index.caption_state,
        needs=verdict.needs,
        reasons=verdict.reasons,
        lines=len(lines),
        approved=sum(line.is_approved for line in lines),
        errors=sum(finding.severity == "error" for finding in index.findings()),
        notes=notes,
    )
