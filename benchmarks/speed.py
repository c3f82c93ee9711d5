"""vidid beside the cost of decoding, PySceneDetect and a do-it-yourself pipeline: the figures in docs/speed.md.

    pip install -e '.[dev,benchmarks]' && vidid models prepare
    python benchmarks/speed.py VIDEO WORK_FOLDER [--device cuda] [--preset PRESET] [--rounds N] [--only NAME...]

Nothing else should be running. Each round runs every command in turn, and the medians are compared.
`tenfold`, which indexes the video played ten times over, runs only if it is named.
Shots are scored too if reel.py has left a list of cuts beside the video.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

import imageio_ffmpeg

import vidid

SHOTS = """
import sys; from vidid.picture.sampling import shot_starts; from vidid.media.video import read_frames
print(shot_starts(read_frames(sys.argv[1], print))[1:])
"""
SCENEDETECT = """
import sys, scenedetect as s
print([start.seconds for start, _ in s.detect(sys.argv[1], s.AdaptiveDetector())[1:]])
"""
FFMPEG = [imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", "-y"]
START_UPS, START_UP_RUNS = ("python", "help", "unchanged"), 9
RATIOS = "baseline/index index/floor no-describe/floor shots/scenedetect tenfold/index help/python unchanged/python"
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
    if name in {"index", "tenfold"}:
        index = vidid.open_index(printed)
        stages = {stage: run.seconds for stage, run in index.manifest.stages.items() if run.seconds >= 0.1}
        return f"{stages}, {len(index.descriptions)} lines"
    if name in {"shots", "scenedetect"} and (cuts := video.with_suffix(".cuts.json")).exists():
        return scored(json.loads(printed), json.loads(cuts.read_text()))
    return printed if name == "baseline" else ""


def tenfold(video: Path, work: Path) -> Path:
    from vidid.media.container import probe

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


def main(video: Path, work: Path, device: str, preset: str, rounds: int, only: list[str] | None) -> None:
    python, times, peaks = sys.executable, defaultdict(list), defaultdict(list)
    index = [python, "-m", "vidid", "index", "--quiet", "--device", device, "--preset", preset, "--index-dir"]
    commands = {
        "floor": [*FFMPEG, "-i", video, "-an", "-f", "null", "-"],
        "scenedetect": [python, "-c", SCENEDETECT, video],
        "shots": [python, "-c", SHOTS, video],
        "no-describe": [*index, work / "undescribed", video, "--no-describe", "--force"],
        "index": [*index, work, video, "--force"],
        "baseline": [python, Path(__file__).with_name("baseline.py"), video, work, device],
        "python": [python, "-c", "pass"],
        "help": [python, "-m", "vidid", "--help"],
        "unchanged": [*index, work, video],
    }
    if only and "tenfold" in only:
        commands["tenfold"] = [*index, work, tenfold(video, work), "--force"]
    for name in [name for name in commands if not only or name in only] * rounds:
        runs = sorted(measure(*commands[name]) for _ in range(START_UP_RUNS if name in START_UPS else 1))
        seconds, gigabytes, printed = runs[len(runs) // 2]
        times[name].append(seconds)
        peaks[name].append(gigabytes)
        print(f"{name:12} {seconds:8.3f} s {gigabytes:5.2f} GB  {remark(name, printed, video)}", flush=True)
    for first, second in (each.split("/") for each in RATIOS.split()):
        if first in times and second in times:
            ratios = (median(each[first]) / median(each[second]) for each in (times, peaks))
            print("{} / {}: {:.2f} in time, {:.2f} in memory".format(first, second, *ratios))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("video", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    parser.add_argument("--preset", default="balanced")
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--only", nargs="+")
    main(**vars(parser.parse_args()))
