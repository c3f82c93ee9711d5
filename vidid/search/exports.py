"""Hits as a table, a contact sheet, a playlist or an editor's timeline."""

import base64
import io
import os
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

import jinja2

from vidid.clock import clock
from vidid.errors import InputError
from vidid.records import Hit, Source
from vidid.script.formats.csv import table
from vidid.search.clips import Clip
from vidid.search.timelines import Hits, edl, otio, source_timecode, video_name, why
from vidid.store.folder import IndexFolder

FORMATS = ("edl", "otio", "csv", "html", "m3u")
COLUMNS = "video start end score why source_in source_out doubtful online".split()
POSTER_PIXELS = 384


def exported(name: str, hits: Hits, title: str, clips: Sequence[Clip | None] = (), home: Path = Path()) -> str:
    """With `clips`, one for each hit, a contact sheet that is kept in the folder `home` plays those."""
    if name == "csv":
        return table([COLUMNS, *(_row(hit, source) for hit, source in hits)])
    if name == "html":
        return _contact_sheet(hits, title, clips, home)
    if name == "m3u":
        return _playlist([hit for hit, _ in hits])
    return (edl if name == "edl" else otio)(hits, " ".join(title.split()))


def _row(hit: Hit, source: Source) -> list[object]:
    timecodes = [source_timecode(source, time) for time in (hit.start, hit.end)]
    return [hit.video, hit.start, hit.end, hit.score, why(hit), *timecodes, hit.doubtful, hit.online]


def _playlist(hits: Sequence[Hit]) -> str:
    """The times are VLC's options. Other players play each video whole."""
    entries = (
        f"#EXTINF:{round(hit.end - hit.start)},{video_name(hit)} at {clock(hit.start)}\n"
        f"#EXTVLCOPT:start-time={hit.start}\n#EXTVLCOPT:stop-time={hit.end}\n{Path(hit.video).as_uri()}\n"
        for hit in hits
    )
    return "".join(["#EXTM3U\n", *entries])


def _contact_sheet(hits: Hits, title: str, clips: Sequence[Clip | None], home: Path) -> str:
    cards = []
    for place, (hit, source) in enumerate(hits):
        address = None
        if clips and (clip := clips[place]):
            address = _address(quote(Path(os.path.relpath(clip.path, home)).as_posix()), hit, clip.start)
        elif hit.online and not clips:
            address = _address(Path(hit.video).as_uri(), hit, 0.0)
        cards.append(
            {
                "hit": hit,
                "address": address,
                "player": "video" if source.has_picture else "audio",
                "name": video_name(hit),
                "timecode": source.start_timecode and source_timecode(source, hit.start),
                "poster": _poster(hit),
                "why": why(hit),
            }
        )
    pages = jinja2.Environment(loader=jinja2.PackageLoader("vidid.search", ""), autoescape=True, trim_blocks=True)
    return pages.get_template("sheet.html").render(title=title, cards=cards, clock=clock)


def _address(file: str, hit: Hit, zero: float) -> str:
    return f"{file}#t={max(0.0, round(hit.start - zero, 3))},{round(hit.end - zero, 3)}"


def _poster(hit: Hit) -> str | None:
    if not hit.thumbnail:
        return None
    try:
        picture = IndexFolder(Path(hit.index)).picture(hit.thumbnail)
    except InputError:  # a hit that was kept in a bin may outlast its index
        return None
    picture.thumbnail((POSTER_PIXELS, POSTER_PIXELS))
    picture.save(jpeg := io.BytesIO(), "JPEG", quality=75)
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"
