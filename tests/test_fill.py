"""Who is in each drafted line."""

from vidid.describe.identify import identify
from vidid.fillin.filling import Answer
from vidid.records import Blank, Draft, Face, Track

NOUNS = {"PERSON1": "man", "PERSON2": "man", "UNSEEN1": "woman"}


def seen(person, start, end):
    return Track(1, 1, person, start, end, [Face(start, (0, 0, 1, 1), 1)])


def who(tracks, *lines, answer=("UNSEEN1", 0.5)):
    drafts = [Draft(t + 1, t, t + 2, shot, ["{0} waits."], [Blank(None, noun)], 0.9) for t, shot, noun in lines]
    return [each.blanks[0].person for each in identify(drafts, tracks, NOUNS, lambda x: [[Answer(*answer)]] * len(x))]


def test_having_the_scene_to_himself_does_not_make_a_man_the_one_who_is_meant():
    assert who([seen("PERSON1", 0, 20)], (10, 1, "man"), answer=("PERSON1", 0.6)) == ["UNSEEN2"]


def test_the_fill_in_model_cannot_make_a_woman_of_a_man():
    assert who([seen("PERSON1", 0, 20)], (10, 1, "woman"), answer=("PERSON1", 0.9)) == ["UNSEEN2"]


def test_between_two_men_the_fill_in_model_decides_only_if_it_is_sure_and_he_is_on_screen():
    tracks = [seen("PERSON1", 0, 5), seen("PERSON2", 0, 5)]
    assert who(tracks, (2, 1, "man"), (6, 2, "man"), answer=("PERSON2", 0.9)) == ["PERSON2", "UNSEEN2"]
    assert who(tracks, (2, 1, "man"), answer=("PERSON2", 0.6)) == ["UNSEEN2"]


def test_a_stranger_stays_one_person_within_a_shot():
    assert who([], (0, 1, "man"), (3, 1, "man"), (6, 1, "woman"), (9, 2, "man")) == [
        "UNSEEN2",
        "UNSEEN2",
        "UNSEEN3",
        "UNSEEN4",
    ]
