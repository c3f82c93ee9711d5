"""An index in format 1, with edits, must open in every later version. Never regenerate tests/format-1."""

import json

import jsonschema
import pytest
from conftest import ROOT, SMALL_DESCRIBER, contents, jsonl, run, stored_by_release

import vidid as api
from vidid.models.loader import Models
from vidid.schemas import RECORDS, write_schemas

KEPT = ROOT / "tests" / "format-1" / "demo.mp4.vidid"


def test_the_schemas_in_the_docs_are_those_of_the_records(tmp_path):
    write_schemas(tmp_path / "schemas")
    assert {path.name: json.loads(path.read_text()) for path in (tmp_path / "schemas").iterdir()} == {
        path.name: json.loads(path.read_text()) for path in (ROOT / "docs" / "schemas").iterdir()
    }


@pytest.mark.parametrize("name", [name for name in RECORDS if (KEPT / name).exists()])
def test_every_file_of_format_1_fits_its_schema(name):
    schema = json.loads((ROOT / "docs" / "schemas" / name).with_suffix(".json").read_text())
    for record in jsonl(KEPT / name) if name.endswith("l") else [json.loads((KEPT / name).read_text())]:
        jsonschema.validate(record, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({}, schema)


def test_format_1_is_not_stale_and_shows_its_edits(released):
    before = contents(f"{released}.vidid")
    assert jsonl(run("index", released, "--json").stdout)[0]["status"] == "unchanged"
    assert contents(f"{released}.vidid") == before
    index = api.open_index(released)
    assert [(each.id, each.name, each.label) for each in index.people] == [
        ("PERSON1", "Eileen", "the astronaut"),
        ("PERSON2", None, "the admiral"),
    ]


def test_an_index_of_0_2_opens_whole_with_no_model(tmp_path, monkeypatch):
    video = stored_by_release("format-1-0.2", tmp_path)
    monkeypatch.setattr(Models, "open", lambda *arguments: pytest.fail("a model was opened"))
    before = contents(f"{video}.vidid")
    assert jsonl(run("index", video, "--json").stdout)[0]["status"] == "unchanged"
    assert contents(f"{video}.vidid") == before
    index = api.open_index(video)
    assert (index.transcript[0].text, index.speakers[0].name) == ("Ready for launch.", "Narrator")
    assert [(line.description.text, line.is_approved) for line in index.lines] == [
        ("Eileen stands in front of a rocket.", True),
        ("An admiral appears.", False),
        ("A cat stares.", True),
    ]


@pytest.mark.models
def test_the_name_and_label_of_0_2_hold_after_upgrade(tmp_path):
    video = stored_by_release("format-1-0.2", tmp_path)
    index = api.index(video, upgrade=True, describe=False, transcribe=False, preset="fast")
    assert index.manifest.stages["clusters"].revision == 4
    assert ([each.name for each in index.people], index.people[1].label) == (["Eileen", None], "the admiral")


@pytest.mark.models
def test_the_edits_of_format_1_can_be_built_on_and_searched(released):
    run("people", "name", released, "Eileen", "Collins")
    own = [(line.start, line.text) for line in api.open_index(released).descriptions if line.origin == "user"]
    assert own == [(1.6, "Collins smiles beside a flag.")]
    assert [hit["start"] for hit in jsonl(run("search", "admiral", released, "--json", "--kind", "seen").stdout)] == [5]


@pytest.mark.models
def test_every_file_of_today_fits_its_schema(indexed_demo):
    for name in (name for name in RECORDS if name.endswith("l")):
        schema = json.loads((ROOT / "docs" / "schemas" / name).with_suffix(".json").read_text())
        for record in jsonl(api.open_index(indexed_demo[0]).path / name):
            jsonschema.validate(record, schema)


@pytest.mark.models
def test_a_released_index_keeps_its_script_until_upgrade_and_the_user_s_work_after_it(released):
    def own(index):
        return [(x.start, x.end, x.text) for x in index.descriptions if x.origin == "user"], [
            x.name for x in index.people
        ]

    index = api.index(released)
    script, before = index.descriptions, own(index)
    assert (index.path / "descriptions.srt").read_bytes() == (KEPT / "descriptions.srt").read_bytes()
    run("people", "label", released, "PERSON2", index.people[1].label)
    assert [each.text for each in index.descriptions] == [each.text for each in script]
    api.index(released, upgrade=True, describer=SMALL_DESCRIBER, preset="fast")
    assert (own(index), index.manifest.stages["draft"].revision, bool(index.transcript)) == (before, 3, True)
    assert before[0]
    assert [each.label for each in index.people] == ["the astronaut", "the admiral"]
