"""From drafts to a script, without any model."""

import re
from itertools import pairwise

import pysubs2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vidid.intervals import overlap
from vidid.records import Blank, Cue, Draft, Speech
from vidid.script.formats import srt
from vidid.script.gaps import find_gaps
from vidid.script.render import render
from vidid.script.wording import Calling, Wording
from vidid.settings import Settings

LABELS = {"PERSON1": Calling("the old man"), "PERSON2": Calling("the woman in blue")}


def line(start, end, *templates, shot=1):
    people = list(dict.fromkeys(re.findall(r"\[(\w+)\]", templates[0])))
    wordings = [re.sub(r"\[(\w+)\]", lambda found: f"{{{people.index(found[1])}}}", each) for each in templates]
    return Draft((start + end) / 2, start, end, shot, wordings, [Blank(1, "", who) for who in people], 0.9)


def talk(*spans):
    return [Speech(start, end, None, None, "sound") for start, end in spans]


def script(lines, spoken, duration=60.0, **settings):
    rendered = render(lines, LABELS, find_gaps(spoken, duration), duration, Settings(**settings))
    return rendered.lines, rendered.omitted


@pytest.mark.parametrize(
    ("mode", "first", "sixth"),
    [
        ("names", "A woman in blue sees an old man.", "The old man goes."),
        ("film", "PERSON2 sees PERSON1.", "PERSON1 goes."),
        ("local", "PERSON1 sees PERSON2.", "PERSON1 goes."),
        ("none", "SOMEONE sees SOMEONE.", "SOMEONE goes."),
    ],
)
def test_each_mode_words_people_its_own_way(mode, first, sixth):
    wording = Wording(mode, LABELS)
    said = [wording.say(each, 0)[0] for each in ["[PERSON2] sees [PERSON1].", *["Rain falls."] * 4, "[PERSON1] goes."]]
    assert (said[0], said[5]) == (first, sixth)


def test_a_short_gap_gets_the_short_wording_and_none_is_reported():
    lines = [line(2, 4, "Rain falls on the old roof all night.", "Rain falls."), line(6, 9, "Snow falls.")]
    kept, omitted = script(lines, talk((0, 2), (3.8, 60)))
    assert [(each.start, each.text) for each in kept] == [(2.1, "Rain falls.")]
    assert [(each.time, each.text) for each in omitted] == [(7.5, "Snow falls.")]


def test_a_line_of_one_word_finds_its_gap():
    kept, omitted = script([line(2, 6, "Snow.")], talk((0, 2), (6, 60)))
    assert ([each.text for each in kept], omitted) == (["Snow."], [])


def test_an_extended_line_stops_the_film_for_what_the_gap_lacks():
    nine_words = "Rain falls on the old roof all night long."
    (over_speech, in_gap), _ = script(
        [line(1, 5, nine_words), line(10, 14, nine_words, shot=2)], talk((0, 9.9), (12.1, 60)), extended=True
    )
    assert over_speech.pause == pytest.approx(3.0, abs=0.11)
    assert (in_gap.start, in_gap.end, in_gap.pause) == pytest.approx((10, 12, 1.0), abs=0.11)


def test_standing_somewhere_else_is_not_said_again():
    kept, _ = script([line(0, 4, "[PERSON1] stands by a wall."), line(4, 8, "[PERSON1] stands in a room.")], [])
    assert len(kept) == 1


def test_a_pronoun_is_used_only_when_it_can_mean_one_person():
    lines = [
        line(0, 4, "[PERSON1] waves."),
        line(4, 8, "[PERSON1] opens a door."),
        line(8, 12, "[PERSON1] greets [PERSON2]."),
        line(12, 16, "[PERSON2] smiles."),
        line(30, 34, "[PERSON2] drinks.", shot=2),
    ]
    kept, _ = script(lines, [])
    assert [each.text.split()[0] for each in kept] == ["An", "He", "The", "The", "The"]
    assert kept[1].template == "[PERSON1] opens a door."
    assert script(lines, [], ids="film")[0][1].text == "PERSON1 opens a door."


times = st.integers(0, 60_000).map(lambda milliseconds: milliseconds / 1000)
edges = st.lists(times, unique=True, max_size=24).map(sorted)


@given(edges, edges, st.integers(60, 400), st.booleans(), st.randoms(use_true_random=False))
def test_lines_keep_to_the_gaps_the_pace_and_each_other(speech_edges, cuts, wpm, extended, random):
    spoken = talk(*zip(speech_edges[::2], speech_edges[1::2], strict=False))
    lines = [
        line(a, b, f"[PERSON2] does{k}{' it' * random.randint(0, 9)}.", f"[PERSON2] does{k}.", shot=k)
        for k, (a, b) in enumerate(pairwise(cuts))
    ]
    kept, omitted = script(lines, spoken, wpm=wpm, extended=extended)
    assert len(kept) + len(omitted) == len(lines)
    assert not (extended and omitted)
    assert all(a.end <= b.start for a, b in pairwise(kept))
    for each in kept:
        assert 0 <= each.start < each.end <= 60
        needed = len(each.text.split()) * 60 / wpm
        assert needed <= each.end - each.start + each.pause
        heard = (each.start, each.start + needed - each.pause)
        assert all(overlap(heard, (s.start, s.end)) <= 0 for s in spoken)
    other, _ = script(lines, spoken, wpm=wpm, extended=extended, ids="none")
    assert [(x.start, x.end, x.template) for x in other] == [(x.start, x.end, x.template) for x in kept]


def test_markup_in_a_name_stays_text_in_srt():
    (event,) = pysubs2.SSAFile.from_string(srt.cues_text([Cue(3599.9996, 3601, "<b>Al</b> --> Bo")]))
    assert (event.start, event.plaintext.replace("\u2060", "")) == (3_600_000, "<b>Al</b> --> Bo")


def test_a_place_is_established_once_and_an_animal_is_then_known():
    texts = ["A white rabbit sits.", "A rabbit eats.", "A rabbit hops.", "A rabbit eats."]
    lines = [line(4 * k, 4 * k + 4, text, shot=k) for k, text in enumerate(texts)]
    for each, place in zip(lines, ["in a meadow", "in a meadow", None, "by a lake"], strict=True):
        each.place, each.thing = place, each.wordings[0].lower().rpartition(" ")[0]
    assert [each.text for each in script(lines, [])[0]] == [
        "In a meadow, a white rabbit sits.",
        "The rabbit eats.",
        "The rabbit hops.",
        "By a lake, the rabbit eats.",
    ]


def test_a_person_has_the_same_label_in_the_script_as_in_the_list():
    people = {"PERSON3": Calling("the first man"), "PERSON5": Calling("the second man")}
    lines = [line(0, 4, "[PERSON5] waves."), line(4, 8, "[PERSON3] greets [PERSON5].")]
    said = render(lines, people, [(0, 8)], 8, Settings()).lines
    assert [each.text for each in said] == ["A second man waves.", "A man greets the second man."]


def test_a_line_is_shortened_so_that_the_next_is_not_lost():
    lines = [line(0, 3, "Rain falls on the old roof all night.", "Rain falls."), line(2, 3, "A door bangs shut.")]
    assert [each.text for each in script(lines, talk((3.2, 60)))[0]] == ["Rain falls.", "A door bangs shut."]


def test_a_place_whose_line_finds_no_room_is_set_by_the_next():
    lines = [line(0, 4, "Rain falls."), line(10, 14, "A door bangs.")]
    for each in lines:
        each.place = "in a hut"
    assert [each.text for each in script(lines, talk((0, 9)))[0]] == ["In a hut, a door bangs."]


def test_a_thing_in_another_shot_is_not_taken_for_the_same_one():
    lines = [line(0, 4, "A bicycle leans on a wall."), line(4, 8, "A bicycle lies on a road.", shot=2)]
    for each in lines:
        each.thing = "a bicycle"
    assert script(lines, [])[0][1].text == "A bicycle lies on a road."
