"""What a published folder holds, and its own record of that."""

from pathlib import Path

import msgspec

from vidid.media.files import PUBLICATION_RECORD

PAGE, TRANSCRIPT, POSTER, VIDEO = "index.html", "transcript.html", "poster.jpg", "video.mp4"
CAPTIONS, DESCRIPTIONS, CHAPTERS = "captions.vtt", "descriptions.vtt", "chapters.vtt"
DESCRIBED, DESCRIBED_CAPTIONS, VOICE = "described.mp4", "described.vtt", "voice.js"
SILENT_FILES = (VIDEO, POSTER, CAPTIONS, DESCRIPTIONS, CHAPTERS, TRANSCRIPT, PAGE)
VOICED_FILES = (DESCRIBED, DESCRIBED_CAPTIONS, VOICE)


class PlayedLine(msgspec.Struct):
    """A line as the page plays it. Times are on the film's own clock."""

    text: str
    written_at: float
    """Its start in the script."""
    start: float
    seconds: float
    hold: float
    """Seconds for which the film stops at `start`."""
    clip: int | None = None
    """Its place among the voice's recordings. A line without one is handed to the screen reader."""


class Playback(msgspec.Struct):
    lines: list[PlayedLine]
    holds: list[tuple[float, float]] = []
    """When the described film stops, and for how long."""


class Publication(msgspec.Struct):
    """It lies on the web with the rest, so it has no path and nothing that the page does not show."""

    title: str
    duration: float
    language: str | None
    is_draft: bool
    has_captions: bool
    playback: Playback
    paragraphs: list[list[tuple[float, str]]]
    """The transcript, for the library's search: each passage's start and text."""
    place: str
    """A digest of the video's path."""
    fingerprint: str
    recipes: dict[str, str]
    """For each film, a digest of what it was made from."""
    files: dict[str, str]
    """Each one's digest."""


def read_publication(folder: Path) -> Publication | None:
    try:
        return msgspec.json.decode((folder / PUBLICATION_RECORD).read_bytes(), type=Publication)
    except (OSError, msgspec.DecodeError):
        return None
