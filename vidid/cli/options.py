"""Flags that several commands share. A setting's default is None, which keeps the index's last value."""

import inspect
import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from vidid.clock import TIME, parse_time
from vidid.errors import UsageError
from vidid.link.species import check_kinds
from vidid.media.brief import read_brief
from vidid.media.photographs import cast_photographs
from vidid.media.sidecars import language_code, language_tag
from vidid.media.vocabulary import read_vocabulary
from vidid.models.registry import FACE_MODEL
from vidid.settings import (
    FILTERS,
    Device,
    IdMode,
    Inference,
    PresetName,
    Settings,
    describer_choice,
    model_name,
    subtitle_choice,
)

DEFAULT = Settings()


def _setting(panel: str, text: str, default: object = None, *names: str, **more: Any) -> Any:
    shown = False if default is None else str(default)
    return Option(*names, help=text, rich_help_panel=panel, show_default=shown, **more)


Video = Annotated[Path, Argument(help="A video, or its index folder.", show_default=False, readable=False)]
Videos = Annotated[list[Path], Argument(help="Videos, folders of them, or index folders.", readable=False)]
Exclude = Annotated[
    list[str] | None,
    Option(metavar="GLOB", help="In a folder, pass over what has such a name or path: drafts, '*.mov'. Repeatable."),
]
IndexDir = Annotated[
    Path | None, Option(metavar="DIR", help="Keep indexes here, not beside the videos. Also VIDID_INDEX_DIR.")
]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Show no progress or summary. Warnings still show.")]
OnDevice = Annotated[Device, Option("--device", help="auto uses CUDA where it loads.")]
Force = Annotated[bool, Option("--force", help="Redo this command's stages even if they are up to date.")]
NothingToForce = Annotated[bool, Option("--force", hidden=True)]
"""Every command that computes accepts --force, even one that stores nothing to redo."""
Json = Annotated[bool, Option("--json", help="Print JSONL.")]
Format = Annotated[
    str | None,
    Option(
        "--format", metavar="srt|vtt|jsonl|csv|txt|dapt", help="Print the script so. A cue sheet may be xlsx or docx."
    ),
]
Output = Annotated[
    Path | None,
    Option("--output", "-o", metavar="FILE", help="Write the script here. The suffix gives the format."),
]
AnyOutput = Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="The suffix gives the format.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace a file that vidid did not write, or that you changed.")]
Voice = Annotated[
    str | None,
    Option(
        "--voice", metavar="NAME", help="A Piper voice, or its .onnx file.", show_default="by the script's language"
    ),
]
Pronounce = Annotated[list[str] | None, Option(metavar="NAME=SOUNDS", help="Such as Siobhan=shiv-awn.")]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="Of a script or table, such as cp1252.", show_default="a guess")
]
Upgrade = Annotated[
    bool, Option("--upgrade", help="Redo the stages that this version has added or improved. Edits are kept.")
]
DryRun = Annotated[bool, Option("--dry-run", help="List the work to do and why, and do none.")]
Jobs = Annotated[int | None, _setting("Many videos", "Videos at a time.", None, "--jobs", "-j", min=1, max=4096)]
Cluster = Annotated[str | None, _setting("Many videos", "A Ray cluster to work on, or local.", None, metavar="ADDRESS")]

Subs = Annotated[
    Path | None,
    _setting("Subtitles", "SRT, WebVTT, ASS, TTML, SBV, SAMI, SCC or EBU STL.",
             "a file beside the video, else a track in it", metavar="FILE", readable=False),
]  # fmt: skip
NoSubs = Annotated[bool, _setting("Subtitles", "Use none: find speech by sound alone.", None, "--no-subs")]
SubsLang = Annotated[
    str | None,
    _setting("Subtitles", "Look for subtitles in this language.", DEFAULT.subs_lang, metavar="CODE"),
]
SubsTrack = Annotated[int | None, _setting("Subtitles", "Use this track of the video's, from 1.", None, metavar="N")]
SubsEncoding = Annotated[str | None, _setting("Subtitles", "Such as cp1252.", "a guess", metavar="NAME")]
SubsOffset = Annotated[float | None, _setting("Subtitles", "Add this to every cue's times.", 0, metavar="SECONDS")]
AudioTrack = Annotated[
    int | None, _setting("Subtitles", "Find speech in this sound track, from 1.", "the default one", metavar="N")
]

Transcribe = Annotated[
    bool | None, _setting("Speech", "Transcribe if there are no subtitles.", None, "--transcribe/--no-transcribe")
]
Language = Annotated[str | None, _setting("Speech", "Of the speech, such as fr.", "detected", metavar="CODE")]
Transcriber = Annotated[
    str | None, _setting("Models", "A Whisper hub id or folder.", DEFAULT.transcriber, metavar="MODEL")
]
VoiceModel = Annotated[str | None, _setting("Models", "A speaker encoder: an ONNX file.", "GE2E", metavar="FILE")]

Preset = Annotated[PresetName | None, _setting("Models", "Trade speed for quality.", DEFAULT.preset)]
FaceRate = Annotated[float | None, _setting("People", "Frames a second to search for faces.", DEFAULT.face_rate)]
PersonDistance = Annotated[
    float | None,
    _setting("People", "Lower it if two people become one, raise it if one is split.", DEFAULT.person_distance),
]
Cast = Annotated[
    str | None, _setting("People", "A folder of photographs, each named after its person.", None, metavar="DIR")
]
FaceModel = Annotated[
    str | None,
    _setting("Models", "A 112×112 face recogniser: an ONNX file, a hub id, or none.", FACE_MODEL, metavar="MODEL"),
]
ImageModel = Annotated[
    str | None, _setting("Models", "A SigLIP hub id or folder.", DEFAULT.image_model, metavar="MODEL")
]
Describer = Annotated[
    str | None,
    _setting(
        "Models",
        "auto, small, a Qwen3-VL or SmolVLM2 hub id or folder, a URL, batch:DIR or transformers:MODEL. "
        "Also VIDID_DESCRIBER.",
        DEFAULT.describer,
        metavar="MODEL",
    ),
]
DescriberModel = Annotated[
    str | None, _setting("Models", "Which model of a server or a batch to ask.", "its only one", metavar="NAME")
]

Kind = Annotated[
    str | None,
    _setting(
        "Linking", "What to index: these, or WordNet classes such as vehicle.", ",".join(DEFAULT.kind), metavar="KINDS"
    ),
]
Vocabulary = Annotated[
    Path | None,
    _setting("Linking", "Your own names, one a line: kind: name, synonym.", metavar="FILE", readable=False),
]
Infer = Annotated[Inference | None, _setting("For research", "How the field is inferred.", DEFAULT.inference)]
Mentions = Annotated[
    str | None,
    _setting("For research", "How mentions are found.", DEFAULT.mentions, metavar="animacy|hypernym|FILE"),
]

Ids = Annotated[IdMode | None, _setting("Script", "How people are called.", DEFAULT.ids)]
Extended = Annotated[
    bool | None,
    _setting("Script", "Tell all that matters, pausing the film where needed.", None, "--extended/--no-extended"),
]
StartTimecode = Annotated[
    str | None,
    _setting("Script", "The first frame's timecode. For drop-frame, HH:MM:SS;FF.", "the file's", metavar="HH:MM:SS:FF"),
]
Brief = Annotated[
    str | None, _setting("Script", "Text for a chat describer: cast, glossary, house style, audience.", metavar="FILE")
]
ScriptLanguage = Annotated[
    str | None, _setting("Script", "For a chat describer to write in.", DEFAULT.script_language, metavar="CODE")
]
Wpm = Annotated[int | None, _setting("Script", "Words a minute, at most.", DEFAULT.wpm)]


SUBTITLES = {
    "subs": Subs, "no_subs": NoSubs, "subs_lang": SubsLang, "subs_track": SubsTrack, "subs_encoding": SubsEncoding,
    "subs_offset": SubsOffset, "audio_track": AudioTrack, "transcribe": Transcribe, "language": Language,
    "transcriber": Transcriber, "voice_model": VoiceModel,
}  # fmt: skip
PEOPLE = {
    "preset": Preset, "face_rate": FaceRate, "person_distance": PersonDistance, "image_model": ImageModel,
    "face_model": FaceModel, "cast": Cast,
}  # fmt: skip
LINKING = {"kind": Kind, "vocabulary": Vocabulary, "encoding": Encoding, "inference": Infer, "mentions": Mentions}
SCRIPT = {
    "preset": Preset, "ids": Ids, "extended": Extended, "wpm": Wpm, "describer": Describer,
    "describer_model": DescriberModel, "start_timecode": StartTimecode, "brief": Brief,
    "script_language": ScriptLanguage, "encoding": Encoding,
}  # fmt: skip
RUNNING = {
    "upgrade": Upgrade, "dry_run": DryRun, "json": Json, "index_dir": IndexDir, "device": OnDevice, "force": Force,
    "quiet": Quiet, "jobs": Jobs, "cluster": Cluster, "exclude": Exclude,
}  # fmt: skip
READING = {"index_dir": IndexDir, "quiet": Quiet}
SWITCHES = ("no_subs", "upgrade", "dry_run", "json", "force", "quiet")
UNLESS_GIVEN: dict[str, Any] = {"device": "auto", **dict.fromkeys(SWITCHES, False)}


def with_flags(*groups: dict[str, Any]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command these groups of flags, in its `**flags`."""

    def extend(command: Any) -> Any:
        flags = {name: kind for group in groups for name, kind in group.items()}
        *own, _ = inspect.signature(command).parameters.values()
        added = (
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=UNLESS_GIVEN.get(name), annotation=kind)
            for name, kind in flags.items()
        )
        command.__signature__ = inspect.Signature([*own, *added])
        command.__annotations__ |= flags
        return command

    return extend


def changes(arguments: dict[str, Any]) -> dict[str, Any]:
    """The settings among a command's arguments, checked."""
    given = {name: value for name, value in arguments.items() if name in Settings.__struct_fields__}
    if arguments.get("no_subs") and given["subs"]:
        raise UsageError("--subs and --no-subs contradict each other. Give one.")
    if arguments.get("no_subs"):
        given["subs"] = False
    elif given.get("subs") is None and (given.get("subs_lang") or given.get("subs_track")):
        given["subs"] = True  # naming a language or a track asks for a new search
        given["subs_track"] = given.get("subs_track") or 0
    elif given.get("subs") and given.get("subs_track"):
        raise UsageError("--subs and --subs-track contradict each other. Give one.")
    try:
        "a".encode(given.get("subs_encoding") or "ascii")
    except (LookupError, ValueError) as error:
        raise UsageError(
            f"--subs-encoding {given['subs_encoding']}: no such encoding. Give one such as cp1252."
        ) from error
    given["subs"] = subtitle_choice(given.get("subs"))
    given |= {name: model_name(given.get(name)) for name in ("image_model", "face_model", "transcriber", "voice_model")}
    if "describer" in given:
        given["describer"] = describer_choice(given["describer"])
    given["language"] = given.get("language") and language_code(given["language"])
    given["cast"] = given.get("cast") and _cast_folder(given["cast"])
    given |= _link_settings(given.get("kind"), given.get("mentions"))
    if given.get("vocabulary"):
        given["vocabulary"] = read_vocabulary(given["vocabulary"], arguments.get("encoding"))
    if given.get("brief"):
        given["brief"] = read_brief(Path(given["brief"]), arguments.get("encoding"))
    given["script_language"] = given.get("script_language") and language_tag(given["script_language"])
    DEFAULT.changed(given)
    return given


def _cast_folder(given: str) -> str:
    cast_photographs(folder := Path(given).expanduser().absolute())
    return str(folder)


def _link_settings(kind: str | None, mentions: str | None) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    if kind is not None:
        settings["kind"] = [word for each in kind.lower().replace("_", " ").split(",") if (word := each.strip())]
        check_kinds(settings["kind"])
    if mentions and mentions not in FILTERS:
        settings["mentions"] = str(Path(mentions).absolute())
    return settings


def seconds(time: str) -> float:
    """From 90, 1:30 or 00:01:30,000."""
    if not re.fullmatch(TIME, time) or (parsed := parse_time(time)) is None:  # 00:01:30:12 would be a timecode
        raise UsageError(f"{time}: not a time. Write seconds, or [HH:]MM:SS.")
    return parsed


def pronunciations(given: list[str] | None) -> dict[str, str]:
    spelt = {name.strip(): sounds for name, _, sounds in (each.partition("=") for each in given or ())}
    if not all((*spelt, *spelt.values())):
        raise UsageError("--pronounce takes a name, =, and its sounds, such as Siobhan=shiv-awn.")
    return spelt
