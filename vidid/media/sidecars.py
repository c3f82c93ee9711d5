"""Subtitle files that lie beside a video."""

import os
import re
from contextlib import suppress
from pathlib import Path

from langcodes import Language, tag_is_valid

from vidid.errors import UsageError
from vidid.media.files import MEDIA_SUFFIXES, composed
from vidid.media.telemetry import holds_telemetry

SUFFIXES = (".srt", ".vtt", ".ass", ".ssa", ".ttml", ".dfxp", ".itt", ".sbv", ".smi", ".sami", ".scc", ".stl")
UNREAD_SUFFIXES = (".sub", ".sup", ".idx", ".mcc", ".cap", ".pac", ".lrc")
"""Of subtitles that no reader knows. They are named, so that they are not missed without a word."""
FULL_TRACK_TAGS = {"sdh", "cc", "default", "full", "subtitles", "subs", "captions", "transcript"}
"""Parts of a name that still mean the whole dialogue. Any other ("forced", "descriptions") rules a file out."""


def in_language(tag: str, wanted: str) -> bool:
    """Whether two tags name one language, as "eng", "en-GB" and "English" do."""
    return language_code(tag) == language_code(wanted) != "und"


def language_code(tag: str) -> str:
    """ "en" for "eng", "en-GB" or "English"."""
    with suppress(ValueError):
        return Language.get(_name_as_tag(tag)).language or tag
    return tag


def language_tag(given: str) -> str:
    """As the user gives it, by its code or its English name. "pt-BR" keeps its region."""
    if not tag_is_valid(tag := _name_as_tag(given)):
        raise UsageError(f"{given}: no such language. Give a code such as fr or pt-BR.")
    return Language.get(tag).to_tag()


def _name_as_tag(word: str) -> str:
    """A language's English name becomes its tag, and any other word stays as it is."""
    if not tag_is_valid(word):  # the names are slow to load
        with suppress(LookupError):
            language = Language.find(word, "en")
            if language.display_name().lower() == word.lower():  # `find` takes "polished" for Polish
                return language.to_tag()
    return word


def sidecars(video: Path, language: str) -> list[Path]:
    """Best first: named for the language (movie.en.srt) before unmarked (movie.srt). Never a camera's readings."""
    ranked = []
    for path in _beside(video, _bases(video)[-1]):
        if is_named_for(path, video, language) and path.is_file() and not holds_telemetry(path):
            tags = _tags(path, video) or []
            is_unmarked = FULL_TRACK_TAGS.issuperset(tags)
            is_by_stem = not composed(path.name).startswith(f"{composed(video.name)}.")
            ranked.append((is_unmarked, is_by_stem, len(tags), SUFFIXES.index(path.suffix.lower()), path))
    return [entry[-1] for entry in sorted(ranked)]


def is_named_for(path: Path, video: Path, language: str) -> bool:
    """Whether its name is that of the video's whole dialogue, in this language or with none given."""
    tags = _tags(path, video)
    return tags is not None and all(tag in FULL_TRACK_TAGS or in_language(tag, language) for tag in tags)


def passed_over(video: Path) -> list[str]:
    """The subtitle files that are named after the video, whatever else their names say."""
    stem = _bases(video)[-1]
    files = (path for path in _beside(video, stem) if path.suffix.lower() in SUFFIXES + UNREAD_SUFFIXES)
    return sorted(path.name for path in files if not composed(path.name)[len(stem) :][:1].isalnum())


def videos_subtitled_by(path: Path) -> list[Path]:
    """The videos beside it whose subtitles a file of this name would be, in any language, forced or not."""
    if path.suffix.lower() not in SUFFIXES or not path.parent.is_dir():
        return []
    return [
        video
        for video in _beside(path, path.name.partition(".")[0])
        if video.suffix.lower() in MEDIA_SUFFIXES and (tags := _tags(path, video)) is not None
        if all(tag in FULL_TRACK_TAGS | {"forced"} or _is_language(tag) for tag in tags)
    ]


def _beside(path: Path, start: str) -> list[Path]:
    """Those whose names start so, in any case. Thousands may share the folder, so names are sifted as strings."""
    start = composed(start).lower()
    names = os.listdir(path.parent)  # noqa: PTH208
    return [path.parent / name for name in names if composed(name).lower().startswith(start)]


def _bases(video: Path) -> list[str]:
    """What its subtitles' names may start with, longest first. Zoom adds the picture's size to the video's alone."""
    stem = composed(video.stem)
    return [composed(video.name), stem, re.sub(r"(?<=_Recording)(?:_[a-z]+)?_\d+x\d+$", "", stem)]


def _is_language(tag: str) -> bool:
    """Nearly any three letters are some language's code ("new", "old"), so those count only for a major one."""
    tag = _name_as_tag(tag)
    return tag_is_valid(tag) and len(Language.get(tag).language or "") == 2


def _tags(path: Path, video: Path) -> list[str] | None:
    """What the name has between the video's and its suffix. None if it is not named as that video's subtitles are."""
    base = next((base for base in _bases(video) if composed(path.name).startswith(f"{base}.")), None)
    if base is None or path.suffix.lower() not in SUFFIXES:
        return None
    between = composed(path.stem)[len(base) :].lower()
    parts = re.split(rf"[.\s()\[\],]+|[-_](?=(?:{'|'.join(FULL_TRACK_TAGS)}|forced)\b)", between)
    tags = [tag for part in parts if (tag := part.strip("-_"))]
    return tags[:-1] if tags[1:] and tags[-1] == "hi" else tags  # after a language: "hearing impaired", not Hindi
