"""Subtitle files that lie beside a video."""

import os
from contextlib import suppress
from pathlib import Path

SUFFIXES = (".srt", ".vtt", ".ass", ".ssa", ".ttml", ".dfxp")
FULL_TRACK_TAGS = {"sdh", "cc", "default", "full", "subtitles", "subs", "captions"}
"""Parts of a name that still mean the whole dialogue. Any other ("forced", "descriptions") rules a file out."""
LANGUAGE_NAMES = {
    "english": "en", "french": "fr", "german": "de", "spanish": "es",
    "italian": "it", "dutch": "nl", "portuguese": "pt",
}  # fmt: skip


def in_language(tag: str, wanted: str) -> bool:
    """Whether two tags name one language, as "eng", "en-GB" and "English" do."""
    from langcodes import Language

    with suppress(ValueError):
        first, second = (Language.get(LANGUAGE_NAMES.get(each.lower(), each)).language for each in (tag, wanted))
        return first is not None and first == second
    return False


def sidecars(video: Path, language: str) -> list[Path]:
    """Best first: named for the language (movie.en.srt) before unmarked (movie.srt)."""
    ranked = []
    stem = f"{video.stem}."  # thousands of videos may share the folder, so names are sifted as strings
    for path in (video.parent / name for name in os.listdir(video.parent) if name.startswith(stem)):  # noqa: PTH208
        suffix = path.suffix.lower()
        base = next((each for each in (video.name, video.stem) if path.name.startswith(f"{each}.")), None)
        if base is None or suffix not in SUFFIXES or not path.is_file():
            continue
        tags = [tag for tag in path.stem[len(base) :].lower().split(".") if tag]
        if len(tags) > 1 and tags[-1] == "hi":  # after a language it means "hearing impaired", not Hindi
            tags.pop()
        languages = [tag for tag in tags if tag not in FULL_TRACK_TAGS]
        if all(in_language(tag, language) for tag in languages):
            ranked.append((not languages, base != video.name, len(tags), SUFFIXES.index(suffix), path))
    return [entry[-1] for entry in sorted(ranked)]
