"""W3C DAPT. Any TTML is read."""

import re
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from vidid.media.subtitles import parse_subtitles
from vidid.records import Description
from vidid.script.formats.rows import Programme, Row

TTML, DAPT = "http://www.w3.org/ns/ttml", "http://www.w3.org/ns/ttml/profile/dapt"


def write(script: Sequence[Description], programme: Programme) -> str:
    """DAPT's times are media times. It carries the timecode of time zero once, and always with colons."""
    root = ElementTree.Element("tt", {
        "xmlns": TTML, "xmlns:ttp": f"{TTML}#parameter", "xmlns:ttm": f"{TTML}#metadata",
        "xmlns:daptm": f"{DAPT}#metadata", "xml:lang": programme.language, "ttp:contentProfiles": f"{DAPT}1.0/content",
        "daptm:scriptRepresents": "visual.nonText visual.text", "daptm:scriptType": "preRecording",
        "daptm:langSrc": "zxx",
    })  # fmt: skip
    if timebase := programme.timebase:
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
        if line.start in programme.readings:
            event.attrib |= {"daptm:represents": "visual.text", "daptm:langSrc": programme.language}
        if line.pause:
            ElementTree.SubElement(event, "ttm:desc", {"daptm:descType": "x-pause"}).text = f"{line.pause:.1f}"
        ElementTree.SubElement(event, "p").text = line.text
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'


def read(text: str, path: Path) -> list[Row] | None:
    """The TTML reader gives the lines and their times, and drops the notes in which our pauses are."""
    if not text.lstrip().startswith(("<?xml", "<tt")):
        return None
    if re.search(r"<body [^>]*/>\s*</tt>\s*$", text):
        return []
    cues = parse_subtitles(text, path)
    pauses = {
        event.get("begin"): float(note.text or 0)
        for event in ElementTree.fromstring(text.lstrip()).iter(f"{{{TTML}}}div")
        for note in event.findall(f"{{{TTML}#metadata}}desc[@{{{DAPT}#metadata}}descType='x-pause']")
        if re.fullmatch(r"\d+(\.\d+)?", note.text or "")
    }
    return [Row(cue.text, cue.start, cue.end, pauses.get(f"{cue.start:.3f}s", 0.0)) for cue in cues]
