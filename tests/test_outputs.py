"""No output replaces a video, its subtitles or a file of an index. The index is a copy, made somewhere else."""

import os
import shutil

import pytest
from conftest import DEMO, ROOT, contents, ffmpeg, run

COMMANDS = {
    "search": ["search", "cat", "f", "--format", "m3u"],
    "report": ["report", "f/demo.mp4"],
    "export": ["script", "export", "f/demo.mp4.vidid", "--format", "srt"],
    "convert": ["script", "export", "draft.txt", "--format", "srt"],
    "describe": ["describe", "f/demo.mp4", "--format", "vtt"],
    "fillin": ["fillin", "--script", "draft.txt", "--format", "srt"],
    "train": ["train", "fillin", "--corpora", "f"],
}
TARGETS = [
    "f/demo.mp4",
    "f/../f/./demo.mp4",
    "linked/demo.mp4",
    "soft.txt",
    "hard.txt",
    "other.mkv",
    "f/demo.srt",
    "f/demo.fr.vtt",
    "soft.srt",
    "f/demo.mp4.vidid/edits.json",
    "f/demo.mp4.vidid/Shots.jsonl",
    "linked/demo.mp4.vidid/keyframes/000001.jpg",
    "inside/work/cues.jsonl",
]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    (home := tmp_path / "home").mkdir()
    monkeypatch.chdir(home)
    shutil.copytree(ROOT / "tests" / "format-1", "f")
    for source, name in ((DEMO, "f/demo.mp4"), (DEMO.with_suffix(".srt"), "f/demo.srt"), (DEMO, "other.mkv")):
        shutil.copy(source, name)
    (home / "f/demo.fr.vtt").write_text("WEBVTT\n\n00:01.000 --> 00:02.000\nBonjour.\n")
    (home / "draft.txt").write_text("00:00:01.000 - 00:00:03.000  SOMEONE waves.\n")
    for name, target in {"linked": "f", "soft.txt": "f/demo.mp4", "soft.srt": "f/demo.srt"}.items():
        (home / name).symlink_to(target)
    (home / "inside").symlink_to("f/demo.mp4.vidid")
    os.link("f/demo.mp4", "hard.txt")
    return home


@pytest.mark.parametrize("command", COMMANDS)
def test_what_would_be_lost_is_refused_however_it_is_spelt(command, home):
    before = contents(home)
    for target in TARGETS:
        assert "would be lost" in run(*COMMANDS[command], "-o", target, status=2).stderr, target
        if target != "hard.txt" or "f/demo.mp4" in COMMANDS[command]:  # it is known for a video only through its index
            assert "would be lost" in run(*COMMANDS[command], "-o", target, "--overwrite", status=2).stderr, target
    assert contents(home) == before


@pytest.mark.parametrize("original", ["f/demo.srt", "f/demo.mp4.vidid/edits.json"])
def test_a_hard_link_to_the_subtitles_or_the_edits_is_refused(original):
    os.link(original, "twin.txt")
    assert "would be lost" in run(*COMMANDS["export"], "-o", "twin.txt", "--overwrite", status=2).stderr


@pytest.mark.parametrize("name", ["f/demo.en.vtt", "f/demo.ad.vtt", "f/demo.mp4.vidid/mine.vtt", "new.vtt"])
def test_our_own_script_can_be_written_again_and_is_no_dialogue_after_a_move(name, home):
    run("script", "export", "f/demo.mp4", "-o", name)
    (home / "f").rename("g")
    run("script", "export", "g/demo.mp4", "-o", name.replace("f/", "g/"))
    assert "up to date" in run("index", "g/demo.mp4", "--dry-run").stderr


@pytest.mark.parametrize("command", ["report", "export", "convert", "describe"])
def test_a_file_is_replaced_only_if_it_is_empty_or_as_vidid_wrote_it(command, home):
    write, path = [*COMMANDS[command], "-o", "notes.txt"], home / "notes.txt"
    path.write_text("Buy milk.")
    assert "is already there" in run(*write, status=2).stderr
    assert path.read_text() == "Buy milk."
    path.write_text("")
    run(*write)
    run(*write)
    path.write_text(edited := f"{path.read_text()}A line of mine.")
    assert "has been changed since" in run(*write, status=2).stderr
    assert path.read_text() == edited
    run(*write, "--overwrite")
    assert "mine" not in path.read_text()


def test_a_copy_that_the_user_has_put_by_is_not_ours_to_replace():
    run(*COMMANDS["export"], "-o", "script.srt")
    shutil.copy("script.srt", "kept.srt")
    run(*COMMANDS["export"], "-o", "kept.srt", status=2)


def test_not_even_overwrite_replaces_the_script_that_is_being_read():
    run(*COMMANDS["export"], "-o", "script.srt")
    assert "reads" in run("script", "export", "script.srt", "-o", "script.srt", "--overwrite", status=2).stderr


@pytest.mark.models
def test_corrected_captions_are_kept_until_overwrite_is_given(home):
    ffmpeg("-f", "lavfi", "-i", "testsrc=d=1:s=64x48", "-f", "lavfi", "-i", "sine=d=1", "a.mp4")
    run("transcribe", "a.mp4", "-o", "a.srt")
    (home / "a.srt").write_text("1\n00:00:00,000 --> 00:00:01,000\n[a tone]\n")
    assert "--overwrite" in run("transcribe", "a.mp4", "-o", "a.srt", status=2).stderr
    run("transcribe", "a.mp4", "-o", "a.srt", "--overwrite")
    assert (home / "a.srt").read_text() == ""


@pytest.mark.models
def test_narration_replaces_its_own_earlier_film_and_no_other(home):
    narrate = ["narrate", "f/demo.mp4", "--script", "draft.txt", "-o"]
    for target in ("linked/demo.mp4", "other.mkv"):
        assert "would be lost" in run(*narrate, target, status=2).stderr
    for _ in range(2):
        run(*narrate, "told.mp4")
