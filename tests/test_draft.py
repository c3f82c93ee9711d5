"""From keyframes to lines with blanks."""

from itertools import accumulate

import numpy as np
import pytest
from vidid.describe.captioners import Present

from vidid.describe import phrasing
from vidid.describe.arrivals import with_arrivals
from vidid.describe.plan import moments, plan
from vidid.metrics.script import Judgement, MainEvent, ScriptScore, score_script
from vidid.records import Blank, Body, Description, Draft, Keyframe, Shot, Surveyed

MAN, WOMAN = Present("man", "the bald man"), Present("woman", "the woman in blue")


def planned(vectors, gaps, extended=False):
    shots = [Shot(k + 1, 4 * k, 4 * k + 4, [Keyframe(4 * k + 2, "")]) for k in range(3)]
    every = moments(shots, [], [], [Surveyed(0, {}, None)] * 3)
    return [each.stretch.shot for each in plan(every, np.array(vectors, np.float32), gaps, extended)]


def test_only_shots_in_a_gap_are_planned_unless_extended():
    assert (planned(np.eye(3), [(4, 8)]), planned(np.eye(3), [(4, 8)], True)) == ([2], [1, 2, 3])


def test_a_camera_set_up_that_returns_is_not_described_twice():
    assert planned([[1, 0], [0, 1], [1, 0]], [(0, 12)]) == [1, 2]


def lengths(answer, *people):
    parts = accumulate(phrasing.parts(phrasing.words_of(answer)))
    return [phrasing.sentence(phrasing.with_blanks(each, people)[0]) for each in parts][::-1]


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        ("The man is opening a door.", ["{0} opens a door."]),
        ("**The man** opens a door while he whistles.", ["{0} opens a door while he whistles.", "{0} opens a door."]),
        ("He is sitting at a desk in the background.", ["{0} sits at a desk."]),
        ("The video shows horses are galloping on a beach.", ["Horses gallop on a beach.", "Horses gallop."]),
        ("A sad man is standing in front of a door, possibly his own.", ["{0} stands in front of a door."]),
        ("The man is hugging Sarah.", ["{0} hugs."]),
        ("A moon is rising in the sky.", ["The moon rises in the sky."]),
        ("The man is lying on a bed.", ["{0} lies on a bed.", "{0} lies there."]),
        ("Thom opens a door.", []),
        ("The man is holding a", []),
        ("I cannot help with that.", []),
        ("", []),
    ],
)
def test_a_sentence_is_cut_only_where_it_is_whole_and_to_what_a_describer_may_say(answer, said):
    assert lengths(answer, MAN) == said


@pytest.mark.parametrize(
    ("answer", "said", "blanks"),
    [
        ("The woman hands the man a letter and storms out.", "{0} hands {1} a letter and storms out.", [1, 0]),
        ("The bald man holds the hand of the woman.", "{0} holds the hand of {1}.", [0, 1]),
        ("The woman in blue pats the man's back.", "{0} pats {1}'s back.", [1, 0]),
        ("Two people are dancing.", "{0} and {1} dance.", [0, 1]),
        ("A young woman with red hair waves to another woman.", "{0} waves to {1}.", [1, "woman"]),
    ],
)
def test_a_good_sentence_survives_whole_with_its_people_linked(answer, said, blanks):
    whole = [word for part in phrasing.parts(phrasing.words_of(answer)) for word in part]
    words, found = phrasing.with_blanks(whole, [MAN, WOMAN])
    assert (phrasing.sentence(words), found) == (said, blanks)


def test_of_two_men_the_one_who_acts_is_not_guessed():
    assert phrasing.with_blanks(["a", "man", "waves"], [MAN, Present("man", "the old man")])[1] == ["man"]


def test_a_script_is_scored_by_events_in_gaps_true_lines_and_fillers():
    events = [MainEvent(0, 4, "A man opens a door."), MainEvent(5, 9, "He runs away."), MainEvent(30, 34, "He sits.")]
    texts = {1: "The man opens a door.", 3: "He holds a gun.", 6: "He flees.", 8: "He looks ahead."}
    lines = [Description(t, t, t + 1, text, text, [], 1 / t, "model", 0) for t, text in texts.items()]
    verdicts = [
        Judgement(3, "He holds a gun.", False, tells=[0], wrong_person=True),
        Judgement(6, "He flees.", True, tells=[5]),
        Judgement(8, "He looks ahead.", True, filler=True),
    ]
    score = score_script(events, lines, verdicts, [(0, 10)])
    assert score == ScriptScore(events=2, told=50, lines=4, true=66.7, wrong_person=33.3, fillers=33.3, judged=3, auc=0)


def test_nobody_does_anything_before_they_come_in():
    body = Body(1, 1, "UNSEEN1", 6, 19, [], enters=True, leaves=True)
    blanks = [Blank(1, "woman", "UNSEEN1")]
    drafts = [Draft(6.5, 4, 8, 1, ["{0} stands."], blanks, 0.8), Draft(10, 7, 12, 1, ["{0} reads."], blanks, 0.8)]
    told = [(x.start, x.wordings[0]) for x in with_arrivals(drafts, [body], {"UNSEEN1": "the woman"})]
    assert told == [(6, "{0} comes in."), (7.5, "{0} reads."), (18, "{0} leaves.")]


def test_only_what_is_small_can_be_held():
    nouns = ["spear", "bowl", "gun", "dragon", "rocket", "robot", "tower", "sofa"]
    assert [each for each in nouns if phrasing.can_be_held(each)] == nouns[:4]
