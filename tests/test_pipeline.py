"""What is stale, and what waits for --upgrade. The index is the released one, and no network runs."""

from dataclasses import replace

import pytest
from conftest import ROOT, contents, jsonl, run

import vidid as api
from vidid import pipeline
from vidid.records import Manifest
from vidid.stages.declaration import Stage
from vidid.store.layout import is_index_file

REAL = list(pipeline.STAGES)


def status(video, *flags):
    return jsonl(run("index", video, "--json", *flags).stdout)[0]["status"]


def would_run(video, *flags):
    return run("index", video, "--dry-run", *flags).stderr.strip().partition(": ")[2].partition(". This")[0]


def is_first(name):
    return name in Manifest(1, None).known_stages or name not in {each.name for each in REAL}


def weather(job, out):
    out.text("weather.jsonl", "")


@pytest.fixture
def new_version(monkeypatch):
    """`weather` is new, and `entities` reads it and is improved. The other stages count as unimproved."""
    stages = [
        replace(x, revision=1, **{kind: tuple(filter(is_first, getattr(x, kind))) for kind in ("inputs", "optional")})
        for x in REAL
        if is_first(x.name)
    ]
    place = [each.name for each in stages].index("entities")
    improved = replace(stages[place], inputs=(*stages[place].inputs, "weather"), revision=2)
    stages[place : place + 1] = [Stage(weather, "link", ("picture",), ("weather.jsonl",)), improved]
    monkeypatch.setattr(pipeline, "STAGES", stages)


def test_an_added_or_improved_stage_waits_for_upgrade_which_keeps_the_edits(released, new_version):
    before = contents(f"{released}.vidid")
    assert "--upgrade` would run weather, entities" in run("index", released).stderr
    assert (status(released), contents(f"{released}.vidid")) == ("unchanged", before)
    assert would_run(released, "--upgrade") == "would run weather, entities"
    assert (status(released, "--upgrade"), status(released, "--upgrade")) == ("indexed", "unchanged")
    assert contents(f"{released}.vidid") == before | {"weather.jsonl": b""}


def test_an_added_stage_runs_unasked_when_one_that_must_run_needs_it(released, new_version):
    (api.open_index(released).path / "labels.jsonl").unlink()
    assert would_run(released) == "would run weather, entities"
    assert list(api.index(released).manifest.stages)[-2:] == ["weather", "entities"]


@pytest.mark.parametrize(("preset", "rescans"), [("best", False), ("fast", True)])
def test_a_preset_redoes_only_what_it_changes(released, preset, rescans):
    stages = would_run(released, "--preset", preset)
    assert ("picture" in stages, "draft" in stages, "sound" in stages) == (rescans, True, False)


@pytest.mark.parametrize("stage", REAL, ids=lambda stage: stage.name)
def test_a_stage_has_its_file_its_test_and_its_files_in_the_layout(stage):
    assert stage.run.__module__ == f"vidid.stages.{stage.name}"
    assert (ROOT / "tests" / f"test_{stage.name}.py").exists()
    assert all(map(is_index_file, stage.files))
    later = {each.name for each in REAL[REAL.index(stage) :]}
    assert not later.intersection((*stage.inputs, *stage.optional))
