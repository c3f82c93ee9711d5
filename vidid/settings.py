"""What a user can set. An index remembers these, and a setting left out keeps its last value."""

import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, field

from vidid.errors import UsageError

IdMode = Literal["names", "film", "local", "none"]
Device = Literal["auto", "cpu", "cuda"]
Inference = Literal["lbp", "viterbi", "gibbs", "none"]
HANDLE_SECONDS = 2.0
"""Before and after a search's clip, so that an editor has room to trim or dissolve."""
VOICE = "en_US-ljspeech-medium"
CLEARED_BY_EMPTY = (
    "face_model",
    "cast",
    "describer_model",
    "brief",
    "start_timecode",
    "subs_encoding",
    "language",
    "voice_model",
)
"""An empty string takes these settings away again."""
OF_ONE_VIDEO = ("subs", "subs_track", "subs_encoding", "subs_offset", "audio_track", "start_timecode", "language")
"""Settings that are forgotten when another video takes the name."""
THROUGH_TRANSFORMERS = "transformers:"
"""Before a describer that is to be run by that library."""
THROUGH_ONNX = "onnx:"
"""Before a checkpoint of Qwen3-VL, which vidid exports and runs as a chat model."""
AUTO, SMALL_DESCRIBER = "auto", "HuggingFaceTB/SmolVLM2-500M-Video-Instruct"
IN_BATCHES = "batch:"
"""Before a folder in which requests wait for their answers."""
FILTERS = ("animacy", "hypernym")
PresetName = Literal["fast", "balanced", "best"]


class Preset(Struct, frozen=True):
    portraits: int
    """Views of each track that are embedded."""
    seconds_per_line: float
    """At most one line for this much of a gap: the film's own sound must be heard too."""
    search_seconds: float
    """Between searches of the whole picture for faces and for writing."""
    bodies: bool
    """Whether figures are looked for, as well as faces."""


PRESETS = {
    "fast": Preset(1, 12.0, search_seconds=2.0, bodies=False),
    "balanced": Preset(3, 4.0, search_seconds=1.0, bodies=True),
    "best": Preset(3, 2.5, search_seconds=1.0, bodies=True),
}


class Settings(Struct, frozen=True):
    subs: str | bool = True
    """A subtitle file; True to look for subtitles, False to use none."""
    subs_lang: str = "en"
    subs_track: Annotated[int, Meta(ge=0)] | None = None
    """One of the video's own subtitle tracks, from 1. With 0, vidid chooses again."""
    subs_encoding: str | None = None
    subs_offset: Annotated[float, Meta(ge=-86_400, le=86_400)] = 0.0
    """Seconds added to every cue's times."""
    audio_track: Annotated[int, Meta(ge=0)] | None = None
    """From 1. With 0 or None, the default track that is neither a commentary nor a description."""

    transcribe: bool = True
    transcriber: str = "openai/whisper-small"
    language: str | None = None
    """Of the speech. None has it detected."""
    voice_model: str | None = None

    preset: PresetName = "balanced"
    image_model: str = "google/siglip-base-patch16-224"
    face_model: str | None = None
    """A face recogniser: an ONNX file, a hub id or "none". None is the default one, if it can be had."""
    face_rate: Annotated[float, Meta(ge=0.5, le=30)] = 3.0
    """Frames a second searched for faces. At 3 a walking person's face still overlaps its last place."""
    person_distance: Annotated[float, Meta(gt=0, le=2)] = 0.175
    """Tracks nearer than this cosine distance are one person. Low, as a split is easier to mend than a merge."""

    cast: str | None = None
    """A folder of photographs, each named after its person."""

    kind: list[str] = field(default_factory=lambda: ["animal", "person", "thing"])
    vocabulary: dict[str, list[str]] = {}
    """The content of the user's file, so that the index does not need the file again."""
    inference: Inference = "lbp"
    mentions: str = "animacy"
    """One of FILTERS, or a file."""

    describe: bool = True
    describer: str = AUTO
    chosen_describer: str | None = None
    """What AUTO stands for in this index. It is chosen when a script is first wanted, and then kept."""
    describer_model: str | None = None
    """Which model to ask, when `describer` is a server or a folder of batches."""
    brief: str | None = None
    """The content of the user's file."""
    script_language: str = "en"
    extended: bool = False
    ids: IdMode = "names"
    wpm: Annotated[int, Meta(ge=60, le=400)] = 180
    """Words a minute: a describer's usual pace."""
    start_timecode: Annotated[str, Meta(pattern=r"^\d\d:[0-5]\d:[0-5]\d[:;]\d\d$")] | None = None
    """The first frame's timecode, in place of the file's own."""

    @property
    def actual_describer(self) -> str:
        """AUTO only while nothing has been chosen."""
        return (self.chosen_describer or AUTO) if self.describer == AUTO else self.describer

    @property
    def language_written(self) -> str:
        """The small describer writes only English."""
        return self.script_language if is_chat(self.actual_describer) else "en"

    def values(self) -> dict[str, Any]:
        """With those that the preset stands for, and the actual describer."""
        preset = msgspec.to_builtins(PRESETS[self.preset])
        return msgspec.to_builtins(self) | preset | {"describer": self.actual_describer}

    def changed(self, changes: dict[str, Any]) -> "Settings":
        """These settings with the changes that are not None, checked."""
        given = {name: value for name, value in changes.items() if value is not None}
        given |= {name: None for name in CLEARED_BY_EMPTY if given.get(name) == ""}
        try:
            return msgspec.convert(msgspec.to_builtins(self) | given, Settings)
        except msgspec.ValidationError as error:
            fault, _, name = str(error).replace("`", "").partition(" - at $.")
            fault = "Expected HH:MM:SS:FF" if name == "start_timecode" else fault
            raise UsageError(f"--{name.replace('_', '-')} {given.get(name, '')}: {fault}.") from error


def remembered(stored: dict[str, Any], is_same_video: bool) -> Settings:
    """Another video of the same name inherits no subtitles, tracks or server."""
    if not is_same_video:
        stored = {name: value for name, value in stored.items() if name not in OF_ONE_VIDEO or value is False}
        if is_server(stored.get("describer", "")):
            stored |= {"describer": None, "describer_model": None}
    return Settings().changed(stored)


def with_changes(last: Settings, changes: dict[str, Any], force: bool) -> Settings:
    """AUTO chooses again if it is named with --force, or the preset becomes `fast` or ceases to be."""
    was_fast, is_fast = last.preset == "fast", (changes.get("preset") or last.preset) == "fast"
    if was_fast != is_fast or (force and changes.get("describer") == AUTO):
        last = msgspec.structs.replace(last, chosen_describer=None)
    return last.changed(changes)


def check_describer(settings: Settings, named: Collection[str]) -> None:
    """Refuse, before any work, what this command asks of a describer that cannot do it."""
    wishes = {"brief": settings.brief, "script_language": settings.script_language != "en"}
    for name in (name for name, is_wished in wishes.items() if is_wished and name in named):
        if not is_chat(settings.actual_describer) and settings.actual_describer != AUTO:
            advice = "Give --describer a Qwen3-VL, a URL, batch:DIR or transformers:MODEL."
            raise UsageError(f"--{name.replace('_', '-')} needs a chat model. {advice}")


def is_chat(describer: str) -> bool:
    return is_server(describer) or describer.startswith((THROUGH_ONNX, THROUGH_TRANSFORMERS, IN_BATCHES))


def is_server(describer: str) -> bool:
    return describer.lower().startswith(("http://", "https://"))


def model_name(given: str | Path | None) -> str | None:
    """A hub id as it is, and a file or folder by its absolute path, so that it is found again from anywhere."""
    if given is None:
        return None
    if is_server(str(given)) and "@" in str(given).split("/")[2]:
        raise UsageError("the index would store the password in this URL. Put a key in VIDID_API_KEY instead.")
    for prefix in (THROUGH_ONNX, THROUGH_TRANSFORMERS):
        if str(given).startswith(prefix):
            return f"{prefix}{model_name(str(given).removeprefix(prefix))}"
    if batches := str(given).startswith(IN_BATCHES) and str(given).removeprefix(IN_BATCHES):
        return f"{IN_BATCHES}{Path(batches).expanduser().resolve()}"
    folder = Path(given).expanduser()
    return str(folder.resolve()) if str(given) and folder.exists() else str(given)


def describer_choice(given: str | Path | None) -> str | None:
    """As it is stored, so that its kind can be told from its name alone."""
    given = given or os.environ.get("VIDID_DESCRIBER") or None
    if given in (AUTO, "small"):
        return AUTO if given == AUTO else SMALL_DESCRIBER
    name = model_name(given)
    return f"{THROUGH_ONNX}{name}" if name and not is_chat(name) and _is_qwen(name) else name


def _is_qwen(checkpoint: str) -> bool:
    if not Path(checkpoint).is_absolute():
        return "qwen3-vl" in checkpoint.lower()
    try:
        return bool(re.search(rb'"model_type":\s*"qwen3_vl"', (Path(checkpoint) / "config.json").read_bytes()))
    except OSError:
        return False


def subtitle_choice(given: str | Path | bool | None) -> str | bool | None:
    return given if given is None or isinstance(given, bool) else str(Path(given).absolute())
