"""vidid from Python: index a video, and read an index."""

from os import PathLike
from pathlib import Path

from vidid import pipeline, records
from vidid.models.loader import Models
from vidid.progress import Reporter
from vidid.settings import Device, IdMode, PresetName, model_name, subtitle_choice
from vidid.store import layout
from vidid.store.folder import IndexFolder
from vidid.store.location import locate, locate_current

AnyPath = str | PathLike[str]


class Index:
    """An index folder. Each property reads its file anew; one whose stage has not run raises `InputError`."""

    def __init__(self, folder: IndexFolder) -> None:
        self._folder = folder
        self.path: Path = folder.path

    def __repr__(self) -> str:
        return f"<vidid.Index {self.path}>"

    @property
    def manifest(self) -> records.Manifest:
        return self._folder.require_manifest()

    @property
    def shots(self) -> list[records.Shot]:
        return self._folder.read(layout.SHOTS, records.Shot)

    @property
    def tracks(self) -> list[records.Track]:
        return self._folder.read(layout.TRACKS, records.Track)

    @property
    def people(self) -> list[records.Person]:
        return self._folder.read(layout.PEOPLE, records.Person)

    @property
    def bodies(self) -> list[records.Body]:
        return self._folder.read(layout.BODIES, records.Body)

    @property
    def unseen(self) -> list[records.Person]:
        """The people whose face is never seen."""
        return self._folder.read(layout.UNSEEN, records.Person)

    @property
    def speech(self) -> list[records.Speech]:
        return self._folder.read(layout.SPEECH, records.Speech)

    @property
    def transcript(self) -> list[records.Utterance]:
        return self._folder.read(layout.TRANSCRIPT, records.Utterance)

    @property
    def speakers(self) -> list[records.Speaker]:
        return self._folder.read(layout.SPEAKERS, records.Speaker)

    @property
    def text(self) -> list[records.ScreenText]:
        return self._folder.read(layout.TEXT, records.ScreenText)

    @property
    def descriptions(self) -> list[records.Description]:
        return self._folder.read(layout.DESCRIPTIONS, records.Description)

    @property
    def omitted(self) -> list[records.Omitted]:
        return self._folder.read(layout.OMITTED, records.Omitted)

    @property
    def mentions(self) -> list[records.Mention]:
        return self._folder.read(layout.MENTIONS, records.Mention)

    @property
    def labels(self) -> list[records.Label]:
        return self._folder.read(layout.LABELS, records.Label)

    @property
    def entities(self) -> list[records.Entity]:
        return self._folder.read(layout.ENTITIES, records.Entity)


def open_index(video: AnyPath, *, index_dir: AnyPath | None = None) -> Index:
    """The index of a video, or the index folder named. Never starts indexing."""
    _, folder = locate_current(Path(video), _path(index_dir))
    folder.require_manifest()
    return Index(folder)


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
) -> Index:
    """As `vidid index`, silently. A setting left as None keeps its last value; `subs=False` is --no-subs."""
    changes = {
        "subs": subtitle_choice(subs if isinstance(subs, bool) else _path(subs)),
        "subs_lang": subs_lang,
        "preset": preset,
        "describe": describe,
        "describer": model_name(_path(describer) if isinstance(describer, PathLike) else describer),
        "ids": ids,
        "extended": extended,
        "wpm": wpm,
        "transcribe": transcribe,
        "language": language,
    }
    path, folder = locate(Path(video), _path(index_dir))
    pipeline.run("index", path, folder, changes, Models(device), Reporter(), force, upgrade=upgrade)
    return Index(folder)


def _path(given: AnyPath | None) -> Path | None:
    return None if given is None else Path(given)
