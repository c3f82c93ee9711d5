"""Whatever stops a run, the last good results and the edits are intact, and the same command completes."""

import errno
import os
import shutil
import signal
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest
from conftest import DEMO, QUICK, ROOT, contents, ffmpeg, run

import vidid as api
from vidid.editing.session import EditSession
from vidid.picture import sampling
from vidid.progress import Reporter
from vidid.store.journal import Journal
from vidid.store.writer import Staging

pytestmark = pytest.mark.models


@pytest.fixture
def clip(tmp_path):
    return ffmpeg("-ss", 3.5, "-t", 3, "-i", DEMO, "-s", "320x240", tmp_path / "clip.mp4")


def test_runs_killed_at_random_end_as_if_undisturbed(clip, tmp_path):
    command = [sys.executable, ROOT / "benchmarks" / "kill_and_resume.py", clip, tmp_path / "work", "3", *QUICK]
    result = subprocess.run(command, capture_output=True, text=True)
    assert "3 runs were killed" in result.stdout, result.stderr


INTERRUPTED = """
import atexit, signal, sys

def interrupt():
    signal.raise_signal(signal.SIGINT)

class Doomed:
    def __del__(self):
        interrupt()

def loading():
    try:
        interrupt()
    except KeyboardInterrupt as error:
        raise ImportError("initialization failed") from error

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(lambda event, arguments: event == "import" and arguments[0] == {module!r} and {action})
from vidid.cli import main
main()
"""


@pytest.mark.parametrize(
    ("module", "action"),
    [
        ("typer", "interrupt()"),
        ("vidid.settings", "interrupt()"),
        ("onnxruntime", "interrupt()"),
        ("onnxruntime", "loading()"),
        ("typer", "Doomed()"),
        ("typer", "atexit.register(interrupt)"),
    ],
)
def test_ctrl_c_is_quiet_and_obeyed_wherever_it_lands(module, action):
    program = INTERRUPTED.format(module=module, action=action)
    result = subprocess.run([sys.executable, "-c", program, "doctor"], capture_output=True, text=True)
    assert (result.returncode in (130, -signal.SIGINT), result.stderr) == (True, "")


def test_ctrl_c_in_a_loading_library_stops_the_batch_and_fails_no_video(clip):
    program = INTERRUPTED.format(module="onnxruntime", action="loading()")
    result = subprocess.run([sys.executable, "-c", program, "index", clip, "-q"], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (130, "")


def test_a_stop_at_any_write_of_an_edit_loses_nothing(demo, tmp_path, monkeypatch):
    """Every file is put in place by a rename, so stopping before each one in turn covers every state on disk."""
    folder, rename = Path(f"{demo}.vidid"), Path.replace
    run("people", "name", demo, "PERSON2", "Grace")
    start = shutil.copytree(folder, tmp_path / "start")
    run("describe", demo, "--ids", "film")
    expected = contents(folder)
    for stop in count():
        shutil.rmtree(folder)
        shutil.copytree(start, folder)
        calls = count()

        def replace(path, target, calls=calls, stop=stop):
            if next(calls) == stop:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return rename(path, target)

        with monkeypatch.context() as patched:
            patched.setattr(Path, "replace", replace)
            try:
                api.index(demo, ids="film")
                break
            except api.InputError as error:
                message = str(error)
        assert "No space left on device). Make room" in message
        assert api.open_index(demo).descriptions
        api.index(demo, ids="film")
        assert contents(folder) == expected
    assert stop > 8


@pytest.mark.parametrize("suffix", [".mp4", pytest.param(".ts", marks=pytest.mark.thorough)])
def test_a_long_film_resumes_near_where_it_stopped(suffix, tmp_path, monkeypatch):
    """The stop comes in the middle of a shot, which is long enough to be scanned in parts."""
    film = ffmpeg("-ss", 10, "-i", DEMO, "-vf", "setpts=2*PTS,fps=4,scale=320:240", "-g", 8, tmp_path / f"film{suffix}")
    monkeypatch.setattr(sampling, "PART_SECONDS", 6)
    flags, saved, save = ["--face-rate", "0.5", *QUICK], [], Staging.picture
    if suffix == ".ts":
        monkeypatch.setattr("vidid.picture.resuming.mark_of", lambda frame: None)  # as if the seek had gone wrong
    run("index", film, *flags, "--index-dir", tmp_path / "whole")

    def picture(staging, name, image):
        saved.append(name)
        if name == "portraits/000002.jpg" and saved.count(name) == 1:
            raise KeyboardInterrupt
        save(staging, name, image)

    monkeypatch.setattr(Staging, "picture", picture)
    run("index", film, *flags, "--index-dir", tmp_path / "broken", status=130)
    assert "Going on from 14 s" in run("index", film, *flags, "--index-dir", tmp_path / "broken").stderr
    assert saved.count("keyframes/000001.jpg") == 1
    assert contents(tmp_path / "broken") == contents(tmp_path / "whole")


def test_a_journal_keeps_pieces_in_any_order_and_drops_one_that_was_cut_short(tmp_path):
    journal = Journal(path := tmp_path / "journal", list[int])
    journal["second"], journal["first"], journal["third"] = [2], [1], [3]
    path.write_bytes(path.read_bytes()[:-2])
    Journal(path, list[int])["fourth"] = [4]
    assert list(map(Journal(path, list[int]).get, ["first", "second", "third", "fourth"])) == [[1], [2], None, [4]]


def test_an_edit_on_a_full_disk_changes_nothing_wherever_the_room_runs_out(released, tmp_path, monkeypatch):
    folder, sync = Path(f"{released}.vidid"), os.fsync
    (tmp_path / "mine.txt").write_text("00:00:01.600 - 00:00:03.600  A flag hangs.\n")
    run("script", "import", released, tmp_path / "mine.txt")

    def state():
        files = {name: content for name, content in contents(folder).items() if "staging" not in name}
        return files, api.open_index(released).manifest

    before = state()
    for room in count():
        calls = count()

        def fsync(file, calls=calls, room=room):
            if next(calls) >= room:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            sync(file)

        monkeypatch.setattr(os, "fsync", fsync)
        try:
            EditSession(api.open_index(released), Reporter()).undo_script()
            break
        except api.InputError:
            assert state() == before
    assert room >= 7
    assert [x.text for x in api.open_index(released).descriptions if x.origin == "user"] == [
        "Eileen smiles beside a flag."
    ]


def test_of_two_runs_on_one_video_one_does_the_work(clip):
    command = [sys.executable, "-m", "vidid", "index", clip, *QUICK, "--json"]
    both = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) for _ in range(2)]
    assert sorted("unchanged" in each.communicate()[0] for each in both) == [False, True]
    assert [each.returncode for each in both] == [0, 0]


def test_edits_wait_for_their_own_video_when_another_takes_its_name(demo, clip):
    run("people", "name", demo, "PERSON1", "Eileen")
    demo.write_bytes(clip.read_bytes())
    assert "made on another video" in run("extract", demo, "--preset", "fast").stderr
    assert [each.name for each in api.open_index(demo).people] == [None, None]
    run("people", "name", demo, "PERSON2", "Grace")
    shutil.copy(DEMO, demo)
    run("extract", demo)
    assert [each.name for each in api.open_index(demo).people] == ["Eileen", None]


@pytest.mark.parametrize(
    ("text", "cause"), [('{"format": 1, "finger', "holds your edits"), ('{"format": 3}', "Upgrade")]
)
def test_edits_that_cannot_be_read_are_never_written_over(demo, text, cause):
    edits = Path(f"{demo}.vidid", "edits.json")
    edits.write_text(text)
    for command in (["index", demo, "--force"], ["people", "name", demo, "PERSON1", "Al"]):
        assert cause in run(*command, status=3).stderr
    assert edits.read_text() == text


def test_two_videos_with_one_stem_and_awkward_names_each_get_their_index(clip, tmp_path, monkeypatch):
    names = ["-né: 映画 1.mp4", "-né: 映画 1.mkv"]
    monkeypatch.chdir(tmp_path)
    for name, start in zip(names, (0, 2), strict=True):
        ffmpeg("-ss", start, "-i", clip, "-frames:v", 1, tmp_path / name)
    (tmp_path / "-né: 映画 1.srt").write_text("1\n00:00:00,000 --> 00:00:01,000\nHello.\n")
    assert run("index", *QUICK, "--", *names).stdout.splitlines() == [f"{tmp_path / name}.vidid" for name in names]
    first, second = (api.open_index(name) for name in names)
    assert first.tracks != second.tracks
    assert [(len(each.shots), each.speech[0].text) for each in (first, second)] == [(1, "Hello.")] * 2
