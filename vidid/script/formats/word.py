"""A Word document's tables, as Word shows them with its tracked changes accepted.

python-docx's own `text` passes over whatever was inserted, and whatever lies in a content control.
"""

import io
from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml.ns import qn

MARKS = {qn("w:tab"): " ", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
UNSHOWN = {qn(name) for name in ("w:del", "w:moveFrom", "w:pPr", "w:txbxContent")}
"""Deleted words, words that were moved away, a paragraph's tab stops, and floating boxes."""


def tables(content: bytes) -> list[list[list[str]]]:
    body = docx.Document(io.BytesIO(content)).element.body
    return [
        [list(_cells(row)) for row in _outermost(table, "w:tr") if not _has(row, "w:trPr", "w:del")]
        for table in _outermost(body, "w:tbl")
    ]


def _outermost(parent: Any, name: str) -> Iterator[Any]:
    for child in parent:
        if child.tag == qn(name):
            yield child
        elif child.tag not in UNSHOWN:
            yield from _outermost(child, name)


def _has(element: Any, *path: str) -> bool:
    """Whether the property at this path is there, and not switched off."""
    found = element.find("/".join(map(qn, path)))
    return found is not None and found.get(qn("w:val")) not in ("0", "false", "off")


def _cells(row: Any) -> Iterator[str]:
    """A cell that spans columns is the first of them, and the others are empty."""
    yield from [""] * row.grid_before
    for cell in _outermost(row, "w:tc"):
        if not _has(cell, "w:tcPr", "w:cellDel"):
            yield "".join(map(_paragraph, _outermost(cell, "w:p"))).strip()
            yield from [""] * (cell.grid_span - 1)


def _paragraph(paragraph: Any) -> str:
    runs = (run for run in _outermost(paragraph, "w:r") if not _has(run, "w:rPr", "w:vanish"))
    text = "".join(
        part.text or "" if part.tag == qn("w:t") else MARKS.get(part.tag, "") for run in runs for part in run
    )
    is_joined_to_next = _has(paragraph, "w:pPr", "w:rPr", "w:del")
    return text if is_joined_to_next else f"{text}\n"
