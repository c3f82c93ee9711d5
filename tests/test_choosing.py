"""`--describer auto` and `doctor --describer`, with a tiny Qwen3-VL of random weights in place of the real ones."""

import json
import socket
from types import SimpleNamespace

import pytest
from conftest import DEMO, jsonl, run
from conftest import SMALL_DESCRIBER as OLD_DESCRIBER
from made_up_qwen import ACTION, dictating, plausible_answer, random_checkpoint
from mock_server import SIGHT, MockServer, answer_batch

import vidid as api
from vidid.chat import choosing, open_chat
from vidid.chat.asking import Asker
from vidid.chat.requests import Request
from vidid.chat.sizes import Size
from vidid.chat.trials import Trial, keep_trial
from vidid.describe.writer import Writing
from vidid.errors import DescriberError
from vidid.models import cache, hardware
from vidid.models.loader import Models
from vidid.progress import Reporter
from vidid.settings import SMALL_DESCRIBER, Settings, describer_choice, with_changes


def machine(monkeypatch, cores, gigabytes):
    monkeypatch.setattr(hardware, "threads", lambda: cores)
    monkeypatch.setattr(hardware, "memory", lambda device: gigabytes * 1e9)


def choose(preset="balanced", **options):
    return choosing.choose_describer(preset, Models("cpu"), Reporter(), **options)


@pytest.mark.parametrize(
    ("device", "cores", "gigabytes", "largest"),
    [
        ("cpu", 2, 8, "2B"), ("cpu", 8, 4, None), ("cpu", 1, 64, None), ("cpu", 16, 8, "2B"), ("cpu", 16, 16, "4B"),
        ("cuda", 2, 8, None), ("cuda", 2, 12, "2B"), ("cuda", 2, 16, "4B"), ("cuda", 2, 25, "8B"),
    ],
)  # fmt: skip
def test_the_size_goes_by_the_memory_and_the_cores(monkeypatch, device, cores, gigabytes, largest):
    machine(monkeypatch, cores, gigabytes)
    sizes = [size.checkpoint.split("-")[2] for size in choosing.fitting_sizes(device)]
    assert next(iter(sizes), None) == largest


def test_a_container_s_limit_and_a_worker_s_share_bound_the_memory(monkeypatch, tmp_path):
    (tmp_path / "none").write_text("max\n")
    (tmp_path / "limit").write_text("1000\n")
    monkeypatch.setattr(hardware, "CONTAINER_LIMITS", [tmp_path / name for name in ("none", "limit", "missing")])
    monkeypatch.setenv("VIDID_MEMORY_SHARE", "0.25")
    assert hardware.memory("cpu") == 250


def test_a_hub_that_never_answers_is_asked_once_for_a_batch_of_videos(monkeypatch, tmp_path):
    machine(monkeypatch, 64, 256)
    monkeypatch.setenv("VIDID_CACHE", str(tmp_path))
    monkeypatch.setattr(cache, "HUB_SECONDS", 0.2)
    asked, models = [], Models("cpu")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"http://127.0.0.1:{silent.getsockname()[1]}/config.json"
        monkeypatch.setattr("huggingface_hub.hf_hub_url", lambda model, _: asked.append(model) or address)
        first, second = (choosing.choose_describer("balanced", models, Reporter()) for _ in range(2))
    assert (first, first.describer, asked) == (second, SMALL_DESCRIBER, ["Qwen/Qwen3-VL-8B-Instruct"])
    assert "cannot be downloaded (the hub" in first.announcement(60)


def test_a_describer_s_kind_is_told_from_its_name_or_its_folder(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "qwen3_vl"}')
    kept = ["auto", OLD_DESCRIBER, "transformers:Qwen/Qwen3-VL-8B-Instruct", "onnx:me/tuned", "http://a/qwen3-vl/v1"]
    assert list(map(describer_choice, kept)) == kept
    assert describer_choice("small") == SMALL_DESCRIBER
    assert describer_choice("Qwen/Qwen3-VL-4B-Instruct") == "onnx:Qwen/Qwen3-VL-4B-Instruct"
    assert describer_choice(tmp_path) == describer_choice(f"onnx:{tmp_path}") == f"onnx:{tmp_path}"


@pytest.mark.parametrize(
    ("changes", "force", "describer"),
    [
        ({}, True, "onnx:chosen"),
        ({"describer": "auto", "preset": "best"}, False, "onnx:chosen"),
        ({"describer": "auto"}, True, "auto"),
        ({"preset": "fast"}, False, "auto"),
        ({"describer": "other"}, False, "other"),
    ],
)
def test_a_choice_stands_until_another_is_asked_for(changes, force, describer):
    assert with_changes(Settings(chosen_describer="onnx:chosen"), changes, force).actual_describer == describer


def test_the_fast_preset_takes_the_small_describer_and_says_nothing(monkeypatch):
    machine(monkeypatch, 64, 256)
    assert (choose("fast").describer, choose("fast").announcement(60)) == (SMALL_DESCRIBER, None)


def test_a_new_index_chooses_only_if_it_wants_a_script_and_says_why_it_falls_back(tmp_path):
    command = ["index", DEMO, "--index-dir", tmp_path, "--dry-run", "--device", "cpu"]
    assert "Using the small describer: Qwen/Qwen3-VL-2B-Instruct needs 7.1 GB of memory" in run(*command).stderr
    assert "Using" not in run(*command, "--no-describe").stderr
    assert "needs a chat model" in run(*command, "--script-language", "fr", status=2).stderr


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("choosing")
    return SimpleNamespace(checkpoint=random_checkpoint(folder / "qwen"), cache=folder / "cache")


@pytest.fixture
def size(made, indexed_demo, monkeypatch):
    """The only one there is. It is exported to a cache of its own, which links to the other models."""
    exports = made.cache / f"models-{cache.LAYOUT}"
    if not made.cache.exists():
        exports.mkdir(parents=True)
        for entry in (*cache.cache_root().iterdir(), *(cache.cache_root() / exports.name).iterdir()):
            if not (link := made.cache / entry.relative_to(cache.cache_root())).exists():
                link.symlink_to(entry)
    for trial in exports.glob("qwen3vl-*qwen-*/trial-*"):
        trial.unlink()
    size = Size(str(made.checkpoint), 1e6)
    monkeypatch.setenv("VIDID_CACHE", str(made.cache))
    monkeypatch.setenv("VIDID_MEMORY_SHARE", "1")
    monkeypatch.setattr("vidid.chat.sizes.OTHER_BYTES", {"cpu": 0, "cuda": 0})
    monkeypatch.setattr(choosing, "SIZES", [size])
    monkeypatch.setattr(choosing, "hub_obstacle", lambda model: None)
    monkeypatch.setattr(choosing, "PACE_PER_TRIAL_SECOND", 0.01)  # however busy the machine is
    return size


@pytest.mark.models
def test_auto_takes_a_model_through_all_three_rounds_and_keeps_to_it(size, demo, monkeypatch):
    assert "up to date" in run("index", demo).stderr
    assert api.open_index(demo).settings.describer == OLD_DESCRIBER
    demo.with_suffix(".srt").write_text("1\n00:00:00,000 --> 00:00:02,000\nHere, take this.\n")
    prompts = []
    with dictating(lambda prompt: prompts.append(prompt) or plausible_answer(prompt)):
        done = run("describe", demo, "--describer", "auto", "--device", "cpu")
    index = api.open_index(demo)
    assert f"Using {size.checkpoint} as the describer: about 1 min" in done.stderr
    rounds = [next(iter(prompt.schema["properties"])) for prompt in prompts]
    assert rounds == ["word", "people", *["events"] * (len(rounds) - 3), "lines"]
    assert max(max(picture.size) for prompt in prompts[1:] for picture in prompt.pictures) <= 470
    assert any(ACTION in line.text and "pilot in hat" in line.text for line in index.descriptions)
    assert index.manifest.stages["observe"].device == "cpu"

    monkeypatch.setattr(choosing, "_choose", None)
    for flags in ([], ["--describer", "auto"]):
        assert run("describe", demo, *flags).stderr == "demo.mp4: up to date\n"
    planned = run("describe", demo, "--preset", "fast", "--dry-run").stderr
    assert "draft: the setting describer has changed" in planned and "would get" not in planned


@pytest.mark.models
def test_a_model_that_fails_the_eye_test_is_not_used_or_tried_again_until_the_doctor_passes_it(size, monkeypatch):
    monkeypatch.setattr("vidid.models.answering.ANSWER_SHARE", 0.004)
    failed = choose()
    assert failed.describer == SMALL_DESCRIBER
    assert failed.announcement(60).startswith(f"Using the small describer: {size.checkpoint} failed the eye test: ")
    assert "\n" not in failed.announcement(60)
    monkeypatch.setattr("vidid.models.answering.ANSWER_SHARE", 0.25)
    with dictating(plausible_answer):
        assert choose() == failed
        assert "eye test   passed" in run("doctor", "--describer", "auto", "--device", "cpu").stdout
    assert choose().describer == size.describer
    listed = {state["job"]: state for state in jsonl(run("models", "list", "--json", "--device", "cpu").stdout)}
    assert (listed["describer"]["model"], listed["chat"]["ready"]) == (SMALL_DESCRIBER, True)

    monkeypatch.setattr(choosing, "SIZES", [Size("nobody/larger", 2e6), size])
    monkeypatch.setattr(choosing, "hub_obstacle", lambda model: "offline")
    assert choose().describer == size.describer
    keep_trial(size.export("cpu"), Trial(seconds=2000))
    assert "20 times as long as the film" in choose().reason


@pytest.mark.models
def test_a_dry_run_fetches_nothing_and_a_full_disk_or_a_bad_download_is_a_reason(size, monkeypatch, tmp_path):
    broken = Size(str(tmp_path), 1e6)
    (tmp_path / "config.json").write_text('{"model_type": "qwen3_vl"}')
    monkeypatch.setattr(choosing, "SIZES", [broken])
    assert choose(may_fetch=False).describer == broken.describer
    assert "no .safetensors weights" in choose().reason
    monkeypatch.setattr("shutil.disk_usage", lambda folder: SimpleNamespace(free=1000))
    assert "GB of disk" in choose().reason


@pytest.mark.models
def test_a_prompt_that_is_too_long_is_lost_with_a_reason(size):
    with dictating(plausible_answer):
        asker = Asker(open_chat(size.describer, None, True, "film", Models("cpu")), {}, Reporter(), print)
        with pytest.raises(DescriberError, match=r"there is room for 6,144\. Shorten any --brief"):
            asker.ask("write", "Writing", [Request("write", "the lines", "Write. " * 7000, ["Now."], Writing)])


def eye_test_of(describer, status=0):
    (test,) = json.loads(run("doctor", "--describer", describer, "--json", status=status).stdout)["eye_tests"]
    return test["result"], test["detail"]


def test_the_doctor_tests_a_server_s_eyes_and_a_batch_s(tmp_path):
    with MockServer(lambda body: SIGHT | {"word": "PECAN"}) as server:
        assert eye_test_of(server.url)[0] == "passed"
        server.passes_eye_test = False
        result, detail = eye_test_of(server.url, status=3)
    assert (result, "'PECAN', not 'WALNUT'" in detail) == ("failed", True)
    assert eye_test_of(f"batch:{tmp_path}")[0] == "pending"
    answer_batch(tmp_path / "doctor.eye-test.requests.jsonl", None)
    assert eye_test_of(f"batch:{tmp_path}")[0] == "passed"
    assert eye_test_of("small")[0] == eye_test_of("auto")[0] == "not taken"
