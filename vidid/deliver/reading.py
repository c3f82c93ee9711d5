"""Reading a script in any format that vidid writes, and in LSMDC's."""

import csv
import io
import re
from collections.abc import Callable
from itertools import product, takewhile
from pathlib import Path
from typing import Literal
from xml.etree import ElementTree

import msgspec

from vidid.deliver.booth import COLUMNS, DAPT, TTML
from vidid.deliver.formats import VTT_NOTE, vtt
from vidid.deliver.timecode import TIMECODE, Timebase
from vidid.errors import InputError
from vidid.media.subtitles import parse_subtitles, plain_lines
from vidid.media.text import parse_records, read_text
from vidid.records import Description

CLOCK = r"\d+[:.]\d\d[:.]\d\d[.,]\d+"
TIMED_TEXT = re.compile(rf"({TIMECODE}|{CLOCK})\s[-–—]\s({TIMECODE}|{CLOCK})\s+(.*)")
TIMEBASE = re.compile(rf"# Timecode from ({TIMECODE}) at (\d+(?:\.\d+)?) frames a second")
PAUSE = re.compile(r"\[pause (\d+(?:\.\d+)?) s\] ")
HEADER_LINES = 10
"""A cue sheet may have a title and notes above its header."""
LONGEST_SECONDS = 100 * 3600
"""SRT has two digits for the hours."""


class Row(msgspec.Struct):
    text: str
    start: float | None = None
    end: float | None = None
    pause: float = 0.0
    clip: str | None = None
    template: str | None = None
    people: list[str] = []
    confidence: float = 1.0
    origin: str = "user"


def parse_script(text: str, path: Path) -> tuple[str, list[Row]]:
    """Its format (srt stands for ASS too, and dapt for any TTML) and its lines."""
    lines = [line for line in re.split(r"\r\n?|\n", text) if line.strip()]
    if not lines:
        raise InputError(f"{path}: is empty")
    first = lines[0].lstrip()
    if first.startswith('{"') or path.suffix.lower() == ".jsonl":
        return "jsonl", parse_records(text, path, Row)
    if (sheet := _cue_sheet(text, path)) is not None:
        return "csv", sheet
    if first.count("\t") >= 5:
        return "lsmdc", [_lsmdc(line, path, number) for number, line in enumerate(lines, 1)]
    if first.startswith(("<?xml", "<tt")):
        return "dapt", _dapt(text, path)
    if path.suffix.lower() in {".srt", ".vtt", ".ass", ".ssa"} or re.search(
        r"(?m)^\s*[\d:.,]+\s*-->\s*\d", "\n".join(lines)
    ):
        rows = [_paused(cue.text.replace("\u2060", ""), cue.start, cue.end) for cue in parse_subtitles(text, path)]
        return ("vtt" if first.startswith("WEBVTT") else "srt"), rows
    base = TIMEBASE.fullmatch(first.rstrip())
    timebase = Timebase(float(base[2]), base[1]) if base else None
    return "txt", [_plain(line, timebase, path) for line in lines[bool(base) :]]


def read_descriptions(path: Path, notice: Callable[[str], None]) -> list[Description]:
    return parse_descriptions(read_text(path, notice), path)


def parse_descriptions(text: str, path: Path) -> list[Description]:
    """A script with no lines is what vidid writes for a film with no room for one."""
    script = []
    is_empty = text.strip() in {"", vtt([], VTT_NOTE).strip()} or re.search(r"<body [^>]*/>\s*</tt>\s*$", text)
    for number, row in enumerate([] if is_empty else parse_script(text, path)[1], 1):
        if row.start is None or row.end is None:
            raise InputError(f"{path}: line {number} has no times, and this needs them")
        if not (0 <= row.start <= row.end < LONGEST_SECONDS and 0 <= row.pause < LONGEST_SECONDS):
            raise InputError(f"{path}: line {number} ends before it starts, or has an impossible time")
        if words := plain_lines(row.text):
            origin: Literal["model", "user"] = "model" if row.origin == "model" else "user"
            template = row.template or words
            script.append(
                Description(number, row.start, row.end, words, template, row.people, row.confidence, origin, row.pause)
            )
    return script


def _paused(text: str, start: float, end: float) -> Row:
    pause = PAUSE.match(text)
    return Row(text[pause.end() :], start, end, float(pause[1])) if pause else Row(text, start, end)


def _plain(line: str, timebase: Timebase | None, path: Path) -> Row:
    if not (found := TIMED_TEXT.fullmatch(line)):
        return Row(line.strip())
    if re.fullmatch(CLOCK, found[1]) and re.fullmatch(CLOCK, found[2]):
        return _paused(found[3], _seconds(found[1]), _seconds(found[2]))
    if timebase is None or not all(re.fullmatch(TIMECODE, found[k]) for k in (1, 2)):
        raise InputError(
            f"{path}: has timecode, so its first line must be `# Timecode from ... at ... frames a second`"
        )
    return _paused(found[3], timebase.seconds(found[1]), timebase.seconds(found[2]))


def _seconds(clock: str) -> float:
    hours, minutes, seconds = re.split(r"[:.]", clock, maxsplit=2)
    return round(3600 * int(hours) + 60 * int(minutes) + float(seconds.replace(",", ".")), 3)


def _lsmdc(line: str, path: Path, number: int) -> Row:
    """Clip id, aligned start and end, extracted start and end, sentence."""
    columns = line.split("\t", 5)
    if len(columns) < 6:
        raise InputError(f"{path}, line {number}: LSMDC's format has six columns, and this has {len(columns)}")
    start, end = (_seconds(time) if re.fullmatch(CLOCK, time) else None for time in columns[1:3])
    return Row(columns[5].strip(), start, end, clip=columns[0])


def _cue_sheet(text: str, path: Path) -> list[Row] | None:
    """None if it has no cue sheet's header. `in` and `out` mean nothing without the frame rate, and are not read."""
    lines = io.StringIO(text, newline="").readlines()
    untimed = takewhile(lambda line: not re.match(r"\s*\d+:\d", line), lines[:HEADER_LINES])  # then come the words
    for (above, line), delimiter in product(enumerate(untimed), ",;\t"):
        names = [name.strip().strip('"').lower() for name in line.split(delimiter)]
        if "text" in names and len({*COLUMNS}.intersection(names)) >= 3:
            return _sheet_rows(lines, above + 1, names, delimiter, path)
    return None


def _sheet_rows(lines: list[str], first: int, names: list[str], delimiter: str, path: Path) -> list[Row]:
    rows = []
    sheet = csv.reader(lines[first:], delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in (dict(zip(names, row, strict=False)) for row in sheet if "".join(row).strip()):
            start, end = (float(cells[name].replace(",", ".")) for name in ("start", "end"))
            pause = float(cells.get("pause", "").strip().replace(",", ".") or 0)
            rows.append(Row(cells["text"].removeprefix("'"), start, end, pause))
    except (KeyError, ValueError, csv.Error) as error:
        raise InputError(f"{path}, line {first + sheet.line_num}: needs text, and start and end in seconds") from error
    return rows


def _dapt(text: str, path: Path) -> list[Row]:
    """The TTML reader gives the lines and their times, and drops the notes in which our pauses are."""
    cues = parse_subtitles(text, path)
    pauses = {
        event.get("begin"): float(note.text or 0)
        for event in ElementTree.fromstring(text.lstrip()).iter(f"{{{TTML}}}div")
        for note in event.findall(f"{{{TTML}#metadata}}desc[@{{{DAPT}#metadata}}descType='x-pause']")
        if re.fullmatch(r"\d+(\.\d+)?", note.text or "")
    }
    return [Row(cue.text, cue.start, cue.end, pauses.get(f"{cue.start:.3f}s", 0.0)) for cue in cues]
