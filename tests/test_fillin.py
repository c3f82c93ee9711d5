"""Reading scripts with blanks, decoding ids, and scoring them. No model is used."""

import json

import numpy as np
import pytest
from conftest import vidid
from hypothesis import given
from hypothesis import strategies as st

from vidid.errors import InputError
from vidid.fillin.blanks import Line
from vidid.fillin.decoding import decide, draw
from vidid.fillin.filling import Answer, numbered
from vidid.fillin.matching import WEIGHED, Evidence, match
from vidid.fillin.onscreen import CLUES, OnScreen
from vidid.fillin.results import Filled, worded
from vidid.fillin.scripts import read_script
from vidid.fillin.text_features import inputs, must_differ
from vidid.metrics.captions import score_captions
from vidid.metrics.fillin import score_fillin
from vidid.records import Face, Person, Track
from vidid.script.wording import Calling

PEOPLE = {"PERSON1": Calling("the tall man", 'Al "<b>" & Co')}


def script(text, tmp_path, name="script.txt", **options):
    (tmp_path / name).write_bytes(text.encode())
    return read_script(tmp_path / name, **options)


def fill(draft, mode="film", wanted=None):
    answers = [[Answer(f"PERSON{k + 1}", 1.0) for k in range(len(line.spans))] for line in draft.lines]
    return Filled(draft, worded(draft.lines, answers, mode, PEOPLE)).written(wanted)


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        (
            "a.srt",
            "7\r\n00:00:01,000 --> 00:00:02,000 X1:4\r\n<i>SOMEONE</i> takes\r\nSomeone's hand.\r\n",
            "7\r\n00:00:01,000 --> 00:00:02,000 X1:4\r\n<i>PERSON1</i> takes\r\nPERSON2's hand.\r\n",
        ),
        (
            "a.vtt",
            "WEBVTT\n\nNOTE ask SOMEONE\n\nSomeone\n00:01.000 --> 00:02.000 line:0\n<v Someone>[...] sees someone.\n",
            "WEBVTT\n\nNOTE ask SOMEONE\n\nSomeone\n00:01.000 --> 00:02.000 line:0\n<v Someone>PERSON1 sees someone.\n",
        ),
        (
            "a.jsonl",
            '{"by": "Someone", "text": "Night.\\nSOMEONE runs."}\n',
            '{"by": "Someone", "text": "Night.\\nPERSON1 runs."}\n',
        ),
        ("a.txt", "SOMEONE’s dog.\n\n  Rain on […].", "PERSON1’s dog.\n\n  Rain on PERSON1."),
        (
            "a.csv",
            "c\t00.00.01.000\t00.00.02.000\t1\t2\t[...] nods.\n",
            "c\t00.00.01.000\t00.00.02.000\t1\t2\tPERSON1 nods.\n",
        ),
    ],
)
def test_only_the_blanks_change(name, before, after, tmp_path):
    assert fill(script(before, tmp_path, name)) == after


def test_a_name_with_markup_stays_text_in_each_format(tmp_path):
    assert json.loads(fill(script('{"text": "SOMEONE."}', tmp_path), "names"))["text"] == 'Al "<b>" & Co.'
    vtt = script("WEBVTT\n\n00:01.000 --> 00:02.000\nSOMEONE.\n", tmp_path)
    assert fill(vtt, "names").endswith('Al "&lt;b&gt;" &amp; Co.\n')


def test_pronouns_are_blanks_only_when_asked(tmp_path):
    text = "She helps him, then he sheds the coat."
    assert script(text, tmp_path).lines[0].spans == ()
    (line,) = script(text, tmp_path, pronouns=True).lines
    assert (line.spans, line.genders) == (((0, 3), (20, 22)), (-1, 1))


def test_jsonl_spans_point_into_the_filled_text(tmp_path):
    line = json.loads(fill(script("Café: [...] and [...].", tmp_path), wanted="jsonl"))
    assert [line["text"][slice(*blank["span"])] for blank in line["blanks"]] == ["PERSON1", "PERSON2"]


def test_lsmdc_films_are_kept_apart_and_written_as_labels(tmp_path):
    clips = ["0001_A_00.00.01.000-00.00.02.000", "0001_A_00.00.03.000-00.00.04.000", "0002_B_00.00.01.000-00.00.02.000"]
    rows = zip(clips, ["[...] hugs [...].", "Night.", "[...] sits."], strict=True)
    draft = script("".join(f"{clip}\t1\t2\t1\t2\t{text}\n" for clip, text in rows), tmp_path)
    assert [len(film) for film in draft.films()] == [2, 1]
    assert fill(draft, wanted="lsmdc") == f"{clips[0]}\t[PERSON1],[PERSON2]\n{clips[1]}\t_\n{clips[2]}\t[PERSON1]\n"


def test_a_bad_jsonl_line_is_named(tmp_path):
    with pytest.raises(InputError, match="line 2"):
        script('{"text": "SOMEONE"}\n{"words": 1}\n', tmp_path)


@pytest.mark.parametrize(
    ("text", "apart"),
    [("SOMEONE follows SOMEONE.", True), ("SOMEONE and SOMEONE go.", True), ("SOMEONE smiles as SOMEONE goes.", False)],
)
def test_subject_and_object_are_two_people(text, apart, tmp_path):
    assert must_differ(script(text, tmp_path).lines)[0, 1] == apart


@pytest.mark.parametrize(
    ("text", "gender"),
    [("hands him a cup", 1), ("follows her.", -1), ("helps her up", -1), ("lifts her cup", 0), ("lifts his cup", 0)],
)
def test_a_pronoun_to_whom_something_is_done_is_told_from_a_possessive(text, gender, tmp_path):
    assert inputs(script(f"SOMEONE {text}", tmp_path).lines, np.zeros(1))["acted_on"] == [gender]


def person(who, label="the person"):
    return Person(who, None, None, [], label, 1.0, "")


def test_clues_are_of_those_seen_during_the_set_by_face_or_body():
    def track(who, start, end, height, kind="face"):
        return Track(1, 1, who, start, end, [Face(start, (0.4, 0, 0.6, height), 1)], kind)

    people = [person("PERSON1", "the bearded man"), person("PERSON2"), person("UNSEEN1", "the woman in red")]
    tracks = [track("PERSON1", 0, 12, 0.2), track("PERSON2", 50, 60, 0.2), track("UNSEEN1", 12, 14, 0.5, "body")]
    line = Line("SOMEONE strokes his beard.", ((0, 7),), (0,), 10, 14)
    (clues,), seen = OnScreen(people, [*tracks, track(None, 10, 14, 0.4)]).clues([line], np.ones(1))
    assert seen == ["PERSON1", "UNSEEN1"]
    assert [clues[0, list(CLUES).index(name)] for name in ("known", "in_view", "size")] == [0, 1, 1]
    by_name = dict(zip(CLUES, clues[1:].T.tolist(), strict=True))
    expected = {"in_view": [1, 1], "face": [1, 0], "moment": [1, 0], "size": [0.5, 0.25], "enters": [0, 1]}
    expected |= {"gender": [1, -1], "faceless": [0, 1]}
    assert {name: by_name[name] for name in expected} == expected


def matched(in_view, same=None, apart=False):
    blanks, people = np.shape(in_view)
    clues = np.zeros((blanks, 1 + people, len(CLUES)))
    clues[:, 1:, list(CLUES).index("in_view")] = in_view
    weights = dict.fromkeys(WEIGHED, 0.0) | {"in_view": 4.0, "linked": 3.0}
    evidence = Evidence(clues, list("ABC")[:people], np.eye(blanks) if same is None else same, np.arange(blanks))
    return match(evidence, weights, ~np.eye(blanks, dtype=bool) & apart)[0]


def test_a_blank_takes_the_person_of_one_that_the_text_links_it_to():
    assert matched([[0, 1], [1, 1]]) == ["B", "A"]
    assert matched([[0, 1], [1, 1]], same=np.ones((2, 2))) == ["B", "B"]


def test_two_blanks_that_must_differ_never_get_one_person():
    assert matched([[1], [0.9]], apart=True) == ["A", None]


def test_nobody_is_named_on_a_toss_between_three():
    assert matched([[1, 1, 1]]) == [None]


def test_a_stranger_never_gets_the_id_of_someone_in_the_index():
    line = Line("a b c", ((0, 1), (2, 3), (4, 5)), (0, 0, 0))
    (answers,) = numbered([line], [7, "UNSEEN3", 7], [1.0] * 3, [person("PERSON9"), person("UNSEEN3")])
    assert [answer.person for answer in answers] == ["UNSEEN4", "UNSEEN3", "UNSEEN4"]


def test_draws_follow_the_exact_distribution_over_partitions():
    random = np.random.default_rng(3)
    links, new = random.normal(size=(3, 3, 3)).astype(np.float32), random.normal(size=3).astype(np.float32)

    def chance(ids):
        total = 1.0
        for b in (1, 2):
            groups = [[j for j in range(b) if ids[j] == k] for k in range(max(ids[:b]) + 1)]
            scores = [links[b, g, 0].mean() + links[b, g, 1].sum() + links[b, g[-1], 2] for g in groups] + [new[b]]
            total *= np.exp(scores[ids[b]]) / np.exp(scores).sum()
        return total

    draws = draw(links, new, np.zeros((3, 3), bool), count=20_000)
    for ids in [(0, 0, 0), (0, 0, 1), (0, 1, 0), (0, 1, 1), (0, 1, 2)]:
        assert (draws == ids).all(axis=1).mean() == pytest.approx(chance(ids), abs=0.012)


@given(st.integers(1, 9), st.integers(0, 10**6))
def test_ids_count_from_zero_and_respect_grammar(blanks, seed):
    random = np.random.default_rng(seed)
    apart = np.diag(random.random(blanks - 1) < 0.5, 1)
    apart |= apart.T
    links, new = random.normal(1, 2, (blanks, blanks, 3)).astype(np.float32), np.zeros(blanks, np.float32)
    linking = decide(draw(links, new, apart, 50), apart, 0.9)
    ids = np.array(linking.ids)
    assert list(dict.fromkeys(linking.ids)) == list(range(ids.max() + 1))
    assert not (apart & (ids[:, None] == ids)).any()
    assert all(0 <= linking.confidence(blank) <= 1 for blank in range(blanks))


def test_scores_are_averaged_as_the_official_scorer_averages_them():
    # Set 1 has one Same pair (right) and two Diff pairs (right). Set 2 has three Same pairs, one right.
    score = score_fillin([("aab", "xxy"), ("aaa", "xxy"), ("a", "x")])
    assert (score.same, score.diff, score.class_, score.inst) == (66.67, 100, 80, 66.67)


@given(st.lists(st.lists(st.integers(0, 3), min_size=2, max_size=6), min_size=1, max_size=4), st.permutations(range(4)))
def test_renaming_ids_changes_no_score(sets, names):
    assert score_fillin((each, [names[k] for k in each]) for each in sets).inst == 100


def test_eval_reads_label_files_with_a_sets_file(tmp_path):
    (tmp_path / "sets").write_text("1\t2\t3\t4\n5\t6\n")
    for name, ids in [("gold", "AABAA"), ("pred", "XXYXY")]:
        rows = [f"[{ids[0]}],[{ids[1]}]", "_", f"[{ids[2]}]", "_", f"[{ids[3]}]", f"[{ids[4]}]"]
        (tmp_path / name).write_text("".join(f"{k}\t{row}\r\n" for k, row in enumerate(rows, 1)))
    result = vidid("eval", "fillin", "gold", "pred", "--sets", "sets", "--json", cwd=tmp_path)
    assert json.loads(result.stdout) == {"same": 50, "diff": 100, "class": 66.67, "inst": 50}


def test_captions_are_scored_under_the_best_permutation_of_ids():
    gold = [["PERSON1 waits.", "PERSON2 opens the red door for PERSON1."], ["PERSON1 feeds a small dog."]]
    swapped = [["PERSON7 opens the red door for PERSON3."], ["PERSON1 feeds a small dog."]]
    # With the ids exchanged every n-gram matches, and only the brevity penalty (14 words for 12) is left.
    assert score_captions(gold, swapped).bleu4 == pytest.approx(100 * np.exp(1 - 14 / 12), abs=0.01)
