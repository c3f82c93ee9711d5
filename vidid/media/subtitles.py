"""Subtitle files and embedded text tracks, as cues of plain text."""

import html
import io
import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

import pysubs2
import webvtt

from vidid.clock import clock, parse_time
from vidid.errors import InputError
from vidid.media.sidecars import in_language
from vidid.media.text import read_text
from vidid.records import Cue

TIMING_LINE = re.compile(r"(?m)^[ \t]*\d+:\d[^\n>]{0,20}->.*")
TYPED_TIME = r"(?:\d{1,2}:)?\d{1,2}:\d{1,2}(?:[.,:]\d+)?"
UNPRINTABLE = re.compile(r"[\x00-\x08\x0e-\x1b\x7f\ud800-\udfff\ufffe\uffff]")
ENDLESS_SECONDS = 10
"""The length given to a last TTML cue that has no end."""


def read_subtitles(
    path: Path, notice: Callable[[str], None] = lambda message: None, encoding: str | None = None
) -> list[Cue]:
    if path.suffix.lower() in {".sup", ".idx"} or (path.suffix.lower() == ".sub" and path.with_suffix(".idx").exists()):
        raise InputError(f"{path}: its subtitles are pictures, which vidid cannot read. Convert them to text.")
    return parse_subtitles(read_text(path, notice, encoding), path)


def parse_subtitles(text: str, path: Path) -> list[Cue]:
    """SRT, WebVTT, ASS or TTML, told apart by content. Cues come back in order of time."""
    text = re.sub(r"\r\n?", "\n", text).lstrip()
    parse = _webvtt if text.startswith("WEBVTT") else _ttml if text.startswith("<") else _srt_or_ass
    advice = "Subtitles must be SRT, WebVTT, ASS or TTML."
    try:
        cues = _tidy(parse(text))
    except Exception as error:  # three parsers, and each lets errors of many kinds through
        raise InputError(f"{path}: cannot be read as subtitles ({error}). {advice}") from error
    if not cues:
        raise InputError(f"{path}: no cue can be read. {advice}")
    return cues


def read_embedded(
    video: Path, language: str, warn: Callable[[str], None], number: int | None = None
) -> list[Cue] | None:
    """The track of this number, from 1. Else an unforced text track in this language, or with no language given."""
    from av.stream import Disposition

    from vidid.media.container import clock_start, open_container

    with open_container(video) as container:
        unwanted = Disposition.forced | Disposition.descriptions | Disposition.comment
        tracks = [
            stream
            for stream in container.streams.subtitles
            if not stream.disposition & unwanted and "forced" not in stream.metadata.get("title", "").lower()
        ]
        tracks = [s for s in tracks if in_language(s.language or "und", language)] or [
            s for s in tracks if s.language in (None, "und")
        ]
        if number and not (tracks := list(container.streams.subtitles[number - 1 : number])):
            count = len(container.streams.subtitles)
            raise InputError(f"{video}: has no subtitle track {number}, only {count}. Give another --subs-track.")
        track = next((s for s in tracks if s.codec_context and s.codec_context.codec.text_sub), None)
        if track is None:
            if tracks:
                warn(f"{video}: its subtitles are pictures, which vidid cannot read. Give a text file with --subs.")
            return None
        cues = []
        for packet in container.demux(track):
            if packet.pts is None:
                continue
            start = float(packet.pts * packet.time_base) - clock_start(container)
            end = start + float((packet.duration or 0) * packet.time_base)
            for line in packet.decode():
                # FFmpeg hands every text format over as ASS: order, layer, style, name, margins, effect, text.
                fields = getattr(line, "ass", b"").decode(errors="replace").split(",", 8)
                if len(fields) == 9:
                    cues.append(Cue(start, end, pysubs2.SSAEvent(text=fields[8]).plaintext, fields[3] or None))
    return _tidy(cues)


def _srt_or_ass(text: str) -> Iterable[Cue]:
    is_srt = "-->" in text and not re.search(r"(?mi)^\[(?:Script Info|Events)\]", text)
    for event in (
        pysubs2.SSAFile.from_string(TIMING_LINE.sub(_regular, text), "srt")
        if is_srt
        else pysubs2.SSAFile.from_string(text)
    ):
        if not event.is_comment and not event.is_drawing:
            yield Cue(event.start / 1000, event.end / 1000, event.plaintext, event.name or None)


def _regular(line: re.Match[str]) -> str:
    """pysubs2 would take a line of times that it cannot parse for more words of the cue before."""
    found = re.match(rf"\s*({TYPED_TIME})\s*-+>\s*({TYPED_TIME})(?![\w:])", line[0])
    times = [time for each in found.groups() if (time := parse_time(each)) is not None] if found else []
    if len(times) != 2:
        raise ValueError(f"line {line.string.count(chr(10), 0, line.start()) + 1} has times that make no sense")
    return " --> ".join(clock(time, ",") for time in times)


def _webvtt(text: str) -> Iterable[Cue]:
    for caption in webvtt.from_string(text).captions:
        start, end = (time.in_milliseconds() / 1000 for time in (caption.start_time, caption.end_time))
        yield Cue(start, end, html.unescape(caption.text), caption.voice)


def _ttml(text: str) -> Iterable[Cue]:
    from xml.etree import ElementTree

    from ttconv import model
    from ttconv.imsc import reader
    from ttconv.isd import ISD

    def words(element: model.ContentElement) -> str:
        if isinstance(element, model.Text):
            return element.get_text()
        return "".join(map(words, element)) + ("\n" if isinstance(element, model.Br | model.P) else "")

    def paragraphs(region: model.ContentElement) -> Iterable[tuple[str, str]]:
        """Each one's words, after the id that tells it from another with the same."""
        found = (each for each in region.dfs_iterator() if isinstance(each, model.P))
        return ((each.get_id() or each.parent().get_id() or "", words(each)) for each in found)

    logging.getLogger("ttconv").setLevel(logging.CRITICAL)  # it reports every style that it does not know
    # TTML gives what is on screen from each moment at which that changes.
    screens = ISD.generate_isd_sequence(reader.to_model(ElementTree.parse(io.StringIO(text))), is_multithreaded=False)
    times = [float(begin) for begin, _ in screens]
    shown: dict[tuple[str, str], float] = {}
    cues: dict[tuple[float, float], str] = defaultdict(str)
    on_screen = ([each for region in screen.iter_regions() for each in paragraphs(region)] for _, screen in screens)
    for time, now in zip([*times, max(times, default=0) + ENDLESS_SECONDS], [*on_screen, []], strict=True):
        # A paragraph that stays while another comes or goes is one cue. The same words said twice are two.
        staying = {} if now == list(shown) else {each: shown[each] for each in now if each in shown}
        for paragraph in (each for each in shown if each not in staying):
            cues[shown[paragraph], time] += paragraph[1]
        shown = dict.fromkeys(now, time) | staying
    return [Cue(start, end, words) for (start, end), words in cues.items()]


def plain_lines(text: str) -> str:
    """Without control characters, runs of spaces or empty lines."""
    return "\n".join(filter(None, (" ".join(line.split()) for line in UNPRINTABLE.sub("", text).splitlines())))


def _tidy(cues: Iterable[Cue]) -> list[Cue]:
    tidied = []
    for cue in cues:
        if text := plain_lines(cue.text):
            start = max(0.0, round(cue.start, 3))
            tidied.append(Cue(start, max(start, round(cue.end, 3)), text, cue.speaker))
    return sorted(tidied, key=lambda cue: (cue.start, cue.end))
