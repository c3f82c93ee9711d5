"""The formats of the trade: a cue sheet for the recording booth, and W3C DAPT."""

import csv
import io
import re
from bisect import bisect_right
from collections.abc import Sequence
from xml.etree import ElementTree

from vidid.deliver.timecode import Timebase
from vidid.english.grammar import count_words
from vidid.records import Description, Speech

FORMULA = re.compile(r"^(?=['=+\-@\t\r])")
"""A spreadsheet would run a cell that starts so. An apostrophe before it keeps it text."""
COLUMNS = ("cue", "in", "out", "duration", "text", "words", "wpm", "dialogue_before", "start", "end", "pause")
TTML, DAPT = "http://www.w3.org/ns/ttml", "http://www.w3.org/ns/ttml/profile/dapt"


def cue_sheet(script: Sequence[Description], times: Sequence[tuple[str, str]], speech: Sequence[Speech]) -> str:
    """`times` are each line's in and out as they are to be printed."""
    dialogue = sorted((each.end, " ".join(each.text.split())) for each in speech if each.text)
    sheet = csv.writer(text := io.StringIO())
    sheet.writerow(COLUMNS)
    for number, (line, (cue_in, cue_out)) in enumerate(zip(script, times, strict=True), 1):
        words, seconds = count_words(line.text), line.end - line.start + line.pause
        heard = bisect_right(dialogue, line.start, key=lambda each: each[0])
        spoken, before = (FORMULA.sub("'", each) for each in (line.text, dialogue[heard - 1][1] if heard else ""))
        pace = round(60 * words / seconds) if seconds > 0 else ""
        sheet.writerow(
            [number, cue_in, cue_out, f"{seconds:.2f}", spoken, words, pace, before, line.start, line.end, line.pause]
        )
    return text.getvalue()


def dapt(script: Sequence[Description], timebase: Timebase | None) -> str:
    """DAPT's times are media times. It carries the timecode of time zero once, and always with colons."""
    root = ElementTree.Element("tt", {
        "xmlns": TTML, "xmlns:ttp": f"{TTML}#parameter", "xmlns:ttm": f"{TTML}#metadata",
        "xmlns:daptm": f"{DAPT}#metadata", "xml:lang": "en", "ttp:contentProfiles": f"{DAPT}1.0/content",
        "daptm:scriptRepresents": "visual.nonText", "daptm:scriptType": "preRecording",
    })  # fmt: skip
    if timebase:
        root.set("ttp:frameRate", str(timebase.nominal))
        if timebase.is_ntsc:
            root.set("ttp:frameRateMultiplier", "1000 1001")
        metadata = ElementTree.SubElement(ElementTree.SubElement(root, "head"), "metadata")
        ElementTree.SubElement(metadata, "daptm:daptOriginTimecode").text = timebase.start.replace(";", ":")
    body = ElementTree.SubElement(root, "body", {"daptm:represents": "visual.nonText"})
    for number, line in enumerate(script, 1):
        end = max(line.end, line.start + 0.001)  # TTML never shows a line without a length
        times = {"xml:id": f"line{number}", "begin": f"{line.start:.3f}s", "end": f"{end:.3f}s"}
        event = ElementTree.SubElement(body, "div", times)
        if line.pause:
            ElementTree.SubElement(event, "ttm:desc", {"daptm:descType": "x-pause"}).text = f"{line.pause:.1f}"
        ElementTree.SubElement(event, "p").text = line.text
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'
