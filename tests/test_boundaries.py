"""Faults at the edges: odd media, replaced films, and what other software documents."""

import json
import tomllib
from types import SimpleNamespace

import numpy as np
import pytest
from conftest import ROOT, ffmpeg, jsonl, run
from packaging.requirements import Requirement
from tokenizers import Tokenizer
from tokenizers.models import WordLevel

from vidid.batch.cluster import shares
from vidid.errors import DeviceFull
from vidid.media.audio import read_sound
from vidid.media.container import probe
from vidid.media.video import read_frames
from vidid.models import runtime
from vidid.models.siglip import Siglip
from vidid.records import Description, Hit, Source
from vidid.script.formats import write
from vidid.script.formats.rows import Programme
from vidid.script.timecode import Timebase
from vidid.search.timelines import edl, otio
from vidid.shipped import shipped

PICTURE, TONE = ("-f", "lavfi", "-i", "testsrc=d=2:s=64x48:r=25"), ("-f", "lavfi", "-i", "sine=d=2:r=48000")


def loudness(path):
    return np.concatenate(list(read_sound(path, 16_000))).std()


def test_stereo_that_is_out_of_phase_is_heard(tmp_path):
    assert loudness(ffmpeg(*TONE, "-af", "pan=stereo|c0=c0|c1=-1*c0", tmp_path / "a.wav")) > 0.1


def test_a_silent_first_track_is_passed_over(tmp_path):
    silence = ("-f", "lavfi", "-i", "anullsrc=r=48000:cl=mono:d=2")
    assert loudness(ffmpeg(*PICTURE, *silence, *TONE, "-map", 0, "-map", 1, "-map", 2, tmp_path / "a.mxf")) > 0.05


def test_joined_streams_have_their_whole_length_and_a_cut_one_is_noticed(tmp_path):
    content, path, warnings = ffmpeg(*PICTURE, tmp_path / "a.ts").read_bytes(), tmp_path / "b.ts", []
    path.write_bytes(content * 2)
    assert probe(path).duration == pytest.approx(4, abs=0.1)
    path.write_bytes(content[:-1001])
    list(read_frames(path, warnings.append))
    assert "cut short" in warnings[-1]


def test_a_webm_with_no_length_in_its_header_has_one(tmp_path):
    assert probe(ffmpeg(*PICTURE, "-live", 1, "-deadline", "realtime", tmp_path / "a.webm")).duration == pytest.approx(
        2, abs=0.1
    )


@pytest.mark.parametrize("command", [("script", "export"), ("people", "list"), ("report",), ("review",)])
def test_the_index_of_a_replaced_video_is_not_served(released, command):
    ffmpeg(*PICTURE, released)
    assert "is not the video that was indexed" in run(*command, released, status=3).stderr


@pytest.mark.models
def test_a_bad_subtitle_file_beside_a_video_leaves_it_indexed_without_them(tmp_path):
    ffmpeg(*PICTURE, tmp_path / "a.mp4").with_suffix(".srt").write_text("not subtitles")
    (result,) = jsonl(run("index", tmp_path, "--no-describe", "--json").stdout)
    assert (result["status"], "a.srt" in result["warnings"][0]) == ("partial", True)


def test_siglip_2_is_padded_with_its_own_token(tmp_path):
    Tokenizer(WordLevel({"<pad>": 0, "<eos>": 1, "</s>": 2, "a": 3}, "a")).save(str(tmp_path / "tokenizer.json"))
    (tmp_path / "export.json").write_text('{"text_length": 3}')
    assert Siglip(tmp_path, "cpu")._tokenizer.encode("a").ids == [3, 0, 0]


def test_dapt_says_which_lines_read_out_writing():
    lines = [Description(k, k, k + 1, "Hi.", "Hi.", [], 1, "model", 0) for k in (1, 2)]
    root, first, second = write("dapt", lines, Programme(readings=[2])).split("<div")
    assert ('langSrc="zxx"' in root, "visual.text" in first, 'represents="visual.text"' in second) == (
        True,
        False,
        True,
    )


def test_timelines_have_sound_and_a_reel_for_each_file():
    hits = [(Hit(f"/interview-{k}.mp4", "", 0, 1, 1, []), Source("", 9, 25, None, "")) for k in (1, 2, 1)]
    events = [line.split()[1:3] for line in edl(hits, "t").splitlines() if line[:1].isdigit()]
    assert events == [["intervie", "AA/V"], ["intervi2", "AA/V"], ["intervie", "AA/V"]]
    assert [each["kind"] for each in json.loads(otio(hits, "t"))["tracks"]["children"]] == ["Video", "Audio"]


@pytest.mark.parametrize(("rate", "timecode"), [(100, "00:00:00:95"), (120, "00:00:00:57"), (240, "00:00:00:57")])
def test_timecode_has_two_digits_for_frames(rate, timecode):
    assert Timebase(rate).at(0.95) == timecode


@pytest.mark.parametrize(
    "message",
    ["CUBLAS failure 3: the resource allocation failed", "CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED"],
)
def test_each_library_s_want_of_memory_is_recognised(message):
    session = runtime.Session(shipped("silero_vad.onnx"), "cpu")
    session.device = "cuda"
    with pytest.raises(DeviceFull), session._explained():
        raise RuntimeError(message)


def test_an_old_driver_is_named_as_the_cause(monkeypatch):
    driver = SimpleNamespace(cuDriverGetVersion=lambda version: setattr(version._obj, "value", 12_080))
    monkeypatch.setattr(runtime.ctypes, "CDLL", lambda name: driver)
    monkeypatch.setattr(runtime.onnx_runtime(), "get_available_providers", lambda: [runtime.CUDA])
    assert "580 or later" in runtime.choose_device("auto")[1]


def test_workers_fit_on_nodes_with_unequal_gpus():
    assert shares([{"CPU": 8, "GPU": 4}, {"CPU": 32, "GPU": 1}], 5, None) == (5, {"num_cpus": 2, "num_gpus": 1})


@pytest.mark.parametrize(
    ("system", "machine", "newest"),
    [("darwin", "x86_64", "1.23.2"), ("darwin", "arm64", "1.24"), ("linux", "x86_64", "1.24")],
)
def test_each_platform_gets_one_runtime_that_exists_for_it(system, machine, newest):
    needs = map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"])
    platform = {"sys_platform": system, "platform_machine": machine}
    assert [
        newest in x.specifier for x in needs if x.name.startswith("onnxruntime") and x.marker.evaluate(platform)
    ] == [True]
