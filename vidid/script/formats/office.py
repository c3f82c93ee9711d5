"""The cue sheet as XLSX, and as DOCX for the voice artist. Both are read back as the rows that they hold."""

import io
import re
from collections.abc import Sequence
from datetime import time
from pathlib import Path
from typing import Any

import docx
import openpyxl
from docx.shared import Cm, Pt
from openpyxl.styles import Alignment

from vidid.errors import InputError
from vidid.media.files import composed
from vidid.records import Description
from vidid.script.formats import word
from vidid.script.formats.csv import COLUMNS, cells, header, sheet_rows
from vidid.script.formats.rows import Programme, Row

WIDTHS = {"text": 60, "dialogue_before": 40, "in": 14, "out": 14}
SPOKEN = {"cue": 1.2, "in": 2.7, "out": 2.7, "pause": 1.5, "dialogue_before": 6, "text": 9, "as_exported": 2}
"""The columns for the voice artist, in centimetres."""


def write(name: str, script: Sequence[Description], programme: Programme) -> bytes:
    (_workbook if name == "xlsx" else _document)([COLUMNS, *cells(script, programme)], file := io.BytesIO())
    return file.getvalue()


def read(content: bytes, path: Path) -> list[Row]:
    """Every table or sheet that has a header or times. Any other holds a title or notes."""
    is_word = path.suffix.lower() == ".docx"
    try:
        tables = word.tables(content) if is_word else _sheets(content)
    except Exception as error:  # each library lets through the errors of its zip and XML readers
        raise InputError(f"{path}: holds no cue sheet that can be read ({error})") from error
    sheet = []
    for number, table in enumerate(tables, 1):
        if any(header(row) or _has_times(row) for row in table):
            place = f"{path}, {'table' if is_word else 'sheet'} {number}"
            sheet += [(f"{place}, row {k}", list(map(composed, row))) for k, row in enumerate(table, 1)]
    return sheet_rows(sheet, path)


def _has_times(row: Sequence[str]) -> bool:
    return sum(re.fullmatch(r"\d[\d:;.,]*", cell.strip()) is not None for cell in row) >= 2


def _sheets(content: bytes) -> list[list[list[str]]]:
    sheets = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets
    for sheet in sheets:
        sheet.reset_dimensions()  # some programs state too small a size
    return [[list(map(_shown, row)) for row in sheet.rows] for sheet in sheets if sheet.sheet_state == "visible"]


def _shown(cell: Any) -> str:
    """A spreadsheet keeps a typed 1:30 as half past one, and shows it as it was typed."""
    if isinstance(cell.value, time) and "s" not in cell.number_format.lower():
        return cell.value.strftime("%H:%M")
    return "" if cell.value is None else str(cell.value)


def _workbook(rows: Sequence[Sequence[object]], file: io.BytesIO) -> None:
    sheet = (book := openpyxl.Workbook()).worksheets[0]
    for row in rows:
        sheet.append(row)
    for name, column in zip(COLUMNS, sheet.columns, strict=True):
        sheet.column_dimensions[column[0].column_letter].width = WIDTHS.get(name, 10)
        for cell in (each for each in column if isinstance(each.value, str)):
            cell.data_type, cell.number_format = "s", "@"  # never a formula, nor a time of day
            cell.alignment = Alignment(wrap_text=name in WIDTHS)
    sheet.freeze_panes = "A2"
    book.save(file)


def _document(rows: Sequence[Sequence[object]], file: io.BytesIO) -> None:
    page = (document := docx.Document()).sections[0]
    page.page_width, page.page_height, page.left_margin, page.right_margin = Cm(29.7), Cm(21), Cm(2), Cm(2)
    grid = document.add_table(0, len(SPOKEN), "Table Grid")
    for row in rows:
        for cell, (name, width) in zip(grid.add_row().cells, SPOKEN.items(), strict=True):
            cell.width, run = Cm(width), cell.paragraphs[0].add_run(str(row[COLUMNS.index(name)]))
            run.font.size = Pt({"text": 14, "as_exported": 5}.get(name, 10))
    document.save(file)
