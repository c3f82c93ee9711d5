"""An index follows its video. Each test runs with the indexes beside the videos, and in an index directory."""

import errno
import json
import os
import shutil
from pathlib import Path

import pytest
from conftest import DEMO, contents, jsonl, run, stored_by_release

import vidid as api
from vidid.chat import batch_label, open_chat
from vidid.errors import InputError
from vidid.media.files import fingerprint
from vidid.models.loader import Models
from vidid.records import Source
from vidid.store.location import indexes_under, locate

LONG = "北" * 82 + "a.mp4"
OPEN = Models.open


@pytest.fixture(params=["beside", "directory"])
def film(request, tmp_path, monkeypatch):
    """The demo in `archive/a`, with an index in which the user has named Eileen. No model may be opened."""
    video = stored_by_release("format-1-0.2", tmp_path / "archive" / "a")
    if request.param == "directory":
        monkeypatch.setenv("VIDID_INDEX_DIR", str(tmp_path / "indexes"))
        place = Path(tmp_path, "indexes", *video.parent.parts[1:])
        place.mkdir(parents=True)
        shutil.move(f"{video}.vidid", place)
    monkeypatch.setattr(Models, "open", lambda *arguments: pytest.fail("a model was opened"))
    assert statuses(video) == ["unchanged"]
    return video


def statuses(*arguments):
    return [result["status"] for result in jsonl(run("index", *arguments, "--json").stdout)]


def name_in(video):
    return api.open_index(video).people[0].name


def indexes(tmp_path):
    return sorted(path.name for path in tmp_path.rglob("*.vidid"))


def carry(video, target, how=shutil.move):
    """With its subtitles."""
    target.parent.mkdir(parents=True, exist_ok=True)
    how(video.with_suffix(".srt"), target.with_suffix(".srt"))
    return Path(how(video, target))


def variant(video, target, name):
    """Another video, with an index of its own in which the first person has this name."""
    carry(video, target, shutil.copy)
    manifest = api.open_index(target).path / "manifest.json"
    with target.open("ab") as file:
        file.write(name.encode())
    old, new = json.loads(manifest.read_text())["source"]["fingerprint"], fingerprint(target)
    for path in (manifest, manifest.with_name("edits.json")):
        path.write_text(path.read_text().replace(old, new))
    people = manifest.with_name("people.jsonl")
    people.write_text(people.read_text().replace("Eileen", name))
    assert statuses(target) == ["unchanged"]
    return target


@pytest.mark.parametrize("place", ["archive/a/new.mp4", "archive/b/demo.mp4", f"far/away/{LONG}"], ids=len)
def test_a_moved_video_takes_its_index_along(film, place, tmp_path):
    before = contents(api.open_index(film).path)
    moved = carry(film, tmp_path / place)
    assert statuses(moved, "--dry-run") == ["unchanged"]
    assert indexes(tmp_path) == ["demo.mp4.vidid"]
    assert jsonl(run("people", "list", moved, "--json").stdout)[0]["name"] == "Eileen"
    assert statuses(moved) == ["unchanged"]
    (folder,) = indexes_under([moved])
    assert (contents(folder), indexes(tmp_path), locate(folder)[0]) == (before, [folder.name], moved)


def test_a_renamed_archive_is_found_even_by_another_user(film, tmp_path, monkeypatch):
    root = (tmp_path / "archive").rename(tmp_path / "collection")
    moved = carry(root / "a" / "demo.mp4", root / "b" / "film.mp4")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "other user"))
    assert statuses(root) == ["unchanged"]
    assert (name_in(moved), indexes(tmp_path)) == ("Eileen", ["film.mp4.vidid"])


def test_a_renamed_archive_can_be_searched_before_it_is_indexed_again(film, tmp_path):
    root = (tmp_path / "archive").rename(tmp_path / "collection")
    assert [locate(folder)[0] for folder in indexes_under([root])] == [root / "a" / "demo.mp4"]


@pytest.mark.models
def test_search_gives_a_hit_once_through_moves_and_copies(film, tmp_path, monkeypatch):
    def where(root):
        hits = jsonl(run("search", '"Eileen stands"', root, "--json").stdout)
        return [(sorted(Path(path).name for path in [hit["video"], *hit["copies"]]), hit["online"]) for hit in hits]

    with monkeypatch.context() as patch:
        patch.setattr(Models, "open", OPEN)
        assert where(tmp_path / "archive") == [(["demo.mp4"], True)]
    root = (tmp_path / "archive").rename(tmp_path / "collection")
    assert where(root) == [(["demo.mp4"], True)]
    moved = carry(root / "a" / "demo.mp4", root / "b" / "moved.mp4")
    carry(moved, root / "c" / "copy.mp4", shutil.copy)
    assert statuses(root) == ["unchanged"] * 2
    assert where(root) == [(["copy.mp4", "moved.mp4"], True)]


def test_an_index_crosses_between_disks(film, tmp_path, monkeypatch):
    rename = Path.rename

    def within_a_folder(path, target):
        if path.parent != target.parent:
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", within_a_folder)
    assert name_in(carry(film, tmp_path / "disk" / "film.mp4")) == "Eileen"
    assert indexes(tmp_path) == ["film.mp4.vidid"]


def test_a_copy_gets_its_own_index_and_each_keeps_its_edits_when_both_move(film, tmp_path):
    original = contents(api.open_index(film).path)
    copy = carry(film, tmp_path / "archive" / "b" / "demo.mp4", shutil.copy)
    assert (statuses(copy), name_in(copy)) == (["unchanged"], "Eileen")
    people = api.open_index(copy).path / "people.jsonl"
    people.write_text(people.read_text().replace("Eileen", "Collins"))
    assert contents(api.open_index(film).path) == original
    first, second = carry(copy, tmp_path / "new" / "1.mp4"), carry(film, tmp_path / "new" / "2.mp4")
    assert statuses(tmp_path / "new") == ["unchanged"] * 2
    assert (name_in(first), name_in(second), len(indexes(tmp_path))) == ("Collins", "Eileen", 2)


@pytest.mark.parametrize("is_own_disk", [True, False])
def test_an_unplugged_disk_loses_nothing_to_a_copy(film, is_own_disk, tmp_path, monkeypatch):
    disk, ismount = tmp_path / "archive", os.path.ismount
    monkeypatch.setattr(os.path, "ismount", lambda path: ismount(path) or (Path(path) == disk and disk.exists()))
    if is_own_disk:
        film = carry(film, film.with_name("on the disk.mp4"))
    folder = api.open_index(film).path
    copy = carry(film, tmp_path / "laptop" / "copy.mp4", shutil.copy)
    disk.rename(tmp_path / "unplugged")
    locate(copy)
    if is_own_disk and "VIDID_INDEX_DIR" in os.environ:
        assert (name_in(film), name_in(copy), folder.exists()) == ("Eileen", "Eileen", True)
    (tmp_path / "unplugged").rename(disk)
    assert (statuses(disk), name_in(film)) == (["unchanged"], "Eileen")


def test_videos_that_take_each_others_names_keep_their_indexes(film, tmp_path):
    other = variant(film, film.with_name("other.mp4"), "Grace")
    third = carry(other, film.with_name("third.mp4"))
    carry(film, other)
    assert statuses(film.parent) == ["unchanged"] * 2
    assert (name_in(other), name_in(third)) == ("Eileen", "Grace")
    assert indexes(tmp_path) == ["other.mp4.vidid", "third.mp4.vidid"]


def test_the_index_of_a_video_that_was_written_over_is_kept_and_not_listed(film, tmp_path):
    other = variant(film, film.with_name("other.mp4"), "Grace")
    saved = carry(other, tmp_path / "backup" / "other.mp4", shutil.copy)
    carry(film, other)
    assert (name_in(other), len(indexes_under([film.parent]))) == ("Eileen", 1)
    assert name_in(saved) == "Grace"


def test_edits_follow_a_video_whose_index_has_gone_to_another(film, tmp_path):
    folder = api.open_index(film).path
    content = fingerprint(film)
    edits = api.open_index(film).folder.edits(content)
    moved = carry(film, tmp_path / "moved" / "demo.mp4")
    manifest = folder / "manifest.json"
    manifest.write_text(manifest.read_text().replace(content, "0" * 32))
    assert edits.people
    assert locate(moved)[1].edits(content) == edits


def test_subtitles_that_stay_behind_still_hold(film, tmp_path):
    moved = Path(shutil.move(film, tmp_path / "alone.mp4"))
    assert statuses(moved) == statuses(moved) == ["unchanged"]
    assert statuses(moved, "--no-subs", "--dry-run") == ["pending"]
    moved.with_suffix(".srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nOther words.\n")
    assert statuses(moved, "--dry-run") == ["pending"]


def test_a_script_that_is_renamed_with_its_video_is_not_taken_for_subtitles(film):
    run("script", "export", film, "-o", film.with_suffix(".en.srt"))
    script = film.with_suffix(".en.srt").rename(film.with_name("new.en.srt"))
    script.write_text(script.read_text().replace("cat", "kitten"))
    assert statuses(carry(film, film.with_name("new.mp4"))) == ["unchanged"]


def test_an_index_does_not_leave_its_index_directory(film, tmp_path):
    with pytest.raises(InputError, match="holds no index"):
        api.open_index(film, index_dir=tmp_path / "another")


def test_batch_answers_are_found_after_the_video_is_renamed(tmp_path):
    old, new = (batch_label(Source(name, 1, 25, None, "0123456789")) for name in ("old.mp4", "new-name.mp4"))
    other = batch_label(Source("new-name.mp4", 1, 25, None, "9876543210"))
    for label in (old, other):
        (tmp_path / f"{label}.cast.answers.jsonl").write_text(json.dumps({"custom_id": label, "error": "none"}))
    assert list(open_chat(f"batch:{tmp_path}", None, False, new, Models()).received()) == [old]


def test_a_name_with_no_room_for_the_suffix_has_an_index_of_its_own_and_is_published(released, tmp_path):
    locate(released)
    video = carry(released, tmp_path / "in" / LONG)
    sister = Path(shutil.copy(DEMO, video.with_name(LONG.replace("a.", "b."))))
    assert len(os.fsencode(LONG)) == 251
    assert locate(video)[1].path != locate(sister)[1].path
    video = video.parent.rename(tmp_path / "moved") / LONG
    assert [locate(folder)[0] for folder in indexes_under([video])] == [video]
    (page,) = run("publish", video, "-o", tmp_path / "site", "--no-voice", "--draft").stdout.splitlines()
    assert Path(page, "video.mp4").is_file()
