"""An index in format 1, with edits, must open in every later version. Never regenerate tests/format-1."""

import json

import jsonschema
import pytest
from conftest import ROOT, contents, jsonl, run

import vidid as api
from vidid.schemas import RECORDS, write_schemas

KEPT = ROOT / "tests" / "format-1" / "demo.mp4.vidid"


def test_the_schemas_in_the_docs_are_those_of_the_records(tmp_path):
    write_schemas(tmp_path / "schemas")
    assert {path.name: json.loads(path.read_text()) for path in (tmp_path / "schemas").iterdir()} == {
        path.name: json.loads(path.read_text()) for path in (ROOT / "docs" / "schemas").iterdir()
    }


@pytest.mark.parametrize("name", RECORDS)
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


@pytest.mark.models
def test_the_edits_of_format_1_can_be_built_on_and_searched(released):
    run("people", "name", released, "Eileen", "Collins")
    own = [(line.start, line.text) for line in api.open_index(released).descriptions if line.origin == "user"]
    assert own == [(1.6, "Collins smiles beside a flag.")]
    assert [hit["start"] for hit in jsonl(run("search", "admiral", released, "--json", "--kind", "seen").stdout)] == [5]
