"""Adding the described sound to a film, with those of the film's own tracks that the new file can hold."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import ffmpeg
from av.stream import Disposition

from vidid.errors import InputError
from vidid.media.container import open_container
from vidid.media.encoding import H264, local_input, write_media
from vidid.progress import Reporter

FILM_CODECS = {".mp4": "aac", ".m4v": "aac", ".mov": "aac", ".mkv": "aac", ".webm": "libopus"}
SUBTITLE_CODECS = {".mkv": "srt", ".webm": "webvtt"}
MP4_CODECS = frozenset("h264 hevc av1 libdav1d mpeg4 aac mp3 mp3float ac3 eac3 alac mov_text".split())
VP9 = {"vcodec": "libvpx-vp9", "crf": 30, "b:v": 0, "cpu-used": 5, "row-mt": 1, "pix_fmt": "yuv420p"}
COVER_TYPES = {"mjpeg": "jpeg", "png": "png"}
TRACK_TITLE, SOUND_BITS = "Audio description", "192k"
TRIAL_SECONDS = 0.5
KINDS = {"video": "picture", "audio": "sound", "subtitle": "subtitle"}


@dataclass(frozen=True)
class Track:
    index: int
    """In the film."""
    kind: str
    options: dict[str, Any]
    """FFmpeg's, for this stream alone."""


@dataclass
class Carried:
    """What a new file is to have of a film."""

    video: Path
    suffix: str
    container: str
    tracks: list[Track] = field(default_factory=list)
    cover: Path | None = None
    """Art that is to be attached, as Matroska has it."""

    def write(self, sound: Any, language: str, target: Path) -> None:
        film = local_input(self.video)
        streams = [*(film[str(track.index)] for track in self.tracks), sound]
        options: dict[str, Any] = {"format": self.container}
        for place, track in enumerate(self.tracks):
            options |= _of_stream(place, track.options)
        place, among_sounds = len(self.tracks), sum(track.kind == "audio" for track in self.tracks)
        options |= _of_stream(place, {"c": FILM_CODECS[self.suffix], "b": SOUND_BITS})
        title = "title" if self.container in {"matroska", "webm"} else "handler_name"
        options[f"disposition:{place}"] = "visual_impaired+descriptions"
        options[f"metadata:s:{place}"] = f"language={language}"
        options[f"metadata:s:a:{among_sounds}"] = f"{title}={TRACK_TITLE}"
        attachments = 0
        if self.container == "matroska":
            with open_container(self.video) as container:
                attachments = len(container.streams.attachments)
            streams.append(film["t?"])  # the subtitles' fonts
            options["c:t"] = "copy"
        if self.cover:
            options["attach"] = f"file:{self.cover}"
            options[f"metadata:s:t:{attachments}"] = f"mimetype=image/{self.cover.suffix[1:]}"
        write_media(target, lambda name: ffmpeg.output(*streams, name, **options))


def carried(video: Path, target: Path, scratch: Path, reporter: Reporter) -> Carried:
    """Each track is copied if FFmpeg can do that, or else encoded again, or else left out. It is quickly tried."""
    suffix = target.suffix.lower()
    with open_container(video) as container:
        covers = [stream for stream in container.streams.video if stream.disposition & Disposition.attached_pic]
        streams = [stream for stream in container.streams if stream.type in KINDS and stream not in covers]
        codecs = {stream.index: _codec(stream) for stream in container.streams}
        found = Carried(video, suffix, _container(suffix, {codecs[stream.index] for stream in streams}))
        for stream in streams:
            ways = _ways(stream.type, codecs[stream.index], suffix)
            way = next((way for way in ways if _works(found, stream.index, way, scratch)), None)
            name = f"the film's {codecs[stream.index]} {KINDS[stream.type]} track"
            if way is None and stream.type == "video":
                raise InputError(f"{target}: cannot hold {name}. Give -o a name that ends in .mkv.")
            if way is None:
                reporter.warning(f"{target}: cannot hold {name}, which is left out.")
                continue
            if way is not ways[0] and stream.type != "subtitle":
                reporter.warning(f"{target}: cannot hold {name} as it is, so that is encoded again.")
            found.tracks.append(Track(stream.index, stream.type, way))
        for cover in [cover for cover in covers if codecs[cover.index] in COVER_TYPES][:1]:
            if found.container == "mp4":
                found.tracks.append(Track(cover.index, "video", {"c": "copy", "disposition": "attached_pic"}))
            elif found.container == "matroska":
                found.cover = scratch / f"cover.{COVER_TYPES[codecs[cover.index]]}"
                found.cover.write_bytes(bytes(next(container.demux(cover))))
    return found


def picture_encoding(suffix: str) -> dict[str, Any]:
    return VP9 if suffix == ".webm" else H264


def _codec(stream: Any) -> str:
    return stream.codec_context.name if stream.type in KINDS and stream.codec_context else "unknown"


def _container(suffix: str, codecs: set[str]) -> str:
    """QuickTime's muxer does not write the mark for the visually impaired, and its players read MP4."""
    if suffix == ".mov" and not MP4_CODECS.issuperset(codecs - {"unknown"}):
        return "mov"
    return {".mkv": "matroska", ".webm": "webm"}.get(suffix, "mp4")


def _ways(kind: str, codec: str, suffix: str) -> list[dict[str, Any]]:
    """The best first."""
    copy = {"c": "copy"}
    if kind == "subtitle":
        return [copy, {"c": SUBTITLE_CODECS.get(suffix, "mov_text")}]
    if kind == "audio":
        return [copy, {"c": FILM_CODECS[suffix], "b": SOUND_BITS}, {"c": FILM_CODECS[suffix], "b": SOUND_BITS, "ac": 2}]
    if codec == "hevc" and suffix not in SUBTITLE_CODECS:
        copy["tag"] = "hvc1"  # Apple's players refuse FFmpeg's hev1
    encoding = {{"vcodec": "c", "b:v": "b"}.get(name, name): value for name, value in picture_encoding(suffix).items()}
    return [copy, encoding | {"filter": "pad=ceil(iw/2)*2:ceil(ih/2)*2"}]


def _works(film: Carried, index: int, way: dict[str, Any], scratch: Path) -> bool:
    stream, options = local_input(film.video, t=TRIAL_SECONDS)[str(index)], _of_stream(0, way)
    try:
        write_media(scratch / "trial", lambda name: ffmpeg.output(stream, name, format=film.container, **options))
    except InputError:
        return False
    return True


def _of_stream(place: int, options: dict[str, Any]) -> dict[str, Any]:
    return {f"{name}:{place}": value for name, value in options.items()}
