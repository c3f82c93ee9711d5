"""vidid beside the cost of decoding and its fastest peers: the table in docs/speed.md.

    pip install -e '.[dev,benchmarks]' && vidid models prepare
    python benchmarks/speed.py VIDEO WORK_FOLDER [--llama SERVER GGUF MMPROJ] [--faster-whisper PYTHON MODEL_FOLDER]

Nothing else should be running. `balanced` and `best` go on from the index that `no-describe` has made, and its time is
added to theirs. `tenfold`, which indexes the video played ten times over, runs only if `--only` names it.
Shots are scored too if reel.py has left a list of cuts beside the video.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import imageio_ffmpeg

import vidid
from vidid.media.container import probe
from vidid.store.location import locate

SHOTS = """
import sys; from vidid.picture.sampling import shot_starts; from vidid.media.video import read_frames
print(shot_starts(read_frames(sys.argv[1], print))[1:])
"""
SCENEDETECT = """
import sys, scenedetect as s
print([start.seconds for start, _ in s.detect(sys.argv[1], s.AdaptiveDetector())[1:]])
"""
FFMPEG = [imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", "-y"]
START_UPS, START_UP_RUNS = ("help", "people", "export", "check"), 9
PEERS = ("describe", "llama", "transcribe", "faster_whisper")
TOLERANCE = 0.1
"""Seconds by which a cut may be off."""


def measure(*command: object) -> tuple[float, float, str]:
    """Seconds, peak gigabytes, and what it printed."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    began = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True, env=environment) as process:
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return time.perf_counter() - began, usage.ru_maxrss * 1024 / 1e9, printed.strip()


def scored(found: list[float], true: list[float]) -> str:
    right = sum(any(abs(cut - each) <= TOLERANCE for each in found) for cut in true)
    return f"{right} of {len(true)} cuts and {len(found) - right} false, F1 {2 * right / (len(found) + len(true)):.3f}"


def remark(name: str, printed: str, video: Path) -> str:
    if name in {"balanced", "best", "fast", "tenfold", "baseline", "no-describe"}:
        index = vidid.open_index(printed)
        stages = {stage: run.seconds for stage, run in index.manifest.stages.items() if run.seconds >= 0.1}
        return f"{stages}" + ("" if name == "no-describe" else f", {len(index.descriptions)} lines")
    if name in {"shots", "scenedetect"} and (cuts := video.with_suffix(".cuts.json")).exists():
        return scored(json.loads(printed), json.loads(cuts.read_text()))
    return ""


def tenfold(video: Path, work: Path) -> Path:
    work.mkdir(parents=True, exist_ok=True)
    measure(*FFMPEG, "-stream_loop", 9, "-i", video, "-c", "copy", longer := work / f"tenfold{video.suffix}")
    if (subtitles := video.with_suffix(".srt")).exists():
        import pysubs2

        every = pysubs2.SSAFile()
        for turn in range(10):
            (own := pysubs2.load(str(subtitles))).shift(s=turn * probe(longer).duration / 10)
            every += own
        every.save(str(longer.with_suffix(".srt")))
    return longer


def main(video: Path, work: Path, device: str, only: list[str], llama: list[str], faster_whisper: list[str]) -> None:
    python, peers, own = sys.executable, Path(__file__).with_name("peers.py"), work / "balanced"
    tool, folder = [python, "-m", "vidid"], locate(video, own)[1].path
    index = [*tool, "index", "--quiet", "--describer", "small", "--device", device, "--index-dir"]
    commands = {
        "floor": [*FFMPEG, "-i", video, "-an", "-f", "null", "-"],
        "scenedetect": [python, "-c", SCENEDETECT, video],
        "shots": [python, "-c", SHOTS, video],
        "no-describe": [*index, own, video, "--no-describe", "--force"],
        "balanced": [*index, own, video, "--describe"],
        "fast": [*index, work / "fast", video, "--preset", "fast", "--force"],
        "best": [*index, work / "best", video, "--preset", "best"],
        "baseline": [python, peers.with_name("baseline.py"), *index[len(tool) :], work / "baseline", video, "--force"],
        "describe": [python, peers, "describe", folder / "keyframes"],
        "llama": llama and [python, peers, "llama", folder / "keyframes", *llama],
        "transcribe": [python, peers, "transcribe", video],
        "faster_whisper": faster_whisper and [faster_whisper[0], peers, "faster_whisper", video, faster_whisper[1]],
        "help": [*tool, "--help"],
        "people": [*tool, "people", "list", folder],
        "export": [*tool, "script", "export", folder],
        "check": [*tool, "check", folder / "descriptions.srt", "--video", folder],
        "tenfold": "tenfold" in only and [*index, work / "tenfold", tenfold(video, work), "--force"],
    }
    before, length = 0.0, probe(video).duration
    for name, command in commands.items():
        if command and (name in only or not only):
            if name == "best":
                shutil.rmtree(work / "best", ignore_errors=True)
                shutil.copytree(own, work / "best")
            runs = sorted(measure(*command) for _ in range(START_UP_RUNS if name in START_UPS else 1))
            seconds, gigabytes, printed = runs[len(runs) // 2]
            before = seconds if name == "no-describe" else before
            seconds = float(printed) if name in PEERS else seconds + before * (name in {"balanced", "best"})
            figures = f"{seconds:8.2f} s {seconds / length:5.2f} of its length {gigabytes:5.2f} GB"
            print(f"{name:14} {figures}  {remark(name, printed, video)}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("video", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    parser.add_argument("--only", nargs="+", default=[])
    parser.add_argument("--llama", nargs=3, default=[])
    parser.add_argument("--faster-whisper", nargs=2, default=[])
    main(**vars(parser.parse_args()))
