"""Kill `vidid index` at random moments, run it again, and compare the files with an undisturbed run's.

    python benchmarks/kill_and_resume.py VIDEO WORK_FOLDER KILLS [FLAG...]

Up to five runs in a row are killed on one index, each going on from the last.
Every second index starts from a finished one with a name given, and is forced.
"""

import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

PYTHON_STARTS = 0.5
"""Seconds within which Ctrl-C may reach Python before any of vidid has run, and so show Python's traceback."""


def vidid(*arguments: object, kill_after: float | None = None, how: int = signal.SIGKILL) -> bool:
    """Whether it finished."""
    command = [sys.executable, "-m", "vidid", *map(str, arguments), "--quiet"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            complaints = process.communicate(timeout=kill_after)[1]
        except subprocess.TimeoutExpired:
            process.send_signal(how)
            complaints = process.communicate()[1]
            assert "Traceback" not in complaints, complaints
            return False
    assert process.returncode == 0, complaints
    return True


def files(folder: Path) -> dict[Path, bytes]:
    paths = (path for path in folder.rglob("*") if path.is_file() and path.name != "manifest.json")
    return {path.relative_to(folder): path.read_bytes() for path in paths}


def main(video: Path, work: Path, kills: int, flags: list[str]) -> None:
    shutil.rmtree(work, ignore_errors=True)
    plain, named, chance = work / "plain", work / "named", random.Random(0)
    began = time.perf_counter()
    vidid("index", video, "--index-dir", plain, *flags)
    seconds = time.perf_counter() - began
    vidid("people", "name", video, "PERSON1", "Ada", "--index-dir", shutil.copytree(plain, named))
    killed = indexes = 0
    while killed < kills:
        indexes += 1
        trial, expected, force = work / "trial", (named, plain)[indexes % 2], [] if indexes % 2 else ["--force"]
        shutil.rmtree(trial, ignore_errors=True)
        if force:
            shutil.copytree(named, trial)
        command = ["index", video, "--index-dir", trial, *flags]
        for attempt in range(min(5, kills - killed)):
            how = chance.choice([signal.SIGKILL] * 3 + [signal.SIGINT])
            delay = chance.uniform(0.03, 0.6 if attempt else 0.95) * seconds
            if vidid(*command, *force, kill_after=max(delay, PYTHON_STARTS * (how == signal.SIGINT)), how=how):
                break
            killed += 1
        vidid(*command, *force)
        differing = {name for name, _ in files(trial).items() ^ files(expected).items()}
        assert not differing, differing
    print(f"{killed} runs were killed, on {indexes} indexes, and each index ended as if undisturbed")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]), sys.argv[4:])
