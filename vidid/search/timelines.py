"""Hits as an editor's timeline. Source times count from each file's own timecode.

Both formats are written here, since the OpenTimelineIO library lacks wheels for new Pythons. Tests read them with it.
"""

import json
import re
from collections.abc import Sequence
from itertools import chain, count
from pathlib import Path
from typing import Any

from vidid.errors import UsageError
from vidid.records import Hit, Source
from vidid.script.timecode import Timebase

USUAL_RATE = 25.0
STEADY_RATES = (10, 240)
"""A rate outside these is no camera's, but a screen recorder's way of saying that it has none."""
EDL_RATES = (24, 25, 30, 48, 50, 60)
REEL_LETTERS = 8

Hits = Sequence[tuple[Hit, Source]]


def video_name(hit: Hit) -> str:
    return " ".join(Path(hit.video).name.split())


def why(hit: Hit) -> str:
    return " ".join("; ".join(f"{each.source}: {each.text}" for each in hit.why).split())


def counting_rate(source: Source) -> float:
    """The frame rate at which its timecode counts."""
    rate = source.frame_rate or 0
    return rate if STEADY_RATES[0] <= rate <= STEADY_RATES[1] else USUAL_RATE


def frames_per_count(rate: float) -> int:
    """Above 100 frames a second, timecode counts pairs or fours."""
    return round(rate / Timebase(rate).rate)


def source_timecode(source: Source, seconds: float) -> str | None:
    """None if the file's own timecode is impossible at its frame rate."""
    try:
        return _timebase(source).at(seconds)
    except UsageError:
        return None


def _timebase(source: Source) -> Timebase:
    """FFmpeg writes a timecode's frames with one digit at a low rate, and counts every frame at a high one."""
    rate, start = counting_rate(source), source.start_timecode or "00:00:00:00"
    if parts := re.fullmatch(r"(.{9})(\d|\d{3})", start):
        start = f"{parts[1]}{int(parts[2]) // frames_per_count(rate):02}"
    return Timebase(rate, start)


def _frames(hit: Hit, source: Source, rate: float) -> tuple[int, int, int]:
    """The file's first frame, the hit's first frame and its length, at this rate."""
    own = _timebase(source)
    zero = round(own.first_frame * rate / own.rate)
    return zero, zero + round(hit.start * rate), max(1, round((hit.end - hit.start) * rate))


def edl(hits: Hits, title: str) -> str:
    """CMX 3600. It has one frame rate and one way to count: those of the first film whose rate it can have."""
    bases = (_timebase(source) for _, source in hits if source.has_picture)
    first = next((base for base in bases if base.nominal in EDL_RATES), Timebase(USUAL_RATE))
    base = Timebase(first.frame_rate, "00:00:00;00" if first.drops else "00:00:00:00")
    lines, recorded = [f"TITLE: {title}", f"FCM: {'DROP' if base.drops else 'NON-DROP'} FRAME", ""], 0
    reels: dict[str, str] = {}
    for number, (hit, source) in enumerate(hits, 1):
        _, start, length = _frames(hit, source, float(base.rate))
        times = (base.at(float(frame / base.rate)) for frame in (start, start + length, recorded, recorded + length))
        uri, stem = Path(hit.video).as_uri(), re.sub(r"[^a-zA-Z0-9]", "", Path(hit.video).stem) or "AX"
        names = chain([stem[:REEL_LETTERS]], (f"{stem[: REEL_LETTERS - len(str(k))]}{k}" for k in count(2)))
        if uri not in reels:
            reels[uri] = next(name for name in names if name.upper() not in map(str.upper, reels.values()))
        channels = "AA/V" if source.has_picture else "AA"
        lines.append(f"{number:03}  {reels[uri]:<{REEL_LETTERS}} {channels:<4}  C        {' '.join(times)}")
        lines += [f"* FROM CLIP NAME:  {video_name(hit)}", f"* FROM CLIP: {uri}", f"* COMMENT: {why(hit)}"]
        recorded += length
    return "\n".join(lines) + "\n"


def otio(hits: Hits, title: str) -> str:
    sounds = [_clip(hit, source) for hit, source in hits]
    pictures = [
        clip if source.has_picture else _object("Gap.1", "", source_range=clip["source_range"])
        for clip, (_, source) in zip(sounds, hits, strict=True)
    ]
    tracks = [
        _object("Track.1", "V", kind="Video", children=pictures),
        _object("Track.1", "A", kind="Audio", children=sounds),
    ]
    timeline = _object("Timeline.1", title, tracks=_object("Stack.1", "tracks", children=tracks))
    return json.dumps(timeline, indent=4) + "\n"


def _object(schema: str, name: str, **fields: Any) -> dict[str, Any]:
    return {"OTIO_SCHEMA": schema, "name": name, "metadata": {}} | fields


def _clip(hit: Hit, source: Source) -> dict[str, Any]:
    rate = float(_timebase(source).rate)
    zero, start, length = _frames(hit, source, rate)

    def span(*frames: int) -> dict[str, Any]:
        first, duration = ({"OTIO_SCHEMA": "RationalTime.1", "rate": rate, "value": float(each)} for each in frames)
        return {"OTIO_SCHEMA": "TimeRange.1", "start_time": first, "duration": duration}

    whole = span(zero, round(source.duration * rate))
    media = _object("ExternalReference.1", "", target_url=Path(hit.video).as_uri(), available_range=whole)
    return _object(
        "Clip.2",
        video_name(hit),
        metadata={"vidid": {"score": hit.score, "why": [f"{each.source}: {each.text}" for each in hit.why]}},
        source_range=span(start, length),
        media_references={"DEFAULT_MEDIA": media},
        active_media_reference_key="DEFAULT_MEDIA",
    )
