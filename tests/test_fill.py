"""Who is in each drafted line."""

from vidid.describe.identify import identify
from vidid.fillin.filling import Answer
from vidid.records import Blank, Draft, Face, Track


def drafted(start, shot, blank):
    return Draft(start + 1, start, start + 2, shot, ["{0} waits."], [blank], 0.9)


def test_a_stranger_is_named_only_if_sure_and_on_screen():
    tracks = [Track(1, 1, "PERSON1", 0, 3, [Face(0, (0, 0, 1, 1), 1)])]
    drafts = [drafted(0, 1, Blank(1, "man")), *(drafted(t, s, Blank(None, "man")) for t, s in [(2, 1), (2, 1), (9, 2)])]
    answers = [[Answer("UNSEEN1", 1)], [Answer("PERSON1", 0.9)], [Answer("PERSON1", 0.6)], [Answer("PERSON1", 0.9)]]
    people = [draft.blanks[0].person for draft in identify(drafts, tracks, lambda lines: answers)]
    assert (people[0], people[1], people[3]) == ("PERSON1", "PERSON1", "UNSEEN1")


def test_strangers_who_look_different_are_never_one():
    drafts = [
        drafted(4 * k, k, Blank(None, seen)) for k, seen in enumerate(["man in red", "man in blue", "man in red"])
    ]
    found = identify(drafts, [], lambda lines: [[Answer("UNSEEN1", 0.9)]] * 3)
    assert [draft.blanks[0].person for draft in found] == ["UNSEEN1", "UNSEEN2", "UNSEEN1"]


def test_a_stranger_stays_one_person_while_what_is_seen_of_them_agrees():
    seen = ["woman in grey", "person", "woman", "woman", "man"]
    drafts = [Draft(k, k, k + 1, 1, ["{0} waits."], [Blank(None, each)], 0.9) for k, each in enumerate(seen)]
    found = identify(drafts, [], lambda lines: [[Answer(f"UNSEEN{k}", 0.5)] for k in range(len(lines))])
    assert [each.blanks[0].person for each in found] == [*["UNSEEN1"] * 4, "UNSEEN2"]
