"""From two captions of each moment to lines with blanks."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vidid.describe.arrivals import with_arrivals
from vidid.describe.draft import drafts, labels
from vidid.describe.plan import Moment, moments, plan, second_view
from vidid.metrics.script import Judgement, MainEvent, ScriptScore, score_script
from vidid.picture.keyframes import Stretch
from vidid.records import Blank, Body, Description, Draft, Face, Keyframe, ScreenText, Shot, Sighting, Surveyed, Track

CAST = {"PERSON1": "man", "PERSON2": "man", "PERSON3": "woman"}
BOX = (0.4, 0.4, 0.6, 0.6)
SHOTS = [Shot(k + 1, 4 * k, 4 * k + 4, [Keyframe(4 * k + 2, "")]) for k in range(3)]


def planned(vectors, gaps, extended=False, writing=()):
    every = moments(SHOTS, [], [], [Surveyed(0, {})] * 3, writing)
    return [(x.stretch.shot, x.has_room) for x in plan(every, np.array(vectors, np.float32), gaps, extended, 4)]


def test_only_shots_in_a_gap_are_planned_unless_extended():
    assert planned(np.eye(3), [(4, 8)]) == [(2, True)]
    assert planned(np.eye(3), [(4, 8)], True) == [(1, False), (2, True), (3, False)]


def test_a_camera_set_up_that_returns_is_not_captioned_twice():
    assert planned([[1, 0], [0, 1], [1, 0]], [(0, 12)]) == [(1, True), (2, True)]


def test_a_slide_and_credits_are_not_captioned_and_a_picture_with_a_logo_is():
    writing = [
        ScreenText(0, 4, "Aims", BOX, 1, role="heading"),
        ScreenText(4, 8, "TV", BOX, 1, "logo"),
        ScreenText(8, 12, "Cast", BOX, 1, "credits"),
    ]
    assert planned(np.eye(3), [(0, 12)], True, writing) == [(2, True)]


def test_a_face_and_its_body_are_one_figure():
    face = Track(1, 1, "PERSON1", 0, 4, [Face(2, BOX, 1)])
    bodies = [Body(2, 1, "PERSON1", 0, 4, [Sighting(2, BOX, 1)], 1), Body(3, 1, None, 0, 4, [Sighting(2, BOX, 1)])]
    assert [track.id for track in moments(SHOTS, [face], bodies, [Surveyed(0, {})] * 3, [])[0].figures] == [1, 3]


def moment(start=0, people=(), seen=(), has_room=True):
    figures = [Track(k, 1, who, start, start + 4, []) for k, who in enumerate(people, 1)]
    stretch = Stretch(0, 1, start, start + 4, Keyframe(start + 2, "key"))
    return Moment(stretch, figures, Surveyed(start + 2, dict.fromkeys(seen, 0.9)), has_room)


def test_the_witness_sees_another_frame_of_the_same_stretch_if_there_is_one():
    frames = [Keyframe(1.9, "too near"), Keyframe(3.1, "other"), Keyframe(4.1, "next shot")]
    assert [second_view(moment(), own).thumbnail for own in (frames, frames[2:])] == ["other", "key"]


def said(first, second, **facts):
    found = drafts([(moment(**facts), (first, second))], CAST)
    return next((x.wordings[0].format(*(b.person or f"<{b.seen}>" for b in x.blanks)) for x in found), None)


@pytest.mark.parametrize(
    ("first", "second", "line"),
    [
        ("A brown goat is standing on a rock", "a white goat standing on a rock", "A goat stands on a rock."),
        ("Horses are galloping on a beach", "horses galloping on the beach", "Horses gallop on a beach."),
        ("A cow is sleeping in a barn", "a cow eating in a barn", "A cow is in a barn."),
        ("A cow is walking through a field", "a cow standing in a field", "A cow is in a field."),
        ("A man is holding a gun in a kitchen", "a man holding a pan in a kitchen", "<man> is in a kitchen."),
        ("A dog is looking at a ball on a sofa", "a dog looking at a cake", "A dog appears."),
        ("A pigeon is sitting on a roof", "a bird sitting on a roof", "A bird sits on a roof."),
        ("A pig is lying on a bed", "a cat laying on a bed", "An animal lies on a bed."),
        ("A boy is riding a bicycle", "a woman riding a bike", "<person> rides a bicycle."),
        ("Three sheep are grazing", "two sheep grazing on a hill", "Several sheep graze."),
        ("A horse is standing in the snow", "a horse standing on a snowy hill", "A horse stands in the snow."),
        ("A cat is sitting in a garden", "a statue in a garden", "There is a garden."),
        ("A red bus on a street", "a red bus driving down a street", "There is a red bus on a street."),
        ("A street with a man running", "a street with a man running", "There is a street with <man>."),
        ("A man is sitting next to a man", "a man sitting on a bench", "<man> sits."),
        ("A man with a guitar is sitting", "a man playing a guitar", "<man> has a guitar."),
        ("A horse is galloping", "a horse galloping", "A horse gallops."),
        ("A monkey is holding", "a monkey holding a nut", "A monkey appears."),
        ("A cat is sitting on a car", "a cat sitting in front of a car", "A cat sits near a car."),
        ("A kitchen with a stove", "a man in an office", None),
    ],
)
def test_only_what_both_captions_say_is_told(first, second, line):
    assert said(first, second) == line


@pytest.mark.parametrize(
    ("caption", "line"),
    [
        ("A close-up of a fox's face, looking at the camera", "A fox appears."),
        ("The image shows a cartoon duck swimming in a pond in the background", "A duck swims in a pond."),
        ("A sad dog is lying on a rug, possibly waiting for its owner", "A dog lies on a rug."),
        ("An asian woman is talking in an office", "<woman> is in an office."),
        ("A woman in a red coat is walking on a bridge", "<woman> wears a red coat and walks on a bridge."),
        ('A van with a sign that says "Ice"', "There is a van with a sign."),
        ("A slide with a picture of a penguin", None),
        ("A person is standing", None),
        ("A man is standing in a room", None),
        ("", None),
    ],
)
def test_camera_talk_guesses_writing_and_fillers_are_not_told_though_both_say_them(caption, line):
    assert said(caption, caption) == line


def test_the_survey_says_which_animal_it_is_and_not_what_is_done_to_it():
    llama = ["animal:llama"]
    assert said("A camel is walking on a road", "a dog walking on a road", seen=llama) == "A llama walks on a road."
    assert said("A man is holding a llama", "a man holding a rope", seen=llama) is None


@pytest.mark.parametrize(
    ("first", "second", "seen", "line"),
    [
        ("A parrot is flying", "a parrot flying", "cockatoo", "A cockatoo flies."),
        ("A pigeon is flying", "a pigeon flying", "bird", "A pigeon flies."),
        ("A person is riding a dragon", "a person riding a dragon", "dragon", "<person> rides a dragon."),
        ("A cow is in a field with a cow", "a cow in a field", "cow", "A cow is in a field."),
    ],
)
def test_the_survey_narrows_an_animal_s_name_and_makes_no_animal_of_anything_else(first, second, seen, line):
    assert said(first, second, seen=[f"animal:{seen}"]) == line


@pytest.mark.parametrize(
    ("subject", "people", "line"),
    [
        ("a man", ["PERSON1"], "PERSON1 sits on a bench."),
        ("a man", ["PERSON3", "PERSON1"], "PERSON1 sits on a bench."),
        ("a man", ["PERSON1", "PERSON2"], "<man> sits on a bench."),
        ("a man", ["PERSON1", None], "<man> sits on a bench."),
        ("a man", ["PERSON3"], "<man> sits on a bench."),
        ("a man", ["PERSON9"], "<man> sits on a bench."),
        ("a man and a woman", ["PERSON1", "PERSON3"], "PERSON1 and PERSON3 sit on a bench."),
        ("two people", ["PERSON1"], "Two people sit on a bench."),
    ],
)
def test_a_line_is_about_a_known_person_only_if_nobody_else_could_be_meant(subject, people, line):
    caption = f"{subject} sitting on a bench"
    assert said(caption, caption, people=people) == line


def starts(*told):
    return [draft.start for draft in drafts([(when, (text, text)) for when, text in told], CAST)]


def test_nothing_is_said_again_while_it_stays_in_view():
    cow = "a cow standing in a field"
    assert starts(*((moment(start), cow) for start in (0, 20, 40, 100))) == [0, 100]
    assert starts((moment(0), cow), (moment(4), "a cow running in a field")) == [0, 4]


def test_the_film_is_paused_only_for_what_was_never_seen_before():
    told = [(0, "a cow in a field"), (100, "a cow in a field"), (200, "a cow in a river")]
    assert starts(*((moment(start, has_room=False), text) for start, text in told)) == [0, 200]


def test_someone_who_does_nothing_gets_a_line_only_when_first_seen():
    assert starts(*((moment(start, ["PERSON1"]), "a man standing") for start in (0, 100))) == [0]


def test_a_line_has_shorter_wordings():
    caption = "a cow standing in a field near a barn"
    (draft,) = drafts([(moment(), (caption, caption))], CAST)
    assert draft.wordings == ["A cow stands in a field near a barn.", "A cow stands in a field."]


def test_any_place_or_thing_that_both_captions_name_is_labelled():
    found = labels(moment(), ("A man is holding a trombone in a barbershop", "a man with a trombone in a shop"))
    assert [label.entity for label in found] == ["place:shop", "thing:trombone"]


def test_a_common_name_keeps_its_kind():
    assert [label.entity for label in labels(moment(), ("A mountain", "a mountain"))] == ["thing:mountain"]


WORDS = "a the two man woman people dog dogs is are sitting holding wearing in on with of and , red hat room {0} } 's é"
captions = st.lists(st.sampled_from(WORDS.split()), max_size=14).map(" ".join) | st.text(max_size=20)


@given(captions, captions | st.none(), st.lists(st.sampled_from([*CAST, None]), max_size=2, unique=True))
def test_whatever_the_captioners_say_a_line_is_a_sentence_with_a_blank_for_each_person(first, second, people):
    for draft in drafts([(moment(people=people), (first, first if second is None else second))], CAST):
        assert all(f"{{{k}}}" in draft.wordings[0] for k in range(len(draft.blanks)))
        assert all(text.endswith(".") and "  " not in text and "?" not in text for text in draft.templates)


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
    lines = [Draft(6.5, 4, 8, 1, ["{0} stands."], blanks, 0.8), Draft(10, 7, 12, 1, ["{0} reads."], blanks, 0.8)]
    told = [(x.start, x.wordings[0]) for x in with_arrivals(lines, [body], {"UNSEEN1": "woman"})]
    assert told == [(6, "{0} comes in."), (7.5, "{0} reads."), (18, "{0} leaves.")]
