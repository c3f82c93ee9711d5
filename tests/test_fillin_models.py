"""`vidid fillin` and `vidid train fillin` with the real models."""

import json
import re
import shutil

import pytest
import torch
import transformers
from conftest import ROOT, jsonl, run

from vidid.fillin.filling import Filler
from vidid.fillin.scripts import read_script
from vidid.models.registry import DISTILBERT, FILLIN, TEXT_MODEL
from vidid.progress import Reporter
from vidid.training.corpora import mask_names
from vidid.training.fillin import splits
from vidid.training.fitting import save
from vidid.training.lsmdc import load
from vidid.training.network import INPUTS, Network, Recipe

pytestmark = pytest.mark.models
INVENTED = ROOT / "benchmarks" / "blanks" / "invented"


@pytest.fixture
def people_in(models, tmp_path):
    def people(text, pronouns=False):
        (tmp_path / "script.txt").write_text(text)
        answers = Filler.of(models.open(FILLIN), models.open(DISTILBERT)).fill(
            read_script(tmp_path / "script.txt", pronouns).lines
        )
        return [int(answer.person.removeprefix("PERSON")) for line in answers for answer in line]

    return people


def test_the_text_encoder_gives_the_original_vectors(models):
    tokens = transformers.AutoTokenizer.from_pretrained(TEXT_MODEL)("[MASK] brushes her hair.", return_tensors="pt")
    with torch.no_grad():
        original = transformers.AutoModelForMaskedLM.from_pretrained(TEXT_MODEL)(**tokens, output_hidden_states=True)
    (ours,), _ = models.open(DISTILBERT).masked([["", " brushes her hair."]])[0]
    assert torch.cosine_similarity(torch.tensor(ours), original.hidden_states[-1][0, 1], dim=0) > 0.99
    assert models.open(DISTILBERT).log_probs(ours[None]).argmax() == original.logits[0, 1].argmax()


def test_himself_and_herself_keep_two_people_apart(people_in):
    text = "SOMEONE pours himself a drink.\nSOMEONE looks at herself in a mirror.\nSOMEONE strokes his beard.\n"
    assert people_in(text + "SOMEONE brushes her hair.") == [1, 2, 1, 2]


def test_two_blanks_in_a_sentence_are_two_people(people_in):
    assert people_in("SOMEONE opens the door for SOMEONE.") == [1, 2]


def test_he_and_she_are_two_people(people_in):
    assert people_in("He enters.\nShe looks up.\nHe sits down.\nShe pours tea.", pronouns=True) == [1, 2, 1, 2]


def test_a_person_is_carried_from_one_set_into_the_next(people_in):
    assert set(people_in("He walks on, rubbing his hands.\n" * 12, pronouns=True)) == {1}


def test_a_set_longer_than_the_encoder_reads_is_still_filled(people_in):
    assert len(people_in("SOMEONE waits. [MASK] " + "Rain falls. " * 400 + "SOMEONE leaves.")) == 2


def test_with_a_video_blanks_become_the_index_s_people(indexed_demo, tmp_path):
    lines = [(1, 4, "SOMEONE smiles."), (6, 9, "SOMEONE looks ahead."), (15, 19, "SOMEONE waits.")]
    (tmp_path / "draft.jsonl").write_text(
        "".join(json.dumps({"start": a, "end": b, "text": t}) + "\n" for a, b, t in lines)
    )
    filled = jsonl(run("fillin", indexed_demo[0], "--script", tmp_path / "draft.jsonl", "--format", "jsonl").stdout)
    assert [line["blanks"][0]["person"] for line in filled] == ["PERSON1", "PERSON2", "PERSON1"]
    assert (filled[0]["text"].split()[0], filled[2]["text"].split()[0]) == ("A", "The")


def test_someone_in_a_shot_without_faces_is_unseen(indexed_demo, tmp_path):
    (tmp_path / "draft.srt").write_text("1\n00:00:21,000 --> 00:00:23,000\nSOMEONE climbs the tower.\n")
    assert "\nUNSEEN1 climbs" in run("fillin", indexed_demo[0], "--script", tmp_path / "draft.srt").stdout


def test_an_index_folder_that_lies_elsewhere_is_used_and_no_other_is_begun(indexed_demo, tmp_path):
    moved = shutil.copytree(indexed_demo[0].with_name("demo.mp4.vidid"), tmp_path / "demo.mp4.vidid")
    (tmp_path / "draft.srt").write_text("1\n00:00:01,000 --> 00:00:03,000\nSOMEONE smiles.\n")
    elsewhere = ("--index-dir", tmp_path / "indexes")
    assert (
        "\nPERSON1 smiles"
        in run("fillin", moved, "--script", tmp_path / "draft.srt", "--ids", "film", *elsewhere).stdout
    )
    assert not (tmp_path / "indexes").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1\n00:00:01,000 --> 00:00:02,000\nRain.\n", "has no blanks"),
        ("1\n00:09:01,000 --> 00:09:02,000\nSOMEONE runs.\n", "past the video's end at 00:00:24.000"),
        ("SOMEONE runs.\n", "has no time"),
    ],
)
def test_a_script_that_cannot_be_filled_says_why(text, message, indexed_demo, tmp_path):
    (tmp_path / "draft.txt").write_text(text)
    assert message in run("fillin", indexed_demo[0], "--script", tmp_path / "draft.txt", status=3).stderr


def test_names_are_masked_with_their_titles_but_not_the_word_before():
    line, people = mask_names(
        "When Ann Lee meets Dr. Bo, Paris sleeps.", lambda run: {"Ann": "a", "Bo": "b"}.get(run[0])
    )
    assert (line.pieces, people) == (["When ", " meets ", ", Paris sleeps."], ["a", "b"])


@pytest.fixture
def lsmdc(tmp_path):
    texts = (INVENTED / "heist.txt").read_text().splitlines()
    rows = [{"text": re.sub(r"PERSON\d", "[...]", text), "people": re.findall(r"PERSON\d", text)} for text in texts]
    clips = [f"0001_Film_00.00.{k:02}.000-00.00.{k:02}.900" for k in range(len(rows))]
    sentences = (f"{clip}\t1\t2\t1\t2\t{row['text']}\n" for clip, row in zip(clips, rows, strict=True))
    labels = (
        f"{clip}\t{','.join(f'[{who}]' for who in row['people']) or '_'}\n"
        for clip, row in zip(clips, rows, strict=True)
    )
    (tmp_path / "blank.csv").write_text("".join(sentences))
    (tmp_path / "labels.csv").write_text("".join(labels))
    return tmp_path / "blank.csv", tmp_path / "labels.csv"


def test_a_seed_gives_the_same_weights_and_the_model_can_be_used(lsmdc, models, tmp_path):
    for name in "ab":
        run("train", "fillin", "--lsmdc", *lsmdc, "--seed", "4", "-o", tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    assert models.open(FILLIN, str(tmp_path / "a")).clue_weights == models.open(FILLIN).clue_weights
    predicted = run("fillin", "--script", lsmdc[0], "--model", tmp_path / "a", "--format", "lsmdc").stdout
    assert [row.count("[") for row in predicted.splitlines()] == [
        r.count("[") for r in lsmdc[1].read_text().splitlines()
    ]


def test_the_onnx_network_equals_the_torch_one_at_other_sizes(lsmdc, models, tmp_path):
    sets = splits(list(load(*lsmdc)), models, Reporter())["train"]
    torch.manual_seed(0)
    network = Network(Recipe()).eval()
    save(network, sets[0], 1.0, {}, tmp_path / "network.onnx")
    assert len(sets) > 1
    for each in sets[1::7]:
        inputs = {name: value.astype("float32") for name, value in each.inputs.items()}
        with torch.no_grad():
            original = network(*(torch.from_numpy(inputs[name])[None] for name in INPUTS))
        for ours, theirs in zip(
            models.open(FILLIN, str(tmp_path / "network.onnx"))([inputs])[0], original, strict=False
        ):
            assert ours == pytest.approx(theirs[0].numpy(), abs=1e-3)


def test_a_described_film_teaches_that_a_line_is_about_whoever_is_seen(demo, models, tmp_path):
    command = ("train", "fillin", "--script", INVENTED / "heist.txt", "--film", demo, "-o", tmp_path / "a")
    assert "no chat describer has described it" in run(*command, status=3).stderr
    folder = demo.with_name("demo.mp4.vidid")
    shutil.copy(folder / "events.jsonl", folder / "work" / "observed.jsonl")
    run(*command)
    weights = models.open(FILLIN, str(tmp_path / "a")).clue_weights
    assert weights != models.open(FILLIN).clue_weights
    assert weights["in_view"] > 0
