"""People who are in several videos."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import jsonl, run, stored_by_release
from msgspec.structs import replace

import vidid as api
from vidid.archive.reencoding import face_paths, same_people
from vidid.records import Face, Person, Source, Track
from vidid.search.recurring import Member, grouped
from vidid.store import layout


def member(film, angle, name=None, seconds=10, embedder="a", person="PERSON1"):
    """Faces 0.3 apart in angle are within reach, and 0.6 apart are not."""
    known = Person(person, name, None, [], "", seconds, "")
    source = Source(film, 10 * ord(film), 25, None, film)
    return Member(Path(film), Path(film), source, known, np.array([np.cos(angle), np.sin(angle)]), embedder, 0.08)


def films_of(*members):
    return ["".join(str(one.video) for one in group.members) for group in grouped(members)]


def test_a_chain_of_likenesses_is_not_one_person():
    assert films_of(member("a", 0, seconds=30), member("b", 0.3, seconds=20), member("c", 0.6)) == ["ab", "c"]


def test_like_faces_stay_apart_in_one_film_under_two_names_and_from_two_embedders():
    assert films_of(member("a", 0), member("a", 0, person="PERSON2")) == ["a", "a"]
    assert films_of(member("a", 0, "Ann"), member("b", 0, "Bea"), member("c", 0, "Dr. Ann Lee")) == ["ac", "b"]
    assert films_of(member("a", 0), member("b", 0, embedder="b")) == ["a", "b"]


def walk(person, seed, step=0.02, noise=0.0, phase=0.0):
    """Ten seconds of a face that wanders, seen twice a second."""
    path = 0.4 + np.random.default_rng(seed).normal(0, step, (21, 2)).cumsum(axis=0)
    times = np.arange(20) / 2 + phase
    places = np.column_stack([np.interp(times, np.arange(21) / 2, axis) for axis in path.T])
    places += np.random.default_rng(len(person)).normal(0, noise, places.shape)
    faces = [
        Face(time, (x, y, x + 0.2, y + 0.2), 1) for time, (x, y) in zip(times.tolist(), places.tolist(), strict=True)
    ]
    return Track(seed, 1, person, 0, 10, faces)


def test_a_face_is_known_by_its_path_unless_it_stands_still():
    again = [walk("one", 2, noise=0.002, phase=0.1), walk("other", 1, noise=0.002, phase=0.1), walk("third", 3)]
    assert same_people(face_paths([walk("A", 1), walk("B", 2)]), face_paths(again)) == {"A": "other", "B": "one"}
    assert same_people(face_paths([walk("A", 1, 0, 0.002)]), face_paths([walk("stranger", 2, 0, 0.002)])) == {}


def as_another_film(video):
    """Makes a copy's index that of a file that is offline, and whose faces look different."""
    index = api.open_index(video)
    manifest = json.loads((index.path / "manifest.json").read_text())
    fingerprint = manifest["source"]["fingerprint"]
    (index.path / "manifest.json").write_text(json.dumps(manifest).replace(fingerprint, "another"))
    (index.path / "edits.json").unlink()
    (index.path / "people.jsonl").write_bytes(layout.PEOPLE.encode([replace(one, name=None) for one in index.people]))
    vectors = index.folder.read(layout.TRACK_VECTORS)
    np.save(index.path / layout.TRACK_VECTORS.name, np.roll(vectors, 1, axis=-1))
    video.unlink()
    return index.path


@pytest.mark.parametrize(("seed", "is_reencoded"), [(1, True), (2, False)])
def test_a_name_is_suggested_in_a_re_encode_and_not_in_another_film_as_long(seed, is_reencoded, tmp_path):
    named, other = (stored_by_release("format-1", tmp_path / name) for name in "ab")
    run("people", "name", named, "PERSON2", "Grace")
    other = as_another_film(other)
    for folder, first in ((Path(f"{named}.vidid"), walk("PERSON2", 1)), (other, walk("PERSON1", seed, noise=0.002))):
        tracks = api.open_index(folder).tracks
        (folder / "tracks.jsonl").write_bytes(
            layout.TRACKS.encode([first, *(replace(x, person=None) for x in tracks[1:])])
        )
    first, _ = jsonl(run("people", "list", other, "--json").stdout)
    assert [offer["name"] for offer in first["suggestions"]] == (["Grace"] if is_reencoded else [])
    assert ("Grace?\t" in run("people", "list", tmp_path).stdout) == is_reencoded


def test_a_name_is_suggested_for_the_same_face_only_from_the_same_networks(tmp_path):
    named, other = (stored_by_release("format-1", tmp_path / name) for name in "ab")
    run("people", "name", named, "PERSON2", "Grace")
    assert "Grace?" in run("people", "list", other).stdout
    np.save(f"{other}.vidid/work/recogniser_vectors.npy", np.eye(2)[[0, 1, 0]])
    assert "Grace?" not in run("people", "list", other).stdout


def test_a_group_is_listed_with_portraits_and_named_once(tmp_path):
    videos = [stored_by_release("format-1", tmp_path / name) for name in "ab"]
    rows = [line.split("\t") for line in run("people", "list", tmp_path).stdout.splitlines()]
    assert [(row[0], row[2]) for row in rows] == [("Eileen", "PERSON1")] * 2 + [("-", "PERSON2")] * 2
    assert all(Path(row[4]).is_file() for row in rows)
    run("people", "name", tmp_path, rows[2][5], "Grace")
    assert [[person.name for person in api.open_index(video).people] for video in videos] == [["Eileen", "Grace"]] * 2
    shutil.copytree(videos[0].parent, tmp_path / "c")
    assert "its people have changed" in run("people", "name", tmp_path, rows[2][5], "Bea", status=2).stderr
