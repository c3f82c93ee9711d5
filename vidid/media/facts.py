"""What a media file says of itself, in its tags and its streams' headers."""

import re
from collections.abc import Mapping
from datetime import date
from pathlib import Path

from vidid.media.container import moving_picture, open_container
from vidid.records import Facts

APPLE = "com.apple.quicktime."
TAGS = {
    "title": ("title", f"{APPLE}title", f"{APPLE}displayname", "material_package_name"),
    "creator": ("artist", "author", f"{APPLE}author", f"{APPLE}artist", "director", "album_artist"),
    "description": ("description", f"{APPLE}description", "synopsis", "summary", "comment", f"{APPLE}comment"),
    "rights": ("copyright", f"{APPLE}copyright", "license", "terms_of_use"),
    "place": (f"{APPLE}location.name", "recording_location", "location", f"{APPLE}location.iso6709"),
}
"""For each fact, FFmpeg's names of the tags that may hold it, the best first."""
DATE_TAGS = ("date_recorded", "date", "year", "date_released", f"{APPLE}creationdate", "origination_date")
FILE_DATE_TAGS = ("creation_time", "modification_date")
"""These tell when the file was made, which for a copy or a digitised tape is not when it was recorded."""
UNSET_DATES = {"1904-01-01", "1970-01-01", "2001-01-01"}
"""The zeros of QuickTime's, Unix's and Matroska's clocks."""
DATE = re.compile(r"(\d{4})(?:[-:/.]?(\d\d)(?:[-:/.]?(\d\d))?)?(?![\d/-])", re.ASCII)


def read_facts(path: Path) -> Facts:
    with open_container(path) as container:
        picture = moving_picture(container)
        sound = next((stream for stream in container.streams.audio if stream.codec_context), None)
        tags = _tags(container.metadata)
        if container.format.name == "ogg":  # which keeps its tags in its streams
            tags |= _tags(container.streams[0].metadata)
        told = {fact: next((tags[name] for name in names if name in tags), None) for fact, names in TAGS.items()}
        dates = (iso_date(tags[name]) for name in (*DATE_TAGS, *FILE_DATE_TAGS) if name in tags)
        return Facts(
            **told,
            date=next((day for day in dates if day and day not in UNSET_DATES), None),
            container=container.format.long_name,
            size=path.stat().st_size,
            video_codec=picture.codec_context.codec.canonical_name if picture else None,
            width=picture.width if picture else None,
            height=picture.height if picture else None,
            audio_codec=sound.codec_context.codec.canonical_name if sound else None,
            channels=sound.channels if sound else None,
            sample_rate=sound.sample_rate if sound else None,
        )


def iso_date(text: str) -> str | None:
    """The year, month or day that the text begins with, as "1987", "1987-06" or "1987-06-21"."""
    found = DATE.match(text)
    if not found:
        return None
    year, month, day = found.groups()
    try:
        date(int(year), int(month or 1), int(day or 1))
    except ValueError:
        return None
    return "-".join(part for part in found.groups() if part)


def _tags(metadata: Mapping[str, str]) -> dict[str, str]:
    return {name.lower(): text.strip() for name, text in metadata.items() if text.strip()}
