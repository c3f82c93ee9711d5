"""A cue sheet that has been to a spreadsheet or a word processor, and a line that was reworded."""

from pathlib import Path

import openpyxl
import pytest

from vidid.editing.lines import grown
from vidid.errors import InputError
from vidid.records import Description, Speech
from vidid.script.formats import OFFICE, exported, parse_descriptions, read_descriptions, write
from vidid.script.formats.rows import Programme
from vidid.script.timecode import Timebase

PROGRAMME = Programme(Timebase(25, "10:00:00:00"), [Speech(6.1, 8, "Hi.", 0, "subtitles")], duration=20)


def line(start, end, text):
    return Description(1, start, end, text, text, [], 1, "user", 0)


def times(old="", new="", more=""):
    sheet = write("csv", [line(1, 2, "Rain.")], PROGRAMME).replace(old, new, 1) + more
    return [(each.start, each.end) for each in parse_descriptions(sheet, Path("a.csv"))]


def test_whichever_time_was_edited_counts_and_a_new_row_needs_only_timecode():
    assert times("10:00:02:00", "10:00:03:05") == [(1, 3.2)]
    assert times(",1,2,0,", ",1,4,0,") == [(1, 4)]
    assert times(more=",10:00:10:00,10:00:12:00,,Snow.\n") == [(1, 2), (10, 12)]
    with pytest.raises(InputError, match="both changed"):
        times("10:00:02:00,1.00,Rain.,1,60,,1,2", "10:00:03:00,1.00,Rain.,1,60,,1,4")


@pytest.mark.parametrize("name", OFFICE)
def test_an_office_sheet_reads_back_and_its_words_are_never_a_formula(name, tmp_path):
    (path := tmp_path / f"a.{name}").write_bytes(exported(name, [line(1.01, 2, "=1+1 'é'")], PROGRAMME))
    assert [(x.start, x.end, x.text) for x in read_descriptions(path, print)] == [(1.01, 2, "=1+1 'é'")]
    if name == "xlsx":
        sheet = openpyxl.load_workbook(path).active
        assert (sheet["E2"].data_type, sheet["L1"].value, sheet["L2"].value) == ("s", "room", 6)


@pytest.mark.parametrize(("gap", "span"), [((0, 9), (2, 5.001)), ((0, 4), (0.999, 4)), ((2, 4), (2, 4))])
def test_a_reworded_line_grows_into_the_free_time_after_it_and_then_before(gap, span):
    found = grown(0, [line(2, 3, "Rain falls on the old roof all night long.")], [gap], 180)
    assert (found.start, found.end) == span
