"""Hits as a playlist, as an editor's timeline, and as clips."""

from collections.abc import Sequence
from pathlib import Path

from vidid.deliver.formats import clock
from vidid.deliver.timecode import Timebase
from vidid.errors import InputError
from vidid.records import Hit, Source

USUAL_RATE = 25.0


def exported(name: str, hits: Sequence[tuple[Hit, Source]], title: str) -> str:
    return _playlist([hit for hit, _ in hits]) if name == "m3u" else _timeline(name, hits, " ".join(title.split()))


def clip_name(hit: Hit, rank: int) -> str:
    return f"{rank:03}-{Path(hit.video).stem[:60]}-{clock(hit.start).replace(':', '.')}.mp4"


def cut_clip(hit: Hit, target: Path) -> None:
    """Encoded anew, since a copy could start only at a keyframe of the stream."""
    import ffmpeg

    from vidid.media.writing import local_input, write_media

    video = Path(hit.video)
    if not video.is_file():
        raise InputError(f"{video}: no such file, so no clip can be cut from it. Is it mounted?")
    film = local_input(video, ss=hit.start, t=round(hit.end - hit.start, 3))
    options = {"vcodec": "libx264", "crf": 18, "preset": "veryfast", "pix_fmt": "yuv420p", "acodec": "aac"}
    even = "pad=ceil(iw/2)*2:ceil(ih/2)*2"
    write_media(target, lambda name: ffmpeg.output(film["V:0"], film["a:0?"], name, vf=even, **options))


def _name(hit: Hit) -> str:
    return " ".join(Path(hit.video).name.split())


def _playlist(hits: Sequence[Hit]) -> str:
    """The times are VLC's options. Other players play each video whole."""
    entries = (
        f"#EXTINF:{round(hit.end - hit.start)},{_name(hit)} at {clock(hit.start)}\n"
        f"#EXTVLCOPT:start-time={hit.start}\n#EXTVLCOPT:stop-time={hit.end}\n{Path(hit.video).as_uri()}\n"
        for hit in hits
    )
    return "".join(["#EXTM3U\n", *entries])


def _timebase(source: Source) -> Timebase:
    return Timebase(source.frame_rate or USUAL_RATE, source.start_timecode or "00:00:00:00")


def _timeline(name: str, hits: Sequence[tuple[Hit, Source]], title: str) -> str:
    """Source times count from each file's timecode. An EDL has one frame rate and one way to count: the first hit's."""
    import opentimelineio as otio
    from opentimelineio.opentime import RationalTime, TimeRange

    track, common = otio.schema.Track("V"), _timebase(hits[0][1])
    for hit, source in hits:
        own = _timebase(source)
        rate = float((common if name == "edl" else own).rate)
        zero = round(own.first_frame * rate / own.rate)
        first, length = zero + round(hit.start * rate), max(1, round((hit.end - hit.start) * rate))
        frames = round(source.duration * rate)
        if name == "edl" and not common.drops:  # at 29.97 the adapter would always drop frames
            rate = common.nominal
        whole = TimeRange(RationalTime(zero, rate), RationalTime(frames, rate))
        reference = otio.schema.ExternalReference(Path(hit.video).as_uri(), whole)
        clip = otio.schema.Clip(_name(hit), reference, TimeRange(RationalTime(first, rate), RationalTime(length, rate)))
        clip.metadata["vidid"] = {"score": hit.score, "why": [f"{each.source}: {each.text}" for each in hit.why]}
        track.append(clip)
    timeline = otio.schema.Timeline(title, [track])
    if name == "otio":
        return otio.adapters.write_to_string(timeline, "otio_json") + "\n"
    try:
        edl = otio.adapters.write_to_string(timeline, "cmx_3600", rate=rate)
    except ValueError as error:
        raise InputError(f"{hits[0][0].video}: an EDL cannot have its frame rate. Use --format otio.") from error
    return edl.replace("\n", f"\nFCM: {'DROP' if common.drops else 'NON-DROP'} FRAME\n", 1)
