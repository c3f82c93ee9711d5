"""Subtitle files, as cues of plain text."""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path

import pysubs2
import webvtt

from vidid.clock import clock, parse_time
from vidid.errors import InputError
from vidid.media.files import read_bytes
from vidid.media.sami import read_sami
from vidid.media.telemetry import is_telemetry
from vidid.media.text import decoded
from vidid.media.timed_text import is_stl, read_scc, read_stl, read_ttml
from vidid.records import Cue

ADVICE = "Subtitles must be SRT, WebVTT, ASS, TTML, SBV, SAMI, SCC or EBU STL."
TIMING_LINE = re.compile(r"(?m)^[ \t]*-?\d+:\d[^\n>]{0,20}->.*")
TYPED_TIME = r"(?:\d+:)?\d{1,2}:\d{1,2}(?:[.,:]\d+)?"
SBV_TIMES = re.compile(r"(?m)^[ \t]*(\d+:\d+:\d+\.\d+), ?(\d+:\d+:\d+\.\d+)[ \t]*$")
UNPRINTABLE = re.compile(r"[\x00-\x08\x0e-\x1b\x7f\ud800-\udfff\ufffe\uffff]")
NOT_MARKUP = re.compile(
    r"<(?!/?(?:[bius]|font|br|span|c|v|ruby|rt)\b[^<>\n]*>)|\{(?!\\|[yYcCfFsS]:)|(?<=\d):(?=\d+:\d+[.,]\d)",
    re.IGNORECASE,
)
STAND_INS = str.maketrans("<{:", "\x01\x02\x03")
"""pysubs2 takes any <...> for a tag, any {...} for a note, and any line with two times for the start of a cue."""
DRAWING = re.compile(r"\{[^}]*\\p[1-9][^}]*\}.*?(?=\{[^}]*\\p0|$)")
VOICE = re.compile(r"<v(?:\.[^\s>]*)?\s+([^>]+)>")
ROLL_SECONDS = 0.5


def read_subtitles(
    path: Path,
    encoding: str | None = None,
    notice: Callable[[str], None] = lambda message: None,
    language: str = "en",
    start_timecode: str | None = None,
) -> list[Cue]:
    """`language` chooses among a SAMI file's. `start_timecode` is the video's, from which SCC and STL count."""
    if path.suffix.lower() in {".sup", ".idx"} or (path.suffix.lower() == ".sub" and path.with_suffix(".idx").exists()):
        raise InputError(f"{path}: its subtitles are pictures, which vidid cannot read. Convert them to text.")
    content = read_bytes(path)
    if is_stl(content):
        cues = _checked(partial(read_stl, content, start_timecode), path)
    else:
        text = decoded(content, path, encoding, notice, "--subs-encoding")
        cues = parse_subtitles(text, path, language, start_timecode)
    if is_telemetry(cues):
        raise InputError(f"{path}: holds a camera's readings, and not speech.")
    return unrolled(cues)


def parse_subtitles(text: str, path: Path, language: str = "en", start_timecode: str | None = None) -> list[Cue]:
    """Cues come back in order of time."""
    return _checked(partial(_by_content, re.sub(r"\r\n?", "\n", text).lstrip(), language, start_timecode), path)


def _checked(parse: Callable[[], Iterable[Cue]], path: Path) -> list[Cue]:
    try:
        cues = tidied(parse())
    except Exception as error:  # each library lets errors of many kinds through
        raise InputError(f"{path}: cannot be read as subtitles ({error}). {ADVICE}") from error
    if not cues:
        raise InputError(f"{path}: no cue can be read. {ADVICE}")
    return cues


def _by_content(text: str, language: str, start_timecode: str | None) -> Iterable[Cue]:
    """A format is known by a mark that no other has. Left to guess, pysubs2 takes any timed line for a cue."""
    if text.startswith("WEBVTT"):
        return _webvtt(text)
    if text.startswith("Scenarist_SCC"):
        return read_scc(text, start_timecode)
    if text.startswith("<"):
        return read_sami(text, language) if re.search(r"(?i)<sami\b", text) else read_ttml(text)
    text = UNPRINTABLE.sub("", text)
    if re.search(r"(?mi)^\[(?:Script Info|Events)\]", text):
        return _by_pysubs2(text, "ssa" if re.search(r"(?mi)^Format: *Marked", text) else "ass")
    if TIMING_LINE.search(text):
        return _srt(text)
    if SBV_TIMES.search(text):
        return _srt(SBV_TIMES.sub(r"\1 --> \2", text).replace("[br]", "\n"))
    raise ValueError("its format is not known")


def _srt(text: str) -> Iterator[Cue]:
    lines = _with_regular_times(text).split("\n")
    shielded = (line if TIMING_LINE.match(line) else NOT_MARKUP.sub(_stand_in, line) for line in lines)
    return _by_pysubs2("\n".join(shielded), "srt")


def _stand_in(found: re.Match[str]) -> str:
    return found[0].translate(STAND_INS)


def _by_pysubs2(text: str, name: str) -> Iterator[Cue]:
    restored = {stand_in: own for own, stand_in in STAND_INS.items()}
    for event in pysubs2.SSAFile.from_string(text, name):
        if not event.is_comment:
            words = ass_words(event.text).translate(restored)
            yield Cue(event.start / 1000, event.end / 1000, words, event.name or None)


def ass_words(ass: str) -> str:
    return pysubs2.SSAEvent(text=DRAWING.sub("", ass)).plaintext


def _with_regular_times(text: str) -> str:
    """Where they cannot parse a line of times, pysubs2 takes it for words and webvtt-py drops the cue."""
    is_unpadded = _leaves_out_zeros("\n".join(TIMING_LINE.findall(text)))

    def regular(line: re.Match[str]) -> str:
        if text.startswith("WEBVTT") and not re.search(r"-->|\d[.,]\d", line[0]):
            return line[0]  # words, such as "10:00 -> 11:00"
        found = re.match(rf"\s*(-?{TYPED_TIME})\s*-+>\s*(-?{TYPED_TIME})(?![\w:])", line[0])
        times = [_seconds(typed, is_unpadded) for typed in found.groups()] if found else [None]
        if None in times:
            number = text.count("\n", 0, line.start()) + 1
            raise ValueError(f"line {number} has times that make no sense")
        return " --> ".join(clock(time or 0.0) for time in times)

    return TIMING_LINE.sub(regular, text)


def _leaves_out_zeros(timings: str) -> bool:
    """Teams writes every field as a whole number, the milliseconds too: 0:0:5.90 is 5.090 s."""
    has_short_field = re.search(r":\d[:.,]", timings)
    has_milliseconds = re.search(r"[.,]\d{3}", timings)
    return bool(has_short_field and has_milliseconds and not re.search(r"[:.,]0\d", timings))


def _seconds(typed: str, is_unpadded: bool) -> float | None:
    if typed.startswith("-"):
        return 0.0
    if is_unpadded:
        typed = re.sub(r"(?<=[.,])\d+", lambda milliseconds: milliseconds[0].zfill(3), typed)
    return parse_time(typed)


def _webvtt(text: str) -> Iterator[Cue]:
    for caption in webvtt.from_string(_with_regular_times(text)).captions:
        start, end = (time.in_milliseconds() / 1000 for time in (caption.start_time, caption.end_time))
        if len(set(VOICE.findall(caption.raw_text))) > 1:
            yield from _by_voice(caption.raw_text, start, end)
        else:
            voice = VOICE.search(caption.raw_text)
            yield Cue(start, end, html.unescape(caption.text), html.unescape(voice[1]).strip() if voice else None)


def _by_voice(marked: str, start: float, end: float) -> Iterator[Cue]:
    """A cue with several voices is a cue for each, and they share its time by their lengths."""
    pieces = VOICE.split(marked)
    names = [None, *(html.unescape(name).strip() for name in pieces[1::2])]
    texts = [html.unescape(re.sub(r"<[^>]*>", "", piece)).strip().removesuffix(" -") for piece in pieces[::2]]
    letter_seconds = (end - start) / max(1, sum(map(len, texts)))
    for name, text in zip(names, texts, strict=True):
        yield Cue(start, start + len(text) * letter_seconds, text, name)
        start += len(text) * letter_seconds


def unrolled(cues: list[Cue]) -> list[Cue]:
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


def plain_lines(text: str) -> str:
    """Without control characters, runs of spaces or empty lines."""
    return "\n".join(filter(None, (" ".join(line.split()) for line in UNPRINTABLE.sub("", text).splitlines())))


def tidied(cues: Iterable[Cue]) -> list[Cue]:
    """Those that have words, in order."""
    kept = []
    for cue in cues:
        if text := plain_lines(cue.text):
            start = max(0.0, round(cue.start, 3))
            kept.append(Cue(start, max(start, round(cue.end, 3)), text, cue.speaker))
    return sorted(kept, key=lambda cue: (cue.start, cue.end))
