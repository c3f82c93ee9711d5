"""Cue sheets as people make and change them in Word and in spreadsheets."""

from datetime import time
from pathlib import Path

import docx
import openpyxl
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from vidid.errors import InputError
from vidid.script.formats import parse_descriptions, read_descriptions

HEADER, OPENS, SITS = ["Start", "End", "Text"], ["0:01", "0:03.5", "A man opens the door."], ["1:04", "66", "He sits."]
BOTH = [(1, 3.5, "A man opens the door."), (64, 66, "He sits.")]


def document(*tables):
    made = docx.Document()
    for rows in tables:
        made.add_paragraph("Notes")
        for row, texts in zip(made.add_table(len(rows), len(rows[0])).rows, rows, strict=True):
            for cell, text in zip(row.cells, texts, strict=True):
                cell.text = text
    return made


def read_back(made, path):
    made.save(path)
    return [(each.start, each.end, each.text) for each in read_descriptions(path)]


def word_xml(inner):
    return parse_xml(f"<w:p {nsdecls('w')}>{inner}</w:p>")


def word_run(text, tag="t"):
    return f'<w:r><w:{tag} xml:space="preserve">{text}</w:{tag}></w:r>'


@pytest.mark.parametrize(
    "changed",
    [
        f"{word_run('A man ')}<w:del>{word_run('opens', 'delText')}</w:del>"
        f"<w:ins>{word_run('slams')}</w:ins>{word_run(' it.')}",
        f"<w:del>{word_run('A door.', 'delText')}</w:del><w:ins>{word_run('A man slams it.')}</w:ins>",
        f"<w:moveFrom>{word_run(' it.')}</w:moveFrom>{word_run('A man slams')}<w:moveTo>{word_run(' it.')}</w:moveTo>",
        f"{word_run('A man slams it.')}<w:ins><w:del>{word_run(' Hard.', 'delText')}<w:r><w:br/></w:r></w:del></w:ins>",
        f"<w:sdt><w:sdtContent>{word_run('A man slams it.')}</w:sdtContent></w:sdt>",
        f"{word_run('A man slams it.')}<w:r><w:rPr><w:vanish/></w:rPr><w:t>Check this</w:t></w:r>",
    ],
    ids=["a word", "rewritten", "moved", "added and taken back", "a content control", "hidden"],
)
def test_a_document_is_read_with_its_tracked_changes_accepted(changed, tmp_path):
    made = document([HEADER, OPENS, SITS])
    _, edited, deleted = made.tables[0].rows
    paragraph = edited.cells[2].paragraphs[0]._p
    paragraph.getparent().replace(paragraph, word_xml(changed))
    deleted._tr.get_or_add_trPr().append(word_xml("<w:del/>")[0])
    assert read_back(made, tmp_path / "a.docx") == [(1, 3.5, "A man slams it.")]


@pytest.mark.parametrize(
    "tables",
    [
        [[HEADER, OPENS], [SITS]],
        [[HEADER, OPENS], [HEADER[::-1], SITS[::-1]]],
        [[["Title", "Rain"], ["Start", "10:00"]], [HEADER, OPENS, SITS], [["Checked by", "Ann", "on Monday"]]],
        [[*[["A note", "", ""]] * 12, ["10:30 in booth 2", "", ""], HEADER, OPENS, ["Reel 2", "", ""], SITS]],
        [[["Time In", "Time Out", "Description"], OPENS, SITS]],
    ],
    ids=["split", "split with another header", "title and sign-off", "notes and a heading", "other headings"],
)
def test_every_table_and_sheet_of_cues_is_read_and_nothing_else(tables, tmp_path):
    book = openpyxl.Workbook()
    for rows in tables:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    assert read_back(document(*tables), tmp_path / "a.docx") == read_back(book, tmp_path / "a.xlsx") == BOTH


def test_a_spreadsheet_s_times_are_read_as_it_shows_them(tmp_path):
    book = openpyxl.Workbook()
    for row in (HEADER, [time(1, 4), time(0, 1, 6), "He sits."]):
        book.active.append(row)
    book.active["A2"].number_format = "h:mm"
    assert read_back(book, tmp_path / "a.xlsx") == BOTH[1:]


def test_a_document_s_accents_are_one_character_as_a_text_file_s_are(tmp_path):
    assert read_back(document([HEADER, ["1", "2", "Zoe\u0308 waves."]]), tmp_path / "a.docx") == [
        (1, 2, "Zo\xeb waves.")
    ]


def test_a_csv_may_have_many_notes_and_clock_times():
    sheet = "10:30 in booth 2\n" + "A note\n" * 12 + "Start,End,Text\n00:00:01.000,0:03.5,A man opens the door.\n"
    assert [(x.start, x.end, x.text) for x in parse_descriptions(sheet, Path("a.csv"))] == BOTH[:1]


def test_a_missing_column_and_a_bad_time_are_named(tmp_path):
    with pytest.raises(InputError, match="no column headed text"):
        parse_descriptions("Start,End,Remarks\n1,2,Rain.\n", Path("a.csv"))
    with pytest.raises(InputError, match="no column headed text"):
        read_back(document([["Start", "End", "Remarks"], OPENS]), tmp_path / "a.docx")
    with pytest.raises(InputError, match="text column is empty"):
        parse_descriptions("Start,End,Text,Remarks\n1,2,,Rain.\n", Path("a.csv"))
    with pytest.raises(InputError, match="table 2, row 2: soon is not a time"):
        read_back(document([HEADER, OPENS], [SITS, ["soon", "later", "He leaves."]]), tmp_path / "a.docx")
