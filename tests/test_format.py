"""An index in format 1, with edits, must open in every later version. Never regenerate tests/format-1."""

import json

import pytest
from conftest import ROOT, SMALL_DESCRIBER, assert_fits_schema, contents, jsonl, run, stored_by_release

import vidid as api
from vidid.models.loader import Models
from vidid.schemas import write_schemas
from vidid.store.migration import upgraded_edits

KEPT = ROOT / "tests" / "format-1" / "demo.mp4.vidid"


def test_the_schemas_in_the_docs_are_those_of_the_records(tmp_path):
    write_schemas(tmp_path / "schemas")
    assert {path.name: json.loads(path.read_text()) for path in (tmp_path / "schemas").iterdir()} == {
        path.name: json.loads(path.read_text()) for path in (ROOT / "docs" / "schemas").iterdir()
    }


FILLED_BY_THE_DEMO = [
    "manifest.json",
    *(f"{name}.jsonl" for name in "descriptions entities labels mentions people shots speech tracks".split()),
]


@pytest.mark.parametrize("name", FILLED_BY_THE_DEMO)
def test_every_file_of_format_1_fits_its_schema(name):
    assert_fits_schema(KEPT / name)


def test_the_edits_of_format_1_fit_their_schema_once_they_are_upgraded(tmp_path):
    (tmp_path / "edits.json").write_bytes(upgraded_edits(KEPT))
    assert_fits_schema(tmp_path / "edits.json")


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


@pytest.mark.parametrize("release", ["format-1", "format-1-0.2"])
def test_released_edits_are_read_without_a_write_and_are_the_same_once_stored_anew(release, tmp_path):
    index = api.open_index(stored_by_release(release, tmp_path))
    before = contents(index.path)
    lines, edits = index.lines, index.edits
    assert {edit.id for edit in edits.script if edit.line} == {x.description.id for x in lines if x.is_approved}
    assert contents(index.path) == before
    run("describe", index.path, "--wpm", 181)
    assert json.loads((index.path / "edits.json").read_text())["format"] == 2
    assert (index.path / "work" / "edits-format-1.json").read_bytes() == before["edits.json"]
    assert index.edits == edits
    assert [x.description for x in index.lines if x.is_approved] == [x.description for x in lines if x.is_approved]
    assert [x.id for x in index.script] == [x.description.id for x in lines]


def test_every_earlier_state_of_a_released_script_can_be_gone_back_to(tmp_path):
    index = api.open_index(stored_by_release("format-1-0.2", tmp_path))
    old = json.loads((index.path / "edits.json").read_text())
    (last,) = old["script"]
    old["script"].insert(0, last | {"lines": [last["lines"][0] | {"template": "A cat naps."}]})
    old["other_videos"] = [old | {"fingerprint": "another", "other_videos": []}]
    (index.path / "edits.json").write_text(json.dumps(old))
    own = []
    for _ in range(2):
        run("script", "undo", index.path)
        own.append([line.text for line in index.script if line.origin == "user"])
    assert own == [["A cat naps."], []]
    assert [edit.line.template for edit in index.edits.other_videos[0].script if edit.line] == ["A cat stares."]
    assert index.lines[0].is_approved


@pytest.mark.models
def test_the_edits_of_format_1_can_be_built_on_and_searched(released):
    run("people", "name", released, "Eileen", "Collins")
    own = [(line.start, line.text) for line in api.open_index(released).descriptions if line.origin == "user"]
    assert own == [(1.6, "Collins smiles beside a flag.")]
    assert [hit["start"] for hit in jsonl(run("search", "admiral", released, "--json", "--kind", "seen").stdout)] == [5]


@pytest.mark.models
@pytest.mark.parametrize("name", [*FILLED_BY_THE_DEMO, "bodies.jsonl", "speakers.jsonl", "transcript.jsonl"])
def test_the_demo_s_files_of_today_fit_their_schemas(name, indexed_demo):
    assert_fits_schema(api.open_index(indexed_demo[0]).path / name)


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
