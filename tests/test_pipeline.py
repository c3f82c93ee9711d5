"""What is stale, what waits for --upgrade, and what a stage is handed. No network runs."""

import sys
from dataclasses import replace
from importlib import import_module
from types import SimpleNamespace

import pytest
from conftest import contents, jsonl, run, vidid

import vidid as api
from vidid import pipeline
from vidid.planning import DEFAULTS, Wanted, plan
from vidid.records import Cue, Manifest, Source, StageRun
from vidid.stages.declaration import VIDEO, Stage
from vidid.store import layout
from vidid.store.layout import File, is_index_file

REAL = list(pipeline.STAGES)
SEEN, TOLD, SHOWN = (File(f"{name}.jsonl", Cue) for name in ("seen", "told", "shown"))
TOY = [
    Stage("see", "extract", (VIDEO,), (SEEN,), settings=("face_rate",)),
    Stage("tell", "describe", (SEEN,), (TOLD,), settings=("extended",), consults=("wpm",)),
    Stage("show", "describe", (), (SHOWN,), uses=(TOLD,), settings=("ids",), follows_edits=True),
]
INPUTS = {"video": "v", "seen.jsonl": "1", "told.jsonl": "2", "shown.jsonl": "3"}


def planned(wanted, inputs=INPUTS, has_run=True, **settings):
    runs = {
        stage.name: StageRun({}, [], INPUTS, None, 0, {file.name: INPUTS[file.name] for file in stage.writes})
        for stage in TOY
    }
    manifest = Manifest(1, Source("", 0, None, None, "v"), stages=runs if has_run else {}, known_stages=list(runs))
    steps = plan(TOY, manifest, DEFAULTS | settings, inputs, Wanted({wanted}, set()))
    return {step.stage.name: step.reason for step in steps}


def test_the_plan_gives_each_stage_its_reason():
    assert planned("tell") == planned("tell", wpm=100) == {}
    assert planned("tell", {"video": "v"}, has_run=False) == {"see": "it has not run", "tell": "it has not run"}
    assert planned("tell", face_rate=1) == {
        "see": "the setting face_rate has changed",
        "tell": "it reads what see writes",
        "show": "it reads what tell writes",
    }
    assert planned("see", INPUTS | {"video": "another"}) == {"see": "video has changed"}
    assert (
        planned("tell", {name: x for name, x in INPUTS.items() if name != "told.jsonl"})["tell"] == "told.jsonl is gone"
    )


def test_a_stage_follows_unasked_only_while_its_command_has_nothing_to_redo():
    assert planned("see", ids="film") == {"show": "the setting ids has changed"}
    assert planned("see", ids="film", extended=True) == {}


def status(video, *flags):
    return jsonl(run("index", video, "--json", *flags).stdout)[0]["status"]


def would_run(video, *flags):
    return [line.split(":")[0].strip() for line in run("index", video, "--dry-run", *flags).stderr.splitlines()[1:]]


@pytest.fixture
def new_version(monkeypatch, released):
    """`weather` is new, and `entities` reads it and is improved. The other stages count as unimproved."""
    weather, known = File("weather.jsonl", Cue), api.open_index(released).manifest.known_stages
    stages = [replace(stage, revision=1) for stage in REAL if stage.name in known]
    place = [stage.name for stage in stages].index("entities")
    improved = replace(stages[place], needs=(*stages[place].needs, weather), revision=2)
    stages[place : place + 1] = [Stage("weather", "link", (layout.SHOTS,), (weather,)), improved]
    module = SimpleNamespace(run=lambda job: job.write(weather, [Cue(0, job.read(layout.SHOTS)[-1].end, "Fine.")]))
    monkeypatch.setattr(pipeline, "STAGES", stages)
    monkeypatch.setitem(sys.modules, "vidid.stages.weather", module)
    return module


def test_an_added_or_improved_stage_waits_for_upgrade_which_keeps_the_edits(released, new_version):
    before, edits = contents(f"{released}.vidid"), api.open_index(released).edits
    assert "--upgrade` would run weather, entities" in run("index", released).stderr
    assert (status(released), contents(f"{released}.vidid")) == ("unchanged", before)
    assert would_run(released, "--upgrade") == ["weather", "entities"]
    assert (status(released, "--upgrade"), status(released, "--upgrade")) == ("indexed", "unchanged")
    after = contents(f"{released}.vidid")
    assert (api.open_index(released).edits, after.pop("work/edits-format-1.json")) == (edits, before["edits.json"])
    weather = b'{"start":0,"end":24.0,"text":"Fine.","speaker":null}\n'
    assert after == before | {"weather.jsonl": weather, "edits.json": after["edits.json"]}


def test_an_added_stage_runs_unasked_when_one_that_must_run_needs_it(released, new_version):
    (api.open_index(released).path / "labels.jsonl").unlink()
    assert would_run(released) == ["weather", "entities"]
    assert list(api.index(released).manifest.stages)[-2:] == ["weather", "entities"]


@pytest.mark.parametrize(
    "trespass",
    [
        lambda job: job.read(layout.PEOPLE),
        lambda job: job.read(VIDEO),
        lambda job: job.settings.vocabulary,
        lambda job: job.picture("keyframes/000001.jpg"),
        lambda job: job.write(layout.TEXT, []),
    ],
)
def test_a_stage_is_handed_only_what_it_declares(released, new_version, trespass):
    new_version.run = trespass
    with pytest.raises((LookupError, AttributeError), match=r"does not declare|vocabulary"):
        api.index(released, upgrade=True)


@pytest.mark.parametrize(("preset", "rescans"), [("best", False), ("fast", True)])
def test_a_preset_redoes_only_what_it_changes(released, preset, rescans):
    stages = would_run(released, "--preset", preset)
    assert ("picture" in stages, "draft" in stages, "sound" in stages) == (rescans, True, False)


@pytest.mark.parametrize("stage", REAL, ids=lambda stage: stage.name)
def test_a_stage_has_its_module_and_reads_only_what_is_written_before_it(stage):
    assert callable(import_module(f"vidid.stages.{stage.name}").run)
    assert all(is_index_file(file.name) for file in stage.writes)
    later = {file for other in REAL[REAL.index(stage) :] for file in other.writes}
    assert not later.intersection(stage.inputs)
    namesake = next((file for file in layout.FILES if file.name == f"{stage.name}.jsonl"), None)
    assert namesake in (None, *stage.writes)


@pytest.mark.parametrize("command", [("script", "export"), ("people", "list"), ("index",)])
def test_a_command_that_runs_no_network_does_not_load_the_runtime(released, command, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    imported = {line.rpartition("|")[2].strip() for line in vidid(*command, released).stderr.splitlines()}
    assert ("vidid.records" in imported, "onnxruntime" in imported) == (True, False)
