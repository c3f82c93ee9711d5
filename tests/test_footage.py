"""Real film, with the default models."""

import json

import pytest
from conftest import ffmpeg, shared, vidid

import vidid as api
from vidid.intervals import overlap

pytestmark = pytest.mark.models


@pytest.fixture(scope="module")
def indexed(common):
    home = common / "footage"
    return lambda name, describe=False: api.index(
        shared(f"footage/{name}"), index_dir=home, describe=describe, transcribe=False
    )


@pytest.mark.parametrize("name", ["tos_opening.mp4", pytest.param("tos_battle.webm", marks=pytest.mark.thorough)])
def test_people_are_told_apart(indexed, name):
    gold = shared(f"footage/{name}").with_suffix(".faces.jsonl")
    assert json.loads(vidid("eval", "people", gold, indexed(name).path, "--json").stdout)["f1"] >= 0.9


def test_thom_and_celia_are_two_people_with_different_labels(indexed):
    index = indexed("tos_opening.mp4")
    assert sorted(track.person for track in index.tracks if track.box_at(20)) == ["PERSON1", "PERSON2"]
    assert [{"man", "woman"} & set(person.label.split()) for person in index.people[:2]] == [{"man"}, {"woman"}]
    assert len({person.label for person in index.people}) == len(index.people)


def test_animals_are_not_people(indexed, tmp_path):
    bunny = ffmpeg(
        "-ss",
        13,
        "-t",
        8,
        "-i",
        shared("footage/big_buck_bunny.mp4"),
        "-an",
        "-preset",
        "ultrafast",
        tmp_path / "a.mp4",
    )
    for index in (indexed("cockatoo.mp4"), api.index(bunny, describe=False)):
        assert index.people == index.unseen == []


def test_the_script_keeps_clear_of_speech_and_to_the_pace(indexed):
    index = indexed("tos_opening.mp4", describe=True)
    assert any(line.people for line in index.descriptions)
    for line in index.descriptions:
        assert all(overlap((line.start, line.end), (each.start, each.end)) <= 0 for each in index.speech)
        assert len(line.text.split()) / (line.end - line.start) * 60 <= 180


def test_thom_and_celia_get_their_own_names_and_nobody_a_wrong_one(indexed):
    thom, celia, *others = indexed("tos_opening.mp4").people
    assert [each.name for each in (thom, celia)] == ["Thom", "Celia"]
    assert [each.name for each in others] == [None] * len(others)


def test_a_bird_that_nobody_names_is_indexed(indexed):
    assert [entity.id for entity in indexed("cockatoo.mp4").entities] == ["animal:cockatoo"]


@pytest.mark.thorough
def test_a_bird_that_comes_too_close_is_not_told_as_another_animal(tmp_path):
    """At this frame rate a keyframe is all beak, and SigLIP takes it for a cow."""
    clip = ffmpeg(
        "-i",
        shared("footage/cockatoo.mp4"),
        "-vf",
        "fps=24",
        "-preset",
        "veryfast",
        "-pix_fmt",
        "yuv420p",
        tmp_path / "bird.mp4",
    )
    lines = [line.text for line in api.index(clip).descriptions]
    assert "cockatoo" in lines[0]
    assert not [text for text in lines if "cow" in text]
