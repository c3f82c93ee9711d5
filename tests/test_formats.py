"""Every format that is written can be read back."""

import csv
import io
from pathlib import Path

import pytest
import xmlschema
from conftest import shared, vidid
from hypothesis import given, settings
from hypothesis import strategies as st

from vidid.errors import UsageError
from vidid.records import Description, Speech
from vidid.script.formats import FORMATS, parse_descriptions, parse_script, write
from vidid.script.formats.rows import Programme
from vidid.script.timecode import Timebase


def line(start, end, text, pause=0.0):
    return Description(1, start, end, text, text, [], 1.0, "user", pause)


@pytest.mark.parametrize(
    ("rate", "start", "seconds", "timecode"),
    [
        (25, "10:00:00:00", 61.48, "10:01:01:12"),
        (23.976, "01:00:00:00", 3603.6, "02:00:00:00"),
        (29.97, "00:00:00;00", 60.06, "00:01:00;02"),
        (29.97, "10:00:00;00", 599.999, "10:10:00;00"),
        (29.97, "00:00:00:00", 60.06, "00:01:00:00"),
        (59.94, "00:00:00;00", 60.06, "00:01:00;04"),
        (25, "23:59:58:00", 3.04, "00:00:01:01"),
        (29.97, "23:59:59;29", 60.093, "00:01:00;02"),
        (12, "00:00:00:00", 1.5, "00:00:01:06"),
    ],
)
def test_timecode_counts_frames(rate, start, seconds, timecode):
    assert Timebase(rate, start).at(seconds) == timecode
    assert Timebase(rate, start).seconds(timecode) == pytest.approx(seconds, abs=0.002)


@pytest.mark.parametrize("start", ["10:00", "00:00:00:25", "00:61:00:00", "10:00:00;00"])
def test_an_impossible_timecode_is_refused(start):
    with pytest.raises(UsageError):
        Timebase(25, start)


words = st.lists(st.sampled_from(["Zoë", "a&b", '"no",', "=1+1", "'tis", "<b>", "-->", "x;y"]), min_size=1, max_size=5)


@settings(max_examples=25)
@given(st.lists(st.tuples(words, st.sampled_from([0.0, 1.5])), min_size=1, max_size=4), st.booleans())
@pytest.mark.parametrize("name", FORMATS)
def test_a_script_comes_back_as_it_was_written(name, lines, with_timecode):
    script = [line(3 * k + 0.2, 3 * k + 2.04, " ".join(text), pause) for k, (text, pause) in enumerate(lines)]
    text = write(name, script, Programme(Timebase(25, "10:00:00:00") if with_timecode else None))
    found, rows = parse_script(text, Path("script"))
    assert found == name
    assert [(row.text, row.pause) for row in rows] == [(each.text, each.pause) for each in script]
    assert [row.end for row in rows] == pytest.approx([each.end for each in script])


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
@pytest.mark.parametrize("name", FORMATS)
def test_a_pause_is_kept_whatever_the_line_ends(name, newline):
    text = newline.join(write(name, [line(1, 2, "Rain.", 1.5)]).splitlines())
    assert [(row.text, row.pause) for row in parse_script(text, Path("script"))[1]] == [("Rain.", 1.5)]


def test_the_cue_sheet_gives_the_pace_and_the_dialogue_before_and_no_formula():
    speech = [Speech(0, 1, "- Go\nnow!", 0, "subtitles"), Speech(9, 10, "Later.", 1, "subtitles")]
    text = write("csv", [line(2, 4, "=SUM(A1) runs far away")], Programme(Timebase(25, "10:00:00:00"), speech))
    (row,) = csv.reader(io.StringIO(text).readlines()[1:])
    assert row[:8] == ["1", "10:00:02:00", "10:00:04:00", "2.00", "'=SUM(A1) runs far away", "4", "120", "'- Go now!"]


@pytest.mark.parametrize("timebase", [None, Timebase(29.97, "10:00:00;00")])
def test_dapt_passes_the_w3c_schema(timebase):
    schema = xmlschema.XMLSchema(shared("subtitles/dapt/xml-schemas/dapt.xsd"), allow="local")
    assert schema.is_valid(write("dapt", [line(1, 2, "A & B"), line(3, 4, "C", 2.5)], Programme(timebase)))


def test_export_converts_a_script_with_timecode(tmp_path):
    (tmp_path / "a.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nRain\nfalls.\n")
    flags = ("--start-timecode", "10:00:00:00", "-o", "a.txt")
    assert "--frame-rate" in vidid("script", "export", "a.srt", *flags, status=2, cwd=tmp_path).stderr
    vidid("script", "export", "a.srt", *flags, "--frame-rate", "25", cwd=tmp_path)
    assert (tmp_path / "a.txt").read_text().splitlines()[1] == "10:00:01:00 - 10:00:02:00  Rain falls."


@pytest.mark.parametrize("name", ["srt", "vtt", "jsonl", "csv", "txt", "dapt"])
def test_no_lines_an_arrow_in_the_words_and_a_line_without_length_are_read_back(name, tmp_path):
    lines = [Description(1, 1, 1, "Floor 1 --> 2.", "", [], 1, "user", 2)]
    for script in (lines, []):
        read = parse_descriptions(write(name, script), tmp_path / "script")
        assert [(each.start, each.text, each.pause) for each in read] == [(1, "Floor 1 --> 2.", 2)] * len(script)


@pytest.mark.parametrize("name", FORMATS)
def test_lines_that_overlap_or_repeat_are_read_back_whole(name):
    lines = [(1, 4, "Rain falls."), (2, 3, "A door opens."), (3.5, 6, "It shuts."), (6, 7, "It shuts.")]
    read = parse_descriptions(write(name, [line(*each) for each in lines]), Path("script"))
    assert [(each.start, each.end, each.text) for each in read] == lines


@pytest.mark.parametrize(
    "words", ["9:30 -> noon.", "The timer jumps from 0:00:01.5 to 0:00:09.0.", "In, out, text, words"]
)
@pytest.mark.parametrize("name", FORMATS)
def test_words_that_look_like_times_or_a_header_are_read_back(name, words):
    assert [row.text for row in parse_script(write(name, [line(1, 4, words)]), Path("script"))[1]] == [words]


@pytest.mark.parametrize("rate", [0, float("nan"), float("inf")])
def test_an_impossible_frame_rate_is_refused(rate):
    with pytest.raises(UsageError, match="not a frame rate"):
        Timebase(rate)


@pytest.mark.parametrize(
    "text",
    [
        'Text, Start, End\n"Rain, then sun.", 1.5, 3\n',
        "sep=;\r\nend;start;cue;text\r\n3;1,5;1;Rain, then sun.\r\n;;;\r\n",
        'Reel 1,,\n\n"CUE","TEXT","START","END"\n  \n1,"Rain, then sun.",1.5,3\n',
        "00:00:01.500\u00a0–\u00a000:00:03.000 Rain, then sun.\n",
    ],
)
def test_a_script_is_read_as_a_spreadsheet_or_word_processor_left_it(text):
    (read,) = parse_descriptions(text, Path("script"))
    assert (read.start, read.end, read.text) == (1.5, 3, "Rain, then sun.")
