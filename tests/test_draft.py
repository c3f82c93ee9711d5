"""From keyframes to lines with blanks."""

import numpy as np
import pytest

from vidid.describe.clauses import clauses
from vidid.describe.judging import Judge
from vidid.describe.plan import plan
from vidid.describe.sentences import Sentence, Word
from vidid.records import Keyframe, Shot


def test_only_shots_in_a_gap_are_planned_unless_extended():
    shots = [Shot(k + 1, 4 * k, 4 * k + 4, [Keyframe(4 * k + 2, "")]) for k in range(3)]
    vectors = np.eye(3, dtype=np.float32)
    assert [m.stretch.shot for m in plan(shots, [], vectors, [(4, 8)], False)] == [2]
    assert [m.stretch.shot for m in plan(shots, [], vectors, [(4, 8)], True)] == [1, 2, 3]


def sentence(verb, rest, complete=True, doubtful=()):
    words = [Word(word, 0.05 if word in doubtful else 0.9) for word in rest.split()]
    return Sentence([Word("the", 1), Word("man", 1)], Word(verb, 0.5), words, complete)


@pytest.mark.parametrize(
    ("rest", "complete", "parts"),
    [
        ("in front of a door with a key", True, ["in front of a door", "with a key"]),
        ("at a table in the", False, ["at a table"]),
        ("on a large old bridge", True, ["on an old bridge"]),
        ("at a desk to write letters", True, ["at a desk"]),
    ],
)
def test_a_sentence_is_cut_only_where_it_is_whole(rest, complete, parts):
    found = clauses(sentence("stands", rest, complete, doubtful={"large"}))
    assert [" ".join(word.text for word in part) for part in found] == parts


def test_the_judge_prefers_what_the_describer_affirms_and_drops_the_rest():
    judge = Judge(lambda text: -2 if "gun" in text or "mirror" in text else 4, lambda text: 0)
    verdict = judge.best([sentence("holds", "a gun"), sentence("holds", "a cup by a mirror")])
    assert verdict.predicates == ["holds a cup"]
    assert judge.best([sentence("holds", "a gun")]) is None


def test_a_second_person_is_a_blank_or_is_left_out():
    judge, looks = Judge(lambda text: 4, lambda text: 0), [sentence("looks", "at the woman")]
    assert judge.best(looks, other="woman").predicates == ["looks at {1}"]
    assert judge.best(looks, other=None) is None
