"""An audit as a spreadsheet, and as one page that needs no other file."""

import re
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

import jinja2

from vidid.archive.paths import short_paths
from vidid.auditing import wording
from vidid.auditing.rows import Row
from vidid.clock import short_clock
from vidid.script.formats.csv import spreadsheet

COLUMNS = "video status duration language captions needs moments untold lines approved errors reasons notes".split()


def csv(rows: Sequence[Row]) -> str:
    return spreadsheet([COLUMNS, *map(_cells, rows)])


def _cells(row: Row) -> list[object]:
    counts = (len(row.reasons), row.untold) if row.status == "indexed" else (None, None)
    reasons = "\n".join(wording.moments(row))
    return [
        *(row.video, row.status, row.duration, row.language, row.captions, row.needs),
        *(*counts, row.lines, row.approved, row.errors, reasons, " ".join(row.notes)),
    ]


def page(rows: Sequence[Row]) -> str:
    pages = jinja2.Environment(loader=jinja2.PackageLoader("vidid.auditing", ""), autoescape=True, trim_blocks=True)
    pages.filters |= {"clock": short_clock, "captions": wording.captions, "approval": wording.approval}
    pages.filters |= {"group": wording.group, "moments": wording.moments, "code_parts": re.compile("`([^`]+)`").split}
    named = list(zip(map(Path, short_paths([row.video for row in rows])), rows, strict=True))
    groups = {group: [row for row in rows if wording.group(row) == group] for group in wording.GROUPS}
    to_describe = groups["extended"] + groups["standard"]
    return pages.get_template("page.html").render(
        made=datetime.now().astimezone().strftime("%Y-%m-%d at %H:%M %Z"),
        videos=sorted(named, key=lambda entry: wording.GROUPS.index(wording.group(entry[1]))),
        groups={group: (len(own), sum(row.duration or 0 for row in own)) for group, own in groups.items() if own},
        to_describe=len(to_describe),
        finished=sum(map(_is_finished, to_describe)),
        unknown=sum(row.needs is None for row in rows),
        uncaptioned=sum(row.captions == "none" and bool(row.has_speech) for row in rows),
        transcribed=sum(row.captions == "model" for row in rows),
    )


def _is_finished(row: Row) -> bool:
    return bool(row.lines) and row.approved == row.lines and not (row.errors or row.untold)
