"""The subtitles inside a video: a text track, a CEA-608 track, or CEA-608 captions that travel with the picture."""

from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from av.container import InputContainer
from av.stream import Disposition

from vidid.errors import InputError
from vidid.media.container import clock_start, decode, open_container
from vidid.media.sidecars import in_language
from vidid.media.subtitles import ass_words, tidied, unrolled
from vidid.media.telemetry import is_telemetry
from vidid.media.timed_text import read_cea608
from vidid.records import Cue

CAPTIONED_CODECS = {"mpeg2video", "h264", "hevc"}
OPENING_FRAMES = 5
"""A captioned picture has caption data in every frame or every other, even while nobody speaks."""


def read_embedded(
    video: Path, language: str, warn: Callable[[str], None], number: int | None = None
) -> list[Cue] | None:
    """The track of this number, from 1. Else an unforced text track in this language, or with no language given."""
    with open_container(video) as container:
        tracks = _numbered(container, video, number) if number else _in_language(container, language)
        track = next((track for track in tracks if track.codec_context and track.codec_context.codec.text_sub), None)
        if track is None:
            cues = [] if number else read_cea608(_picture_captions(container))
            if tracks and not cues:
                warn(f"{video}: its subtitles are pictures, which vidid cannot read. Give a text file with --subs.")
        elif track.codec_context.name == "cc_dec":  # which gives a caption only as it leaves, and never the last
            cues = read_cea608((start, bytes(packet)) for start, packet in _packets(container, track))
        else:
            cues = list(_text_cues(container, track))
    cues = tidied(cues)
    return unrolled(cues) if cues and not is_telemetry(cues) else None


def _numbered(container: InputContainer, video: Path, number: int) -> list[Any]:
    tracks = container.streams.subtitles
    if number > len(tracks):
        raise InputError(f"{video}: has no subtitle track {number}, only {len(tracks)}. Give another --subs-track.")
    return [tracks[number - 1]]


def _in_language(container: InputContainer, language: str) -> list[Any]:
    unwanted = Disposition.forced | Disposition.descriptions | Disposition.comment
    tracks = [
        track
        for track in container.streams.subtitles
        if not track.disposition & unwanted and "forced" not in track.metadata.get("title", "").lower()
    ]
    named = [track for track in tracks if in_language(track.language or "und", language)]
    return named or [track for track in tracks if track.language in (None, "und")]


def _packets(container: InputContainer, track: Any) -> Iterator[tuple[float, Any]]:
    for packet in container.demux(track):
        if packet.pts is not None:
            yield float(packet.pts * packet.time_base) - clock_start(container), packet


def _text_cues(container: InputContainer, track: Any) -> Iterator[Cue]:
    for start, packet in _packets(container, track):
        end = start + float((packet.duration or 0) * packet.time_base)
        for line in packet.decode():
            # FFmpeg hands every text format over as ASS: order, layer, style, name, margins, effect, text.
            fields = getattr(line, "ass", b"").decode(errors="replace").split(",", 8)
            if len(fields) == 9:
                yield Cue(start, end, ass_words(fields[8]), fields[3] or None)


def _picture_captions(container: InputContainer) -> Iterator[tuple[float, bytes]]:
    """Only decoding brings them out, so it stops at once if the picture opens without any."""
    stream = container.streams.best("video")
    if stream is None or not stream.codec_context or stream.codec_context.name not in CAPTIONED_CODECS:
        return
    stream.codec_context.options = {"skip_loop_filter": "all", "skip_idct": "all"}  # nobody looks at these frames
    frames = decode(container, stream, lambda: None)  # the scan warns of damage
    opening = list(islice(frames, OPENING_FRAMES))
    if any(frame.side_data.get("A53_CC") for frame in opening):
        for frame in chain(opening, frames):
            if frame.time is not None and (data := frame.side_data.get("A53_CC")):
                yield frame.time - clock_start(container), bytes(data)
