"""vidid from Python: index a video, and read an index."""

from os import PathLike
from pathlib import Path

from vidid import running
from vidid.media.sidecars import language_tag
from vidid.models.loader import Models
from vidid.progress import Reporter
from vidid.settings import Device, IdMode, PresetName, describer_choice, subtitle_choice
from vidid.store.location import locate, note_index
from vidid.view import Index

__all__ = ["Index", "index", "open_index"]

AnyPath = str | PathLike[str]


def open_index(video: AnyPath, *, index_dir: AnyPath | None = None) -> Index:
    """The index of a video, or the index folder named. Never starts indexing."""
    return Index.of(Path(video), _path(index_dir))


def index(
    video: AnyPath,
    *,
    subs: AnyPath | bool | None = None,
    subs_lang: str | None = None,
    preset: PresetName | None = None,
    describe: bool | None = None,
    describer: AnyPath | None = None,
    ids: IdMode | None = None,
    extended: bool | None = None,
    wpm: int | None = None,
    index_dir: AnyPath | None = None,
    device: Device = "auto",
    force: bool = False,
    upgrade: bool = False,
    transcribe: bool | None = None,
    language: str | None = None,
    describer_model: str | None = None,
    brief: str | None = None,
    script_language: str | None = None,
) -> Index:
    """As `vidid index`, silently. A setting left as None keeps its last value; `subs=False` is --no-subs.

    `brief` is the text itself. With a batch describer, the script is not there until every round has been answered.
    """
    changes = {
        "subs": subtitle_choice(subs if isinstance(subs, bool) else _path(subs)),
        "subs_lang": subs_lang,
        "preset": preset,
        "describe": describe,
        "describer": describer_choice(_path(describer) if isinstance(describer, PathLike) else describer),
        "describer_model": describer_model,
        "brief": brief,
        "script_language": script_language and language_tag(script_language),
        "ids": ids,
        "extended": extended,
        "wpm": wpm,
        "transcribe": transcribe,
        "language": language,
    }
    path, folder = locate(Path(video), _path(index_dir))
    running.run(running.Order("index", changes, force, upgrade=upgrade), path, folder, Models(device), Reporter())
    note_index(folder, _path(index_dir))
    return Index(folder)


def _path(given: AnyPath | None) -> Path | None:
    return None if given is None else Path(given)
