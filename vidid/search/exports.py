"""Hits as a playlist, as an editor's timeline, and as clips."""

import base64
import io
from collections.abc import Sequence
from pathlib import Path

import ffmpeg
import jinja2

from vidid.clock import clock
from vidid.errors import InputError
from vidid.media.encoding import H264, local_input, write_media
from vidid.records import Hit, Source
from vidid.script.formats.csv import table
from vidid.search.timelines import edl, otio, video_name, why
from vidid.store.folder import IndexFolder


def exported(name: str, hits: Sequence[tuple[Hit, Source]], title: str) -> str:
    if name == "csv":
        return table(
            [("video", "start", "end", "score", "why"), *((x.video, x.start, x.end, x.score, why(x)) for x, _ in hits)]
        )
    if name == "html":
        return _contact_sheet([hit for hit, _ in hits], title)
    if name == "m3u":
        return _playlist([hit for hit, _ in hits])
    return (edl if name == "edl" else otio)(hits, " ".join(title.split()))


def clip_name(hit: Hit, rank: int) -> str:
    return f"{rank:03}-{Path(hit.video).stem[:60]}-{clock(hit.start).replace(':', '.')}.mp4"


def cut_clip(hit: Hit, target: Path) -> None:
    """Encoded anew, since a copy could start only at a keyframe of the stream."""
    video = Path(hit.video)
    if not video.is_file():
        raise InputError(f"{video}: no such file, so no clip can be cut from it. Is it mounted?")
    film = local_input(video, ss=hit.start, t=round(hit.end - hit.start, 3))
    options = H264 | {"acodec": "aac"}
    even = "pad=ceil(iw/2)*2:ceil(ih/2)*2"
    write_media(target, lambda name: ffmpeg.output(film["V:0"], film["a:0?"], name, vf=even, **options))


def _playlist(hits: Sequence[Hit]) -> str:
    """The times are VLC's options. Other players play each video whole."""
    entries = (
        f"#EXTINF:{round(hit.end - hit.start)},{video_name(hit)} at {clock(hit.start)}\n"
        f"#EXTVLCOPT:start-time={hit.start}\n#EXTVLCOPT:stop-time={hit.end}\n{Path(hit.video).as_uri()}\n"
        for hit in hits
    )
    return "".join(["#EXTM3U\n", *entries])


def _contact_sheet(hits: Sequence[Hit], title: str) -> str:
    def poster(hit: Hit) -> str:
        (picture := IndexFolder(Path(hit.index)).picture(hit.thumbnail or "")).thumbnail((384, 384))
        picture.save(jpeg := io.BytesIO(), "JPEG", quality=75)
        return f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"

    pages = jinja2.Environment(loader=jinja2.PackageLoader("vidid.search", ""), autoescape=True, trim_blocks=True)
    shown = [(x, Path(x.video).as_uri(), video_name(x), poster(x) if x.thumbnail else "", why(x)) for x in hits]
    return pages.get_template("sheet.html").render(title=title, hits=shown, clock=clock)
