import json
import tarfile

import pytest
from conftest import shared, vidid

from vidid.errors import InputError
from vidid.metrics.coref import read_chains, score_coref
from vidid.metrics.fillin import score_fillin
from vidid.metrics.id_files import paired_sets
from vidid.metrics.speech import SpeakerScore, WordScore, read_turns, score_speakers, score_words
from vidid.records import Turn


def test_coreference_scores_equal_the_reference_scorer_s(tmp_path):
    with tarfile.open(shared("corpora/coref_scorer_cases.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    folder = tmp_path / "coref_scorer_cases"
    cases = json.loads((folder / "expected.json").read_text())
    assert len(cases) == 36
    for case in cases:
        score = score_coref(read_chains(folder / case["key_file"]), read_chains(folder / case["response_file"]))
        for name, ours in {"muc": score.muc, "bcub": score.b3, "ceafe": score.ceafe}.items():
            expected = [100 * value for value in case["scorer_pl"][name]]
            assert [ours.recall, ours.precision, ours.f1] == pytest.approx(expected, abs=0.001), (case["id"], name)


def conll(path, *marks):
    path.write_text(
        "#begin document (d);\n" + "".join(f"d 0 {k} w {m}\n" for k, m in enumerate(marks)) + "#end document\n"
    )
    return path


def test_eval_coref_prints_the_contract_s_fields(tmp_path):
    key, response = conll(tmp_path / "k", "(1)", "(1)", "(1)"), conll(tmp_path / "r", "(5)", "(5)", "(6)")
    score = json.loads(vidid("eval", "coref", key, response, "--json").stdout)
    assert score["muc"] == {"recall": 50, "precision": 100, "f1": 66.667}
    assert score["b3"]["recall"] == pytest.approx(500 / 9, abs=0.001)
    assert score["conll"] == pytest.approx((66.667 + 71.429 + 53.333) / 3, abs=0.001)


@pytest.mark.parametrize("marks", [("(1", "-"), ("-", "1)")])
def test_unbalanced_brackets_are_an_error(marks, tmp_path):
    with pytest.raises(InputError, match="opened"):
        read_chains(conll(tmp_path / "k", *marks))


def test_eval_labels_counts_only_the_kinds_that_the_gold_has(tmp_path):
    def write(name, *labels):
        (tmp_path / name).write_text("".join(json.dumps({"shot": s, "entity": e}) + "\n" for s, e in labels))

    write("gold", (1, "animal:cat"), (2, "animal:dog"))
    write("pred", (1, "animal:cat"), (1, "PERSON1"), (3, "animal:dog"), (4, "animal:dog"), (5, "animal:dog"))
    score = json.loads(vidid("eval", "labels", "gold", "pred", "--json", cwd=tmp_path).stdout)
    assert score == {"recall": 50, "precision": 25, "f1": 33.333}


def test_a_prediction_for_a_line_without_blanks_is_ignored_as_the_official_scorer_does(tmp_path):
    (tmp_path / "gold").write_text("a\t[1]\nb\t_\nc\t[1],[2]\n")
    (tmp_path / "pred").write_text("a\t[7]\nb\t[8]\nc\t[7],[8]\n")
    assert score_fillin(paired_sets(tmp_path / "gold", tmp_path / "pred", None)).inst == 100


@pytest.mark.parametrize(
    ("hypothesis", "wer", "errors"),
    [("the cat sat down", 0, 0), ("a cat down", 50, 2), ("the cat sat right down", 25, 1), ("", 100, 4)],
)
def test_a_changed_dropped_or_added_word_is_one_error(hypothesis, wer, errors):
    assert score_words("the cat sat down".split(), hypothesis.split()) == WordScore(wer, errors, words=4)


def test_the_diarisation_error_is_confused_missed_and_falsely_heard_time():
    reference = [Turn(0, 6, "Ana"), Turn(6, 10, "Bo")]
    hypothesis = [Turn(2, 7, "x"), Turn(7, 13, "y")]
    expected = SpeakerScore(der=60, confusion=10, missed=20, false_alarm=30, seconds=10)
    assert score_speakers([(reference, hypothesis)]) == expected


def test_an_overlap_counts_once_for_each_speaker():
    reference = [Turn(0, 4, "Ana"), Turn(2, 5, "Ana"), Turn(0, 5, "Bo")]
    assert score_speakers([(reference, [])]) == SpeakerScore(100, confusion=0, missed=100, false_alarm=0, seconds=10)


def test_speakers_are_matched_anew_in_each_recording():
    reference = [Turn(0, 1, "Ana")]
    assert score_speakers([(reference, [Turn(0, 1, "x")]), (reference, [Turn(0, 1, "y")])]).der == 0


def test_turns_are_read_in_the_given_encoding(tmp_path):
    (tmp_path / "turns.rttm").write_text("SPEAKER film 1 1.5 2 <NA> <NA> Iñigo <NA> <NA>\n", "cp850")
    assert read_turns(tmp_path / "turns.rttm", "cp850") == {"film": [Turn(1.5, 3.5, "Iñigo")]}
