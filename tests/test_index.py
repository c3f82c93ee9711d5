"""The commands, with the real models, on the demo film."""

import json
import os
import re
import subprocess
import sys

import pytest
from conftest import DEMO, ROOT, SMALL_DESCRIBER, contents, ffmpeg, jsonl, run, vidid

import vidid as api
from vidid.cli.commands import COMMANDS
from vidid.models.runtime import choose_device, installed_packages

pytestmark = pytest.mark.models


def would_run(video, *flags):
    return run("index", video, "--dry-run", *flags).stderr.splitlines()[0].partition(": ")[2]


def test_the_path_goes_to_standard_output_and_the_summary_to_standard_error(indexed_demo):
    video, result = indexed_demo
    assert result.stdout == f"{video}.vidid\n"
    assert "5 shots, 2 people" in result.stderr.splitlines()[-1]


def test_the_astronaut_is_one_person_in_both_her_shots(indexed_demo):
    index = api.open_index(indexed_demo[0])
    assert [(track.shot, track.person) for track in index.tracks if track.person] == [
        (1, "PERSON1"),
        (2, "PERSON2"),
        (4, "PERSON1"),
    ]
    assert index.people[0].screen_time == pytest.approx(11, abs=0.2)
    assert all((index.path / person.thumbnail).is_file() for person in index.people)


def test_the_script_names_only_people_who_are_on_screen(indexed_demo):
    index = api.open_index(indexed_demo[0])
    assert any(line.people == ["PERSON1"] for line in index.descriptions)
    for line in index.descriptions:
        on_screen = {t.person for t in index.tracks if t.start < line.end and line.start < t.end}
        assert set(line.people) <= on_screen


@pytest.mark.parametrize("remembers", [True, pytest.param(False, marks=pytest.mark.thorough)])
def test_forcing_every_stage_gives_the_same_bytes_without_torch(demo, remembers):
    before = contents(f"{demo}.vidid")
    code = "import remembering; remembering.remember_answers(); " if remembers else ""
    code += f"import sys, vidid; vidid.index({str(demo)!r}, force=True); print(sorted(sys.modules))"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True, cwd=ROOT / "tests")
    assert "'onnxruntime'" in modules
    assert "'torch'" not in modules
    assert contents(f"{demo}.vidid") == before


def test_a_moved_video_is_not_indexed_again_and_keeps_its_settings(demo):
    (result,) = jsonl(vidid("index", demo, "--json").stdout)
    assert result == {
        "video": str(demo),
        "index": f"{demo}.vidid",
        "status": "unchanged",
        "error": None,
        "warnings": [],
    }
    assert SMALL_DESCRIBER in api.open_index(demo).manifest.stages["draft"].models


def test_a_change_redoes_only_what_depends_on_it(demo):
    assert would_run(demo, "--ids", "film") == "would run render"
    demo.with_suffix(".srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nNew words.\n")
    assert "subtitles, words, speech, voices, text" in would_run(demo)
    assert "picture" not in would_run(demo)


def test_a_deleted_file_is_written_again(demo):
    before = contents(f"{demo}.vidid")
    (api.open_index(demo).path / "speech.jsonl").unlink()
    assert "Describing" not in vidid("index", demo).stderr
    assert contents(f"{demo}.vidid") == before


def test_ids_are_remembered_and_the_script_replaces_the_path(demo):
    assert vidid("describe", demo, "--ids", "none").stdout == f"{demo}.vidid\n"
    first = jsonl(vidid("describe", f"{demo}.vidid", "--format", "jsonl").stdout)[0]
    assert ("SOMEONE" in first["text"], first["people"]) == (True, ["PERSON1"])


def test_extended_pauses_for_each_new_subject_under_wall_to_wall_speech(demo):
    demo.with_suffix(".srt").write_text("1\n00:00:00,000 --> 00:00:24,000\nTalk.\n")
    assert api.index(demo).descriptions == []
    index = api.index(demo, extended=True)
    lines = [sum(shot.start <= line.start < shot.end for line in index.descriptions) for shot in index.shots]
    assert lines == [1, 1, 1, 0, 1]  # the fourth shot has the astronaut again
    assert all(line.pause >= len(line.text.split()) / 3 for line in index.descriptions)


def test_damaged_keyframes_cost_only_their_own_lines(demo):
    index = api.open_index(demo)
    for shot in index.shots[1:]:
        (index.path / shot.keyframes[0].thumbnail).write_bytes(b"")
    assert "nothing is described at 00:00:10" in run("describe", demo, "--force").stderr
    assert [line.people for line in api.open_index(demo).descriptions] == [["PERSON1"]]


def test_our_own_script_is_never_taken_for_subtitles_and_never_replaces_them(demo):
    assert "would be lost" in vidid("describe", demo, "-o", demo.with_suffix(".srt"), status=2).stderr
    vidid("describe", demo, "-o", demo.with_suffix(".en.srt"))
    demo.with_suffix(".en.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nEdited.\n")
    assert would_run(demo) == "up to date"


def test_named_subtitles_are_remembered_after_they_are_gone(demo):
    named = demo.with_suffix(".srt").rename(demo.with_name("elsewhere.txt"))
    vidid("index", demo, "--subs", named)
    named.unlink()
    assert api.index(demo, wpm=150).speech[0].text == "Ready when you are."


def test_a_script_edited_in_place_is_kept(demo):
    folder = api.open_index(demo).path
    (folder / "descriptions.srt").write_text("mine")
    assert "descriptions.edited-1.srt" in vidid("describe", demo, "--ids", "film", "--quiet").stderr
    assert (folder / "descriptions.edited-1.srt").read_text() == "mine"


def test_an_index_in_a_newer_format_is_refused_and_left_alone(demo):
    manifest = api.open_index(demo).path / "manifest.json"
    manifest.write_text('{"format": 2}')
    assert "Upgrade vidid" in vidid("index", demo, "--force", status=3).stderr
    assert manifest.read_text() == '{"format": 2}'


def test_a_folder_is_indexed_past_a_bad_file_into_the_index_dir(tmp_path):
    (tmp_path / "in" / "deep").mkdir(parents=True)
    (tmp_path / "in" / "bad.mp4").write_text("words")
    still = ffmpeg("-i", DEMO, "-frames:v", "1", tmp_path / "in" / "deep" / "-é: 1.mp4")
    environment = os.environ | {"VIDID_INDEX_DIR": str(tmp_path / "out")}
    results = jsonl(vidid("index", tmp_path / "in", "--no-describe", "--json", status=3, env=environment).stdout)
    assert [each["status"] for each in results] == ["failed", "indexed"]
    assert results[1]["index"] == f"{tmp_path}/out{still}.vidid"
    assert len(api.open_index(still, index_dir=tmp_path / "out").shots) == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.mp4"], "missing.mp4: no such file"),
        (["text.mp4"], "text.mp4: not a video"),
        (["empty.mp4"], "empty.mp4: not a video"),
        ([DEMO, "--index-dir", "text.mp4"], "cannot be written"),
        ([DEMO, "--index-dir", "out", "--subs", "missing.srt"], "missing.srt: cannot be read"),
    ],
)
def test_bad_input_gets_one_line_and_status_3(arguments, cause, tmp_path):
    (tmp_path / "text.mp4").write_text("not a film\n")
    (tmp_path / "empty.mp4").touch()
    result = vidid("index", *arguments, status=3, cwd=tmp_path)
    assert (result.stdout, len(result.stderr.splitlines())) == ("", 1)
    assert cause in result.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["empty.mp4", "text.mp4"]


@pytest.mark.parametrize("flags", [["--wpm", "0"], ["--ids", "all"], ["--format", "doc"], ["--subs", "a", "--no-subs"]])
def test_wrong_usage_is_status_2(flags):
    assert vidid("describe", "missing.mp4", *flags, status=2).stdout == ""


def test_a_setting_out_of_range_is_named_by_its_flag():
    assert "--face-rate 99.0: Expected float <= 30" in run("index", DEMO, "--face-rate", 99, status=2).stderr


@pytest.mark.parametrize("wants_help", [True, False])
def test_help_and_a_run_with_nothing_to_do_load_no_heavy_library(indexed_demo, wants_help):
    arguments = ["--help"] if wants_help else ["index", indexed_demo[0]]
    log = vidid(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    slow = {"onnxruntime", "scipy", "sklearn", "lemminflect", "httpx2", "openai", "pydantic"}
    if wants_help:
        slow |= {"numpy", "av", "PIL", "rich"}
    assert imported & {"typer", *slow} == {"typer"}


def test_the_help_keeps_research_apart_and_every_command_has_its_own():
    everyday, research = run("--help").stdout.split("For research:")
    assert ("  search " in everyday, "  eval " in everyday, "  eval " in research) == (True, False, True)
    for name in COMMANDS:
        assert re.search(r"--json|--quiet|Commands:", run(name, "--help").stdout), name


def test_only_one_runtime_package_is_installed():
    assert len(installed_packages()) == 1


def test_the_doctor_and_the_manifest_name_the_device_in_use(indexed_demo):
    report = json.loads(vidid("doctor", "--json").stdout)
    assert report["device"] == api.open_index(indexed_demo[0]).manifest.stages["picture"].device
    assert report["problems"] == []


def test_asking_for_a_missing_gpu_names_the_cause(indexed_demo):
    device, obstacle = choose_device("auto")
    if device == "cuda":
        pytest.skip("this machine has a usable GPU")
    assert obstacle in vidid("index", indexed_demo[0], "--device", "cuda", status=3).stderr


def test_our_script_passes_our_check(indexed_demo):
    video = indexed_demo[0]
    assert vidid("check", api.open_index(video).path / "descriptions.srt", "--video", video).stdout == ""
