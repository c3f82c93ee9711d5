"""vidid beside the cost of decoding, PySceneDetect and a do-it-yourself pipeline: the figures in docs/speed.md.

    pip install -e '.[dev,benchmarks]' && vidid models prepare
    python benchmarks/speed.py VIDEO WORK_FOLDER [--device cuda] [--only NAME...] [--preset PRESET]

Nothing else should be running.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

import imageio_ffmpeg

import vidid

SHOTS = """
import sys; from vidid.extract.sampling import shot_starts; from vidid.media.video import read_frames
shot_starts(read_frames(sys.argv[1], print))
"""
SCENEDETECT = "import sys, scenedetect as s; s.detect(sys.argv[1], s.AdaptiveDetector())"


def measure(*command: object) -> tuple[float, float, str]:
    """Seconds, peak gigabytes, and what it printed."""
    began = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return time.perf_counter() - began, usage.ru_maxrss / 1e6, printed.strip()


def main(video: Path, work: Path, device: str, preset: str, only: list[str] | None) -> None:
    python, times = sys.executable, {}
    index = [python, "-m", "vidid", "index", video, "--quiet", "--device", device, "--preset", preset, "--index-dir"]
    commands = {
        "floor": [imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", "-i", video, "-an", "-f", "null", "-"],
        "scenedetect": [python, "-c", SCENEDETECT, video],
        "shots": [python, "-c", SHOTS, video],
        "no-describe": [*index, work / "undescribed", "--no-describe", "--force"],
        "index": [*index, work, "--force"],
        "baseline": [python, Path(__file__).with_name("baseline.py"), video],
        "python": [python, "-c", "pass"],
        "help": [python, "-m", "vidid", "--help"],
        "unchanged": [*index, work],
    }
    for name, command in ((name, each) for name, each in commands.items() if not only or name in only):
        command += [vidid.open_index(video, index_dir=work).path, device] if name == "baseline" else []
        runs = sorted(measure(*command) for _ in range(9 if name in {"python", "help", "unchanged"} else 1))
        times[name], gigabytes, printed = runs[len(runs) // 2]
        if name == "index":
            stages = vidid.open_index(printed).manifest.stages
            printed = str({stage: run.seconds for stage, run in stages.items() if run.seconds >= 0.1})
        print(
            f"{name:12} {times[name]:8.3f} s {gigabytes:5.2f} GB  {printed * (name in {'index', 'baseline'})}",
            flush=True,
        )
    ratios = "baseline/index index/floor no-describe/floor shots/scenedetect help/python unchanged/python"
    for first, second in (each.split("/") for each in ratios.split()):
        if first in times and second in times:
            print(f"{first} / {second}: {times[first] / times[second]:.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("video", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    parser.add_argument("--preset", default="balanced")
    parser.add_argument("--only", nargs="+")
    main(**vars(parser.parse_args()))
