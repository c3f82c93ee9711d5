"""Many videos, in several processes and on Ray."""

import subprocess
import sys
import time

import psutil
import pytest
from conftest import DEMO, QUICK, contents, ffmpeg, jsonl, run

from vidid.batch.sharing import WorkerLost, share_out
from vidid.batch.work import Done


def test_a_video_that_kills_every_worker_fails_alone(tmp_path):
    def worker(video):
        if video.name == "poison":
            raise WorkerLost
        return Done.failed(video, "done")

    results = [each.result for each in share_out([tmp_path / name for name in ("a", "poison", "b")], [worker] * 2)]
    assert [each.error.rpartition(": ")[2][:14] for each in results] == ["done", "3 workers died", "done"]


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    """Two videos of one name, a bad file and a link that loops, with what one process makes of them."""
    home = tmp_path_factory.mktemp("batch")
    for folder, start in (("a", 3), ("b", 8)):
        (home / "in" / folder).mkdir(parents=True)
        ffmpeg("-ss", start, "-t", 4, "-i", DEMO, home / "in" / folder / "clip.mp4")
    (home / "in" / "a" / "bad.mp4").write_text("words")
    (home / "in" / "b" / "loop").symlink_to(home / "in")
    planned = run("index", home / "in", "--index-dir", home / "one", "--dry-run", "--json", status=3)
    assert [each["status"] for each in jsonl(planned.stdout)] == ["failed", "pending", "pending"]
    result = run("index", home / "in", *QUICK, "--index-dir", home / "one", "--quiet", status=3)
    assert result.stderr.splitlines()[-2:] == ["3 videos: 2 indexed, 1 failed", f"  {home}/in/a/bad.mp4"]
    return home / "in", contents(home / "one")


@pytest.mark.models
@pytest.mark.parametrize(
    "flags",
    [["--jobs", "2"], pytest.param(["--cluster", "local", "--jobs", "2"], marks=pytest.mark.thorough)],
    ids=["jobs", "ray"],
)
def test_a_worker_killed_in_mid_run_loses_nothing(archive, flags, tmp_path):
    command = [
        sys.executable,
        "-m",
        "vidid",
        "index",
        archive[0],
        *QUICK,
        "--json",
        "--index-dir",
        tmp_path / "out",
    ]
    with psutil.Popen([*map(str, command), *flags], stdout=subprocess.PIPE, text=True) as process:
        while not (busy := holders_of_a_lock(process)):
            assert process.poll() is None
            time.sleep(0.2)
        family = process.children(recursive=True)
        listening = [each.laddr.ip for child in family for each in child.net_connections() if each.status == "LISTEN"]
        reporters = [child.environ() for child in family if any("dashboard.py" in each for each in child.cmdline())]
        assert all(each["http_proxy"].startswith("http://127.0.0.1:") for each in reporters)
        assert bool(reporters) == ("--cluster" in flags)
        busy[0].kill()
        printed = process.stdout.read()
    assert all(address.endswith("127.0.0.1") or address == "::1" for address in listening)
    assert (process.wait(), [each["status"] for each in jsonl(printed)]) == (3, ["failed", "indexed", "indexed"])
    assert contents(tmp_path / "out") == archive[1]


def holders_of_a_lock(process):
    try:
        family = process.children(recursive=True)
        return [child for child in family if any(each.path.endswith("work/lock") for each in child.open_files())]
    except psutil.NoSuchProcess:
        return []
