"""What the descriptive transcript has, and what it must not have."""

import pytest
from conftest import run, stored_by_release
from test_publish import store

import vidid as api
from vidid.link.name_captions import overruled_captions
from vidid.ocr.readings import readings
from vidid.records import Chapter, Cue, Face, Occasion, Omitted, Person, Replaced, ScreenText, Track, Utterance
from vidid.script import descriptive
from vidid.store import layout

CAPTION = ScreenText(2, 5, "Ana Ruiz\nFlight Director", (0.3, 0.7, 0.6, 0.8), 1.0, "title", "name", said=True)
SIGN = ScreenText(2, 5, "Gate twelve", (0.1, 0.1, 0.5, 0.2), 1.0, "title", "label")


@pytest.fixture
def video(tmp_path):
    return stored_by_release("format-1-0.2", tmp_path)


def test_a_name_caption_is_there_even_if_the_name_is_said(video):
    store(video, layout.TEXT, [CAPTION])
    run("people", "name", video, "PERSON1", "Ana")
    assert "00:00:02  On screen: Ana Ruiz, Flight Director." in run("script", "transcript", video).stdout


def test_lines_without_room_are_there_only_until_the_user_has_taken_the_script_in_hand(video):
    index = api.open_index(video)
    store(video, layout.OMITTED, [Omitted(19, "A horse skis.")])
    assert index.edits.script
    assert "horse" not in index.descriptive_transcript("txt")
    (index.path / "edits.json").unlink()
    assert "horse" in index.descriptive_transcript("txt")
    assert "A horse skis." not in [entry.text for entry in index.transcript_entries(as_draft=False)]


def test_writing_whose_line_the_user_deleted_does_not_come_back(video, tmp_path):
    store(video, layout.TEXT, [ScreenText(13, 16, "Gate twelve", SIGN.box, 1.0, "title", "card")])
    run("people", "name", video, "PERSON1", "Ana")
    assert 'Description: Text reads: "Gate twelve."' in run("script", "transcript", video).stdout
    (tmp_path / "mine.txt").write_text("00:00:02.000 - 00:00:04.000  Rain falls.\n")
    run("script", "import", video, tmp_path / "mine.txt")
    lines = run("script", "transcript", video).stdout.splitlines()
    assert [line for line in lines if "Narrator" not in line] == ["00:00:02  Description: Rain falls."]


@pytest.mark.parametrize(
    ("time", "extended", "gone"),
    [(2.01, False, [SIGN]), (2, True, [CAPTION, SIGN]), (3, False, [CAPTION, SIGN]), (9, False, [])],
)
def test_a_deleted_line_takes_with_it_only_the_writing_that_it_read(time, extended, gone):
    found = descriptive.rejected(
        readings([CAPTION, SIGN], 20), [Replaced(Occasion(time, time + 0.001, "text"), None)], extended
    )
    assert [reading.block for reading in found] == gone


@pytest.mark.parametrize(("name", "overruled"), [("Ana", []), ("Dr. Ana Ruiz", []), ("Ann Rule", [CAPTION])])
def test_a_caption_is_overruled_by_another_name_from_the_user(name, overruled):
    face = Track(1, 1, "PERSON1", 0, 6, [Face(time, (0.35, 0.2, 0.55, 0.55), 1.0) for time in (0, 3, 6)])
    person = Person("PERSON1", name, "user", [], "the woman", 6, "")
    assert overruled_captions([CAPTION, SIGN], [face], [person]) == overruled


def test_a_lecture_is_broken_into_paragraphs_at_sentences_and_chapters():
    said = [Utterance(t, t + 5, "on." if t % 10 else "It goes", "S", None, "model", 1, []) for t in range(0, 80, 5)]
    found = descriptive.in_paragraphs(descriptive.speech(said, [], [], "en"), [Chapter(40, 80, "Two")])
    assert [(entry.time, entry.chapter) for entry in found] == [(0, None), (30, None), (40, "Two"), (70, None)]


def test_writing_that_has_no_line_is_rejected_with_its_chapter_and_comes_back_on_undo(video):
    index = api.open_index(video)
    store(video, layout.TEXT, [ScreenText(12, 15, "Gate twelve", SIGN.box, 1.0, "title", "heading")])
    store(video, layout.CHAPTERS, [Chapter(0, 12, "Launch"), Chapter(12, 24, "Gate twelve")])
    before = index.descriptions
    assert "no writing on screen" in run("script", "reject", video, "twel", status=3).stderr
    assert "Rejected: Gate twelve." in run("script", "reject", video, "gate").stderr
    assert "twelve" not in index.descriptive_transcript("txt")
    assert index.accepted_chapters == [Chapter(0, 24, "Launch")]
    assert [line.text for line in index.descriptions] == [line.text for line in before]
    run("script", "undo", video)
    assert "twelve" in index.descriptive_transcript("txt")


def test_the_captions_sounds_are_entries_and_their_speakers_labels_are_not():
    cues = [Cue(0, 2, "[music]"), Cue(3, 4, "(Ana)\nHello."), Cue(5, 6, "[laughs] No.")]
    assert [(entry.time, entry.text) for entry in descriptive.sounds(cues, [], "en")] == [
        (0, "[music]"),
        (5, "[laughs]"),
    ]
