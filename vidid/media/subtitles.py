"""Subtitle files and embedded text tracks, as cues of plain text."""

import html
import io
import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import pysubs2
import webvtt
from av.stream import Disposition
from ttconv import model
from ttconv.imsc import reader
from ttconv.isd import ISD

from vidid.clock import clock, parse_time
from vidid.errors import InputError
from vidid.media.container import clock_start, open_container
from vidid.media.sidecars import in_language
from vidid.media.text import read_text
from vidid.records import Cue

TIMING_LINE = re.compile(r"(?m)^[ \t]*-?\d+:\d[^\n>]{0,20}->.*")
TYPED_TIME = r"(?:\d{1,2}:)?\d{1,2}:\d{1,2}(?:[.,:]\d+)?"
UNPRINTABLE = re.compile(r"[\x00-\x08\x0e-\x1b\x7f\ud800-\udfff\ufffe\uffff]")
NOT_MARKUP = re.compile(
    r"<(?!/?(?:[bius]|font|br|span|c|v|ruby|rt)\b[^<>\n]*>)|\{(?!\\|[yYcCfFsS]:)|(?<=\d):(?=\d+:\d+[.,]\d)",
    re.IGNORECASE,
)
STAND_INS = str.maketrans("<{:", "\x01\x02\x03")
"""pysubs2 takes any <...> for a tag, any {...} for a note, and any line with two times for the start of a cue."""
DRAWING = re.compile(r"\{[^}]*\\p[1-9][^}]*\}.*?(?=\{[^}]*\\p0|$)")
ROLL_SECONDS = 0.5
ENDLESS_SECONDS = 10
"""The length given to a last TTML cue that has no end."""


def read_subtitles(
    path: Path, encoding: str | None = None, notice: Callable[[str], None] = lambda message: None
) -> list[Cue]:
    if path.suffix.lower() in {".sup", ".idx"} or (path.suffix.lower() == ".sub" and path.with_suffix(".idx").exists()):
        raise InputError(f"{path}: its subtitles are pictures, which vidid cannot read. Convert them to text.")
    return _unrolled(parse_subtitles(read_text(path, encoding, notice, "--subs-encoding"), path))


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
                    cues.append(Cue(start, end, _words(fields[8]), fields[3] or None))
    return _unrolled(_tidy(cues))


def _srt_or_ass(text: str) -> Iterable[Cue]:
    text = UNPRINTABLE.sub("", text)
    if re.search(r"(?mi)^\[(?:Script Info|Events)\]", text):
        events = pysubs2.SSAFile.from_string(text, "ssa" if re.search(r"(?mi)^Format: *Marked", text) else "ass")
    elif "-->" in text:
        lines = (_regular(line, number) for number, line in enumerate(text.split("\n"), 1))
        events = pysubs2.SSAFile.from_string("\n".join(lines), "srt")
    else:
        events = pysubs2.SSAFile.from_string(text)
    restored = {stand_in: own for own, stand_in in STAND_INS.items()}
    for event in (each for each in events if not each.is_comment):
        yield Cue(event.start / 1000, event.end / 1000, _words(event.text).translate(restored), event.name or None)


def _words(ass: str) -> str:
    return pysubs2.SSAEvent(text=DRAWING.sub("", ass)).plaintext


def _regular(line: str, number: int) -> str:
    """pysubs2 would take a line of times that it cannot parse for more words of the cue before."""
    if not TIMING_LINE.match(line):
        return NOT_MARKUP.sub(lambda found: found[0].translate(STAND_INS), line)
    found = re.match(rf"\s*(-?{TYPED_TIME})\s*-+>\s*(-?{TYPED_TIME})(?![\w:])", line)
    times = [0.0 if each[0] == "-" else parse_time(each) for each in found.groups()] if found else [None]
    if None in times:
        raise ValueError(f"line {number} has times that make no sense")
    return " --> ".join(clock(time or 0.0, ",") for time in times)


def _unrolled(cues: list[Cue]) -> list[Cue]:
    """Roll-up captions show each line again above the next. It is said once, when it first appears."""
    kept = cues[:1]
    for before, cue in pairwise(cues):
        old, lines = before.text.split("\n"), cue.text.split("\n")
        shared = max(k for k in range(len(lines) + 1) if k == 0 or old[-k:] == lines[:k])
        if cue.start - before.end > ROLL_SECONDS or (shared == len(lines) == len(old) and cue.end - cue.start > 0.1):
            shared = 0
        if lines[shared:]:
            kept.append(Cue(cue.start, cue.end, "\n".join(lines[shared:]), cue.speaker))
    return kept


def _webvtt(text: str) -> Iterable[Cue]:
    for caption in webvtt.from_string(text).captions:
        start, end = (time.in_milliseconds() / 1000 for time in (caption.start_time, caption.end_time))
        yield Cue(start, end, html.unescape(caption.text), caption.voice)


def _ttml(text: str) -> Iterable[Cue]:
    def words(element: model.ContentElement) -> str:
        if isinstance(element, model.Text):
            return element.get_text()
        return "".join(map(words, element)) + ("\n" if isinstance(element, model.Br | model.P) else "")

    def paragraphs(region: model.ContentElement) -> Iterable[tuple[str, str]]:
        """Each one's words, after the id that tells it from another with the same."""
        found = (each for each in region.dfs_iterator() if isinstance(each, model.P))
        return ((each.get_id() or each.parent().get_id() or "", words(each)) for each in found)

    logging.getLogger("ttconv").setLevel(logging.CRITICAL)  # it reports every style that it does not know
    text = re.sub(
        r"http://www.w3.org/2006/(?:04|10)/ttaf1(#styl)?(?:e\b|ing)?", _today_s_namespace, text
    )  # DFXP's drafts
    # TTML gives what is on screen from each moment at which that changes.
    if (document := reader.to_model(ElementTree.parse(io.StringIO(text)))) is None:
        raise ValueError("it is XML, but not TTML")
    screens = ISD.generate_isd_sequence(document, is_multithreaded=False)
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


def _today_s_namespace(found: re.Match[str]) -> str:
    return "http://www.w3.org/ns/ttml" + "#styling" * bool(found[1])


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
