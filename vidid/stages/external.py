"""The stages' inputs from outside the index, each with a digest that changes when it does, and is empty for nothing.

A file that was named earlier and is now gone keeps its last digest, so that nothing becomes stale for want of it.
"""

from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from vidid.atomic import digest
from vidid.errors import InputError
from vidid.media.container import probe
from vidid.media.files import fingerprint, read_bytes
from vidid.media.photographs import cast_photographs
from vidid.media.sidecars import sidecars
from vidid.records import Edits, Manifest, Source
from vidid.settings import FILTERS, Settings
from vidid.stages.declaration import (
    AS_WRITTEN,
    ENTITY_EDITS,
    MENTION_FILE,
    PEOPLE_EDITS,
    PHOTOGRAPHS,
    SCRIPT_EDITS,
    SPEECH_EDITS,
    SUBTITLE_FILE,
)
from vidid.store.layout import Input
from vidid.store.receipts import corrected_captions, written_captions


class Given(NamedTuple):
    content: Any
    digest: str


def source_of(video: Path, stored: Manifest | None, needs_picture: bool = True) -> Source:
    if not video.is_file():
        if stored is None:
            raise InputError(f"{video}: no such file")
        return stored.source
    if stored and stored.source.fingerprint == fingerprint(video):
        return msgspec.structs.replace(stored.source, path=str(video))
    return probe(video, needs_picture)


def users_files(manifest: Manifest, video: Path | None, settings: Settings, named: set[str]) -> dict[Input[Any], Given]:
    """`named` are the settings that this command gives. Without a video, nothing outside the index is looked at."""
    last = {name: content for run in manifest.stages.values() for name, content in run.inputs.items()}
    if video is None:
        return {file: Given(None, last.get(file.name, "")) for file in (SUBTITLE_FILE, MENTION_FILE, PHOTOGRAPHS)}
    mentions = None if settings.mentions in FILTERS else settings.mentions
    subtitles = _subtitles(manifest, video, settings, None if "subs" in named else last.get(SUBTITLE_FILE.name))
    return {
        SUBTITLE_FILE: subtitles,
        AS_WRITTEN: Given(subtitles.content and written_captions(manifest, video, subtitles.content), ""),
        MENTION_FILE: _file(mentions, None if "mentions" in named else last.get(MENTION_FILE.name)),
        PHOTOGRAPHS: _photographs(settings.cast, last.get(PHOTOGRAPHS.name)),
    }


def users_edits(edits: Edits) -> dict[Input[Any], Given]:
    kinds: dict[Input[Any], Any] = {
        ENTITY_EDITS: edits.entities,
        PEOPLE_EDITS: edits.people,
        SCRIPT_EDITS: edits.script,
        SPEECH_EDITS: edits.speech,
    }
    given = {kind: Given(made, digest(msgspec.json.encode(made)) if made else "") for kind, made in kinds.items()}
    return given | {SCRIPT_EDITS: Given(edits, given[SCRIPT_EDITS].digest)}


def _file(name: str | None, last: str | None) -> Given:
    if name is None:
        return Given(None, "")
    path = Path(name)
    return Given(path, last if last and not path.exists() else digest(read_bytes(path)))


def _subtitles(manifest: Manifest, video: Path, settings: Settings, last: str | None) -> Given:
    if isinstance(settings.subs, str):
        return _file(settings.subs, last)
    if not settings.subs:
        return Given(None, "none")
    if settings.subs_track:
        return Given(None, "embedded")
    if not video.exists():
        return Given(None, last or "embedded")
    if corrected := corrected_captions(manifest, video):
        return Given(corrected, digest(read_bytes(corrected)))
    ours = {content for run in manifest.stages.values() for content in run.files.values()}
    uncorrected = {written.name for written in manifest.captions}
    for path in sidecars(video, settings.subs_lang):
        if manifest.has_exported(path) or path.name in uncorrected:
            continue
        if (content := digest(read_bytes(path))) not in ours:
            return Given(path, content)
    if manifest.has_left_subtitles and last and last not in ("none", "embedded"):
        return Given(video / "left behind", last)  # no such file can exist, so the index's copy is read
    return Given(None, "embedded")


def _photographs(folder: str | None, last: str | None) -> Given:
    if not folder:
        return Given([], "")
    if last and not Path(folder).exists():
        return Given([], last)
    photographs = cast_photographs(Path(folder))
    return Given(photographs, digest(repr([(name, digest(read_bytes(path))) for name, path in photographs]).encode()))
