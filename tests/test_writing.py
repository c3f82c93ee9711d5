"""The chat describer's rounds, without a model: what is shown, and what is made of the answers."""

from itertools import pairwise

import numpy as np
import pytest
from conftest import DEMO
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from vidid.chat.sheets import Cell, Mark, sheets
from vidid.describe.briefing import Briefing
from vidid.describe.cast import CastAnswer, Character, chosen_views, recast
from vidid.describe.events import untold
from vidid.describe.observe import Corrected, Noted, Observation, findings
from vidid.describe.storyboard import Motion, Passage, passages
from vidid.describe.tags import tag_fault
from vidid.describe.writer import Writer, Writing, Written
from vidid.english.grammar import count_words
from vidid.media.stills import Stills
from vidid.records import Correction, Event, Face, Shot, Speech, Track
from vidid.script.check import TIMING, Subject, check
from vidid.script.gaps import find_gaps
from vidid.script.render import render
from vidid.script.wording import Calling
from vidid.settings import Settings

CAST = {"PERSON1": Calling("the tall woman"), "PERSON2": Calling("the bald man")}
UNKNOWN = Motion([], [])


def shots(*cuts):
    return [Shot(k, start, end, []) for k, (start, end) in enumerate(pairwise(cuts), 1)]


def track(number, person, seconds=1.0):
    return Track(number, number, person, 10 * number, 10 * number + seconds, [Face(10 * number, (0, 0, 0.2, 0.2), 1)])


@given(st.lists(st.integers(1, 900), min_size=1, max_size=30))
def test_passages_cover_the_film_and_every_shot_has_a_frame(tenths):
    film = shots(0, *(np.cumsum(tenths) / 10).tolist())
    found = passages(film, UNKNOWN, [])
    assert [x.start for x in found] + [film[-1].end] == [0] + [x.end for x in found]
    assert all(x.end - x.start <= 20.001 for x in found)
    frames = [frame for passage in found for frame in passage.frames]
    assert {shot for _, shot in frames} == {shot.id for shot in film}
    assert all(film[shot - 1].start <= time < film[shot - 1].end for time, shot in frames)


def test_quick_action_gets_more_frames_and_a_still_picture_fewer():
    times = np.arange(0, 20, 1.25).tolist()
    motions = Motion([0.0], [0.0]), Motion(times, [5] * 16), Motion(times, [40] * 16)
    still, usual, quick = (len(passages(shots(0, 20), motion, [])[0].frames) for motion in motions)
    assert (still, usual, quick) == (6, 20, 39)  # a still picture: two as it comes, then one in 4 s


def test_a_mark_hides_nothing_of_the_frame():
    cell = Cell("1.0 s", lambda: Image.new("RGB", (320, 180), "red"), [Mark("#1", 0.2, 0.6)])
    (sheet,) = sheets("film", [cell], (320, 180), strip_rows=2)
    drawn = sheet.draw()
    assert drawn.crop((0, 0, 320, 180)).getcolors() == [(320 * 180, (255, 0, 0))]
    assert drawn.getpixel((128, 182)) != drawn.getpixel((300, 182))


def test_a_still_is_the_same_whatever_was_asked_for_before():
    forward, backward = Stills(DEMO), Stills(DEMO)
    assert [forward.at(time) for time in (1, 7)] == [backward.at(time) for time in (7, 1)][::-1]
    assert forward.at(1) != forward.at(7)


def test_the_odd_face_of_a_person_is_among_those_shown():
    tracks = [track(number, "PERSON1") for number in range(1, 101)]
    looks = {each.id: np.array([1.0, 0.0] if each.id != 77 else [0.0, 1.0]) for each in tracks}
    (views,) = chosen_views(tracks, looks, 96)
    assert 77 in [view.id for view in views] and len(views) < 20


def test_the_cast_joins_splits_and_drops_people_and_unshown_tracks_follow():
    owners = ["PERSON1", "PERSON1", "PERSON1", "PERSON2", "PERSON2", "PERSON3", None]
    tracks = [track(number, who, 9 if number == 1 else 1) for number, who in enumerate(owners, 1)]
    people = [Character([3], "the boy", "a boy", None), Character([1, 2, 4, 7], "the girl", "a girl", None)]
    roles, corrections = recast(CastAnswer(people, not_people=[6]), tracks)
    assert [(role.id, role.label) for role in roles] == [("PERSON1", "the girl"), ("PERSON4", "the boy")]
    assert {x.track: x.person for x in corrections} == {3: "PERSON4", 4: "PERSON1", 5: "PERSON1", 6: None, 7: "PERSON1"}


def test_an_event_follows_a_person_who_turns_out_to_be_another():
    noted = Noted(1, 2, "[PERSON2's] hat falls.", "action", 2, False, True)
    answer = Observation([noted], [Corrected(2, "[PERSON1]")])
    (event,), corrections = findings([(Passage(0, 9, []), answer)], [track(1, "PERSON1"), track(2, "PERSON2")])
    assert (event.template, corrections) == ("[PERSON1]'s hat falls.", [Correction(2, "PERSON1")])


@pytest.mark.parametrize("text", ["[PERSON3] waves.", "PERSON1 waves.", "[Person 1] waves.", "[the man] waves.", " "])
def test_what_is_no_tag_of_the_cast_is_a_fault(text):
    assert tag_fault([text], CAST)
    assert not tag_fault(["[PERSON1] takes [PERSON2’s] hat."], CAST)


def written(lines, speech=(), **settings):
    """`lines` are each a start, whether it is written, and the wordings."""
    events = [Event(k, x[0], x[0] + 2, x[2], x[2], [], "action", 3, False, 0.9) for k, x in enumerate(lines, 1)]
    spoken = [Speech(start, end, None, None, "sound") for start, end in speech]
    gaps = find_gaps(spoken, 60)
    answer = Writing([Written([k], x[0], list(x[2:])) for k, x in enumerate(lines, 1) if x[1]])
    drafts = Writer(events, [], gaps, CAST, [], 180, Briefing()).drafts({(0, 60): answer})
    return render(drafts, CAST, gaps, 60, Settings(**settings), spare=untold(events, drafts)), spoken


def test_a_pronoun_is_used_only_after_the_line_that_it_was_written_to_follow():
    lines = [
        (0, True, "[PERSON1|She] runs."),
        (3, True, "[PERSON2] grabs [PERSON1|her]."),
        (9, True, "[PERSON1|She] runs."),
    ]
    assert [x.text for x in written(lines)[0].lines] == ["A tall woman runs.", "A bald man grabs her.", "She runs."]
    assert written(lines, ids="film")[0].lines[1].text == "PERSON2 grabs PERSON1."
    assert [x.text for x in written(lines, [(1.6, 9)])[0].lines] == ["A tall woman runs.", "The tall woman runs."]


@given(
    st.lists(st.tuples(st.integers(0, 570), st.booleans(), st.integers(0, 12)), max_size=20),
    st.lists(st.integers(0, 600), unique=True, max_size=12).map(sorted),
    st.booleans(),
)
def test_whatever_times_the_writer_gives_the_script_has_no_error_and_loses_no_line(plans, edges, extended):
    plans = sorted(plans, key=lambda plan: plan[0])
    lines = [
        (at / 10, is_written, f"[PERSON1] runs{' on' * more}.", "[PERSON1] runs.") for at, is_written, more in plans
    ]
    speech = [(a / 10, b / 10) for a, b in zip(edges[::2], edges[1::2], strict=False)]
    script, spoken = written(lines, speech, extended=extended)
    assert check(Subject(script.lines, spoken, 180), list(TIMING)) == []
    assert len(script.lines) + len(script.omitted) == len(lines)


def test_a_line_without_spaces_takes_its_time():
    assert count_words("红发女子走进山洞。") == 5
