"""The stages' inputs from outside the index, and digests that change when they do.

A file that was named earlier and is now gone keeps its last digest, so that nothing becomes stale for want of it.
"""

from pathlib import Path

import msgspec

from vidid.errors import InputError
from vidid.media.files import fingerprint, read_bytes
from vidid.media.photographs import cast_photographs
from vidid.media.sidecars import sidecars
from vidid.records import Manifest, Source
from vidid.settings import FILTERS, Settings
from vidid.store.writer import digest

SUBTITLE_FILE, MENTION_FILE, PHOTOGRAPHS = "subtitle_file", "mention_file", "photographs"


def external_inputs(
    manifest: Manifest, video: Path, settings: Settings, subs_just_named: bool
) -> tuple[Path | None, dict[str, str]]:
    """The subtitle file, if there is one, and each input's digest."""
    subtitles, content = _subtitles(manifest, video, settings, subs_just_named)
    others = {MENTION_FILE: _mentions(manifest, settings), PHOTOGRAPHS: _photographs(manifest, settings)}
    return subtitles, {SUBTITLE_FILE: content} | others


def source_of(video: Path, stored: Manifest | None) -> Source:
    if not video.is_file():
        if stored is None:
            raise InputError(f"{video}: no such file")
        return stored.source
    if stored and stored.source.fingerprint == fingerprint(video):
        return msgspec.structs.replace(stored.source, path=str(video))
    from vidid.media.container import probe

    return probe(video)


def _subtitles(manifest: Manifest, video: Path, settings: Settings, just_named: bool) -> tuple[Path | None, str]:
    last = manifest.stages.get("subtitles")
    if isinstance(settings.subs, str):
        path = Path(settings.subs)
        if last and not just_named and not path.exists():  # the index has its own copy
            return path, last.inputs[SUBTITLE_FILE]
        return path, _file_digest(path)
    if not settings.subs:
        return None, "none"
    if settings.subs_track:
        return None, "embedded"
    if not video.exists():
        return None, last.inputs[SUBTITLE_FILE] if last else "embedded"
    ours = {each for run in manifest.stages.values() for each in run.files.values()}
    for path in sidecars(video, settings.subs_lang):
        if not manifest.has_exported(path) and (content := _file_digest(path)) not in ours:
            return path, content
    return None, "embedded"


def _mentions(manifest: Manifest, settings: Settings) -> str:
    last = manifest.stages.get("link")
    if settings.mentions in FILTERS:
        return ""
    if last and last.settings.get("mentions") == settings.mentions and not Path(settings.mentions).exists():
        return last.inputs[MENTION_FILE]
    return _file_digest(Path(settings.mentions))


def _photographs(manifest: Manifest, settings: Settings) -> str:
    last = manifest.stages.get("cast")
    if not settings.cast:
        return ""
    if last and last.settings["cast"] == settings.cast and not Path(settings.cast).exists():
        return last.inputs[PHOTOGRAPHS]
    return digest(repr([(name, _file_digest(path)) for name, path in cast_photographs(Path(settings.cast))]).encode())


def _file_digest(path: Path) -> str:
    return digest(read_bytes(path))
