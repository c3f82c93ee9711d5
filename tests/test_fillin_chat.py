"""`vidid fillin --describer`, with a function in the place of the chat model."""

import json
import re

import pytest
from conftest import jsonl, run
from mock_server import MockServer, answer_batch, error, pictures_of, text_of

pytestmark = pytest.mark.models
LINES = [(1, 4, "SOMEONE smiles."), (6, 9, "SOMEONE waves to SOMEONE."), (11, 13, "A cat.")]


def saying(*tags):
    return lambda body: {"blanks": [{"blank": k, "person": tag, "sure": k > 1} for k, tag in enumerate(tags, 1)]}


def people(result):
    return [blank["person"] for line in jsonl(result.stdout) for blank in line["blanks"]]


@pytest.fixture
def index(demo):
    return demo.with_name("demo.mp4.vidid")


@pytest.fixture
def fill(tmp_path):
    def command(*arguments, lines=LINES, status=0):
        rows = (json.dumps({"start": start, "end": end, "text": text}) + "\n" for start, end, text in lines)
        (tmp_path / "draft.jsonl").write_text("".join(rows))
        return run("fillin", "--script", tmp_path / "draft.jsonl", "--format", "jsonl", *arguments, status=status)

    return command


def test_a_server_is_shown_the_film_and_decides_and_is_paid_once(fill, index):
    with MockServer(saying("PERSON2", "[PERSON1]", "OTHER1")) as server:
        result = fill(index, "--describer", server.url)
        assert fill(index, "--describer", server.url).stdout == result.stdout
    assert people(result) == ["PERSON2", "PERSON1", "UNSEEN1"]
    assert "1 to review" in result.stderr
    (request,) = server.requests
    assert "6.0-9.0 <2> waves to <3>." in text_of(request)
    assert len(pictures_of(request)) >= 2


def test_a_server_that_only_the_index_names_is_not_contacted(fill, index, monkeypatch):
    with MockServer(saying("PERSON2", "PERSON1", "OTHER1")) as server:
        manifest = json.loads((index / "manifest.json").read_text())
        manifest["settings"]["describer"] = server.url
        (index / "manifest.json").write_text(json.dumps(manifest))
        assert people(fill(index))[0] == "PERSON1"
        monkeypatch.setenv("VIDID_DESCRIBER", server.url)
        assert people(fill(index, "--describer", "small"))[0] == "PERSON1"
        assert not server.contacts
        assert people(fill(index))[0] == "PERSON2"


def test_a_batch_waits_for_its_answers_and_writes_nothing_until_then(fill, index, tmp_path):
    flags = (index, "--describer", f"batch:{tmp_path / 'batch'}", "-o", tmp_path / "out.jsonl")
    waiting = fill(*flags)
    (requests,) = (tmp_path / "batch").iterdir()
    assert requests.name in waiting.stderr
    assert not (tmp_path / "out.jsonl").exists()
    answer_batch(requests, saying("OTHER4", "OTHER4", "PERSON1"))
    fill(*flags)
    filled = jsonl(tmp_path / "out.jsonl")
    assert [blank["person"] for line in filled for blank in line["blanks"]] == ["UNSEEN1", "UNSEEN1", "PERSON1"]


def test_someone_who_is_not_of_the_cast_is_refused(fill, index):
    with MockServer(saying("PERSON9", "PERSON1", "PERSON2")) as server:
        assert "PERSON9 is not a tag of the cast" in fill(index, "--describer", server.url, status=3).stderr


def by_verb(body):
    """Numbers people from the end, so that no two requests need agree."""
    found = re.findall(r"<(\d+)> (\w+)", text_of(body))
    verbs = list(dict.fromkeys(verb for _, verb in reversed(found)))
    return {"blanks": [{"blank": int(k), "person": f"OTHER{verbs.index(verb)}", "sure": True} for k, verb in found]}


def test_from_text_alone_people_are_carried_from_one_request_to_the_next(fill):
    lines = [(k, k + 1, f"SOMEONE {('sings', 'drums', 'hums')[k % 3]}.") for k in range(24)]
    with MockServer(by_verb) as server:
        assert people(fill("--describer", server.url, lines=lines)) == ["PERSON1", "PERSON2", "PERSON3"] * 8
    assert [pictures_of(request) for request in server.requests] == [[], []]


def test_where_a_request_is_lost_the_fill_in_model_answers(fill):
    lines = [(k, k + 1, "SOMEONE sings.") for k in range(20)] + [(20, 21, "SOMEONE follows SOMEONE.")]
    with MockServer(lambda body: error(400, "no") if "follows" in text_of(body) else by_verb(body)) as server:
        result = fill("--describer", server.url, lines=lines)
    assert people(result) == ["PERSON1"] * 20 + ["PERSON2", "PERSON3"]
    assert "lines 21 to 21: no usable answer" in result.stderr
