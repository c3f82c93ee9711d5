"""Hits as a playlist, as an editor's timeline, and as clips."""

from collections.abc import Sequence
from pathlib import Path

from vidid.clock import clock
from vidid.errors import InputError
from vidid.records import Hit, Source
from vidid.search.timelines import edl, otio, video_name


def exported(name: str, hits: Sequence[tuple[Hit, Source]], title: str) -> str:
    if name == "m3u":
        return _playlist([hit for hit, _ in hits])
    return (edl if name == "edl" else otio)(hits, " ".join(title.split()))


def clip_name(hit: Hit, rank: int) -> str:
    return f"{rank:03}-{Path(hit.video).stem[:60]}-{clock(hit.start).replace(':', '.')}.mp4"


def cut_clip(hit: Hit, target: Path) -> None:
    """Encoded anew, since a copy could start only at a keyframe of the stream."""
    import ffmpeg

    from vidid.media.encoding import local_input, write_media

    video = Path(hit.video)
    if not video.is_file():
        raise InputError(f"{video}: no such file, so no clip can be cut from it. Is it mounted?")
    film = local_input(video, ss=hit.start, t=round(hit.end - hit.start, 3))
    options = {"vcodec": "libx264", "crf": 18, "preset": "veryfast", "pix_fmt": "yuv420p", "acodec": "aac"}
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
