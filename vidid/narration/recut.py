"""An excerpt of the film, or the film held still wherever a line needs more room."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import ffmpeg
from msgspec.structs import replace

from vidid.intervals import Interval, touching, union
from vidid.media.audio import sound_stream
from vidid.media.container import open_container
from vidid.media.encoding import local_input, write_media
from vidid.narration.takes import BREATH_SECONDS, CLEAR_SECONDS, RATE
from vidid.narration.tracks import FILM_CODECS, SUBTITLE_CODECS, picture_encoding
from vidid.records import Cue, Description
from vidid.script.formats import srt

EDGE_SECONDS = 0.05
"""Captions that overlap by no more than this only follow each other."""


@dataclass(frozen=True)
class Recut:
    span: Interval
    holds: Sequence[tuple[float, float]] = ()
    """When the film stops, on its own clock, and for how long."""

    def at(self, time: float, after: bool = False) -> float:
        """On the new clock. What begins at a hold begins `after` it."""
        time = min(max(time, self.span[0]), self.span[1])
        return (
            time
            - self.span[0]
            + sum(seconds for when, seconds in self.holds if when < time or (after and when == time))
        )

    @property
    def duration(self) -> float:
        return self.at(self.span[1], True)

    def source_time(self, time: float) -> float:
        """The moment of the film that is shown at this time of the new clock."""
        remaining = self.span[0] + time
        for when, seconds in sorted(self.holds):
            if remaining > when:
                remaining = max(when, remaining - seconds)
        return remaining

    def pieces(self, span: Interval) -> list[Interval]:
        """What is left of a span, parted at the holds."""
        edges = [span[0], *(when for when, _ in self.holds if span[0] < when < span[1]), span[1]]
        return [(a, b) for k in range(1, len(edges)) if (a := self.at(edges[k - 1], True)) < (b := self.at(edges[k]))]


def with_holds(
    lines: Sequence[Description],
    speech: Sequence[Interval],
    captions: Sequence[Interval],
    span: Interval,
    seconds: Callable[[str], float],
) -> tuple[Recut, list[Description]]:
    """The film stops for as much of each line as the silence after its start cannot hold, and never in an utterance."""
    spoken, holds = union(speech), []
    breaks = [*_breaks(speech), *_breaks(captions)]
    starts: list[float] = []
    for line in lines:
        is_in_speech = any(start < line.start < end for start, end in spoken)
        nearest = min(breaks, key=lambda time: abs(time - line.start)) if is_in_speech else line.start
        starts.append(max(span[0], *starts[-1:], min(nearest, span[1])))
    for line, start, following in zip(lines, starts, [*starts[1:], span[1]], strict=False):
        free = min([following, *(begins for begins, ends in spoken if ends > start)]) - start
        if (lacking := seconds(line.text) + 2 * CLEAR_SECONDS + BREATH_SECONDS - max(0.0, free)) > BREATH_SECONDS:
            holds.append((start, round(lacking, 3)))
    recut, moved, free_from = Recut(span, holds), [], 0.0
    for line, start in zip(lines, starts, strict=True):
        begins = max(recut.at(start) + CLEAR_SECONDS, free_from)
        moved.append(replace(line, start=begins, end=begins + seconds(line.text), pause=0.0))
        free_from = moved[-1].end + BREATH_SECONDS
    return recut, moved


def _breaks(utterances: Sequence[Interval]) -> list[float]:
    """Where one begins or ends, and no other is under way. Captions often follow each other with no gap."""
    within = union(
        (start + EDGE_SECONDS, end - EDGE_SECONDS) for start, end in utterances if end - start > 2 * EDGE_SECONDS
    )
    return [edge for utterance in utterances for edge in utterance if not touching(within, (edge, edge))]


def write_recut(recut: Recut, video: Path, track: int | None, rate: float, cues: Sequence[Cue], target: Path) -> None:
    """With its one sound track and its subtitles retimed. A `.flac` is the sound alone."""
    with open_container(video) as container:
        index = stream.index if (stream := sound_stream(container, video, track)) else None
    film, length = local_input(video, ss=recut.span[0], to=recut.span[1]), recut.duration

    def later(comparison: str) -> str:
        terms = [f"{comparison}(T,{when - recut.span[0]:.3f})*{seconds}" for when, seconds in recut.holds]
        return f"PTS+{_total(terms)}/TB"

    sound = ffmpeg.input("anullsrc", format="lavfi") if index is None else film[str(index)]
    sound = sound.filter("asetnsamples", 256).filter("asetpts", later("gte"))
    streams = [sound.filter("aresample", RATE, first_pts=0, min_hard_comp=0.01, **{"async": 1}).filter("apad")]
    options: dict[str, object] = {"t": length}
    if target.suffix in FILM_CODECS:
        # The frame at the moment of a hold is the one that is held, and the first is shown from the very start.
        picture = film["V:0"].filter("setpts", later("gt")).filter("fps", rate, start_time=0)
        picture = picture.filter("tpad", stop=-1, stop_mode="clone")
        streams.insert(0, picture.filter("pad", "ceil(iw/2)*2", "ceil(ih/2)*2"))
        options |= picture_encoding(target.suffix) | {"acodec": FILM_CODECS[target.suffix], "b:a": "192k"}
        if retimed := [Cue(*piece, cue.text) for cue in cues for piece in recut.pieces((cue.start, cue.end))]:
            target.with_suffix(".srt").write_text(srt.cues_text(retimed), "utf-8")
            streams.append(ffmpeg.input(f"file:{target.with_suffix('.srt')}", format="srt"))
            options["scodec"] = SUBTITLE_CODECS.get(target.suffix, "mov_text")
    write_media(target, lambda name: ffmpeg.output(*streams, name, **options))


def _total(terms: Sequence[str]) -> str:
    """As a balanced tree, since FFmpeg limits an expression's depth."""
    half = len(terms) // 2
    return f"({_total(terms[:half])}+{_total(terms[half:])})" if half else next(iter(terms), "0")
