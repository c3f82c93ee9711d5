"""The cue sheet as XLSX, and as DOCX for the voice artist. Both are read back as the CSV that they hold."""

import io
from collections.abc import Sequence
from pathlib import Path

import docx
import openpyxl
from docx.shared import Cm, Pt
from openpyxl.styles import Alignment

from vidid.errors import InputError
from vidid.records import Description
from vidid.script.formats.csv import COLUMNS, cells, table
from vidid.script.formats.rows import Programme

WIDTHS = {"text": 60, "dialogue_before": 40, "in": 14, "out": 14}
SPOKEN = {"cue": 1.2, "in": 2.7, "out": 2.7, "pause": 1.5, "dialogue_before": 6, "text": 9, "as_exported": 2}
"""The columns for the voice artist, in centimetres."""


def write(name: str, script: Sequence[Description], programme: Programme) -> bytes:
    (_workbook if name == "xlsx" else _document)([COLUMNS, *cells(script, programme)], file := io.BytesIO())
    return file.getvalue()


def as_csv(content: bytes, path: Path) -> str:
    try:
        if path.suffix.lower() == ".docx":
            return table(
                [[cell.text for cell in row.cells] for row in docx.Document(io.BytesIO(content)).tables[0].rows]
            )
        return table(
            list(openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets[0].values)
        )
    except Exception as error:  # each library lets through the errors of its zip and XML readers
        raise InputError(f"{path}: holds no cue sheet that can be read ({error})") from error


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
