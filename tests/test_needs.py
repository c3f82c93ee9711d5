"""What a film needs, and whether a script tells it, on made-up films of a minute."""

from dataclasses import replace

import pytest

from vidid.records import Description, Event, ScreenText, Speech
from vidid.script.check import NEED_PICTURE, Subject, check
from vidid.script.needs import Film
from vidid.script.verdict import advice, judge


def talk(*spans, text="And so we went on with the work."):
    return [Speech(start, end, text, 0, "subtitles") for start, end in spans]


def shown(start, end, text, role, kind="title", said=False):
    return ScreenText(start, end, text, (0.1, 0.7, 0.5, 0.8), 1.0, kind, role, said)


def event(start, end, text):
    return Event(1, start, end, text, text, [], "action", 3, False, 1.0)


def script(*lines):
    return [Description(1, start, start + 3, text, text, [], 1, "user", 0) for start, text in lines]


def found(film, *lines):
    findings = check(Subject(script(*lines), film.speech, 180, film), NEED_PICTURE)
    return [(finding.rule, finding.severity, finding.start) for finding in findings]


INTERVIEW = Film(60, talk((0, 60)), faces=[(0, 60)])
CAPTIONED = replace(
    INTERVIEW,
    writing=[shown(5, 10, "Dr. Ana Ruiz\nChief Medical Officer", "name"), shown(40, 45, "Tom Bell\nNurse", "name")],
)
CHASE = Film(60, changes=list(range(2, 60, 2)))
CHART = replace(
    INTERVIEW,
    writing=[shown(20, 40, "Sales", "heading", said=True), shown(20, 40, "2019 2020 Units", "chart", "incidental")],
)


@pytest.mark.parametrize(
    ("film", "level"),
    [
        (INTERVIEW, "none"),
        (replace(CAPTIONED, writing=[shown(5, 10, "Dr. Ana Ruiz", "name", said=True)]), "none"),
        (replace(INTERVIEW, writing=[shown(50, 60, "Ann Lee", None, "credits")]), "none"),
        (CHASE, "standard"),
        (replace(CHASE, changes=[]), "standard"),
        (replace(CHASE, writing=[shown(5, 9, "Paris", "label")]), "standard"),
        (replace(CAPTIONED, speech=talk((0, 5), (9, 40), (43, 60))), "standard"),
        (replace(CAPTIONED, speech=talk((0, 5), (9, 60))), "extended"),
        (CAPTIONED, "extended"),
        (CHART, "extended"),
        (replace(INTERVIEW, observed=[event(9, 12, "She hides the key.")]), "extended"),
    ],
)
def test_the_level_goes_by_what_is_untold_and_the_room_for_it(film, level):
    assert judge(film, [], 180).needs == level


def test_one_pause_is_not_counted_for_two_things():
    first, second = (
        shown(10, 14, "Wash your hands with warm soapy water.", "body"),
        shown(10, 14, "Dry them on a clean paper towel.", "body"),
    )
    film = replace(INTERVIEW, speech=talk((0, 10), (13, 60)))
    assert [judge(replace(film, writing=own), [], 180).needs for own in ([first], [second], [first, second])] == [
        "standard",
        "standard",
        "extended",
    ]


@pytest.mark.parametrize(
    ("film", "doubt"),
    [
        (replace(INTERVIEW, is_current=False), "--upgrade"),
        (replace(INTERVIEW, speech=talk((0, 60), text=None), is_transcribed=False), "--transcribe"),
        (replace(INTERVIEW, faces=[(0, 20)]), "neither a speaker nor a slide"),
        (replace(INTERVIEW, is_whole=False), "could not be read"),
        (Film(3), "Nothing is said"),
    ],
)
def test_none_is_never_said_of_a_film_that_cannot_be_judged(film, doubt):
    verdict = judge(film, [], 180)
    assert verdict.needs is None
    assert doubt in " ".join(verdict.doubts)


def test_titles_without_a_role_that_are_not_said_count_once():
    titles = [shown(5, 9, "THE WORK", None), shown(20, 24, "Ana Ruiz", None), shown(50, 54, "Ana Ruiz", None)]
    verdict = judge(replace(INTERVIEW, is_current=False, writing=titles), [], 180)
    assert (verdict.needs, [reason.text for reason in verdict.reasons]) == ("extended", ['The writing "Ana Ruiz"'])
    old = replace(INTERVIEW, is_current=False, writing=[*titles, shown(30, 33, "Way out", None)])
    assert found(old) == [("untold", "error", 20), ("untold", "warning", 30)]


def test_an_empty_script_over_two_name_captions_has_two_errors():
    assert found(CAPTIONED) == [("untold", "error", 5), ("untold", "error", 40)]


def test_a_name_is_told_by_any_wording_that_has_it_in_time():
    assert found(CAPTIONED, (6, "ANA RUÍZ, who leads the doctors."), (41, "A nurse, Tom Bell.")) == []
    assert found(CAPTIONED, (1, "Ana Ruiz sits with Tom Bell.")) == []
    assert len(found(CAPTIONED, (6, "The chief medical officer."), (57, "That was Tom Bell."))) == 2


def test_a_key_word_is_told_in_other_forms_and_not_by_a_line_that_only_touches_it():
    film = replace(INTERVIEW, writing=[shown(20, 30, "Washing takes 20 seconds", "body")])
    assert found(film, (21, "Wash for twenty seconds.")) == []
    for line in (21, "She takes a towel."), (50, "Wash for twenty seconds."):
        assert found(film, line) == [("untold", "warning", 20)]


def test_writing_whose_spaces_were_missed_is_told_by_the_right_words():
    film = replace(INTERVIEW, writing=[shown(20, 30, "OPENMOVIE WORKSHOPSERIES", "card")])
    assert found(film, (21, "The Open Movie workshop series.")) == []
    assert found(film, (21, "An open door.")) == [("untold", "error", 20)]


def test_a_sponsor_in_the_closing_credits_need_not_be_told():
    film = replace(INTERVIEW, writing=[shown(45, 60, "Ann Lee", None, "credits"), shown(50, 53, "Acme Films", "card")])
    assert found(film) == []


def test_an_event_is_an_error_with_no_line_and_a_warning_with_a_line_in_other_words():
    film = replace(INTERVIEW, observed=[event(9, 12, "[PERSON1] hides the key.")])
    assert found(film) == [("untold", "error", 9)]
    assert found(film, (9, "She pockets it.")) == [("untold", "warning", 9)]
    assert found(film, (9, "Ann pockets the keys.")) == []


def test_a_chart_needs_more_than_its_heading_read_out():
    assert found(CHART) == found(CHART, (20, 'Text reads: "Sales."')) == [("needs-eyes", "warning", 20)]
    assert found(CHART, (22, "Sales double from 2019 to 2020.")) == []


def test_a_busy_gap_is_listed_until_lines_cover_it():
    assert found(CHASE) == [("busy-gap", "warning", 0)]
    assert found(CHASE, (2, "A van speeds off.")) == [("busy-gap", "warning", 7)]
    assert found(CHASE, *((start, "A van speeds off.") for start in range(2, 60, 10))) == []
    assert found(replace(CHASE, changes=[30])) == []
    assert found(replace(CHASE, writing=[shown(0, 60, "Ann Lee", None, "credits")])) == []


def test_extended_is_advised_only_where_the_pauses_are_too_short():
    def advised(film, *lines, is_extended=False):
        return advice(judge(film, script(*lines), 180), len(lines), is_extended)

    assert "2 moments" in advised(CAPTIONED) and "--extended" in advised(CAPTIONED)
    assert "the sound tells all" in advised(INTERVIEW)
    assert "vidid review" in advised(CHASE)
    assert "--extended" not in advised(INTERVIEW) + advised(CHASE) + advised(CAPTIONED, is_extended=True)
    assert advised(CAPTIONED, (5, "Ana Ruiz."), (40, "Tom Bell.")) is None
