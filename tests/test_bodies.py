"""Whose a body is."""

import numpy as np
import pytest
from conftest import assert_fits_schema, ffmpeg, jsonl, run, shared

import vidid as api
from vidid.people.bodies import assign
from vidid.records import Body, Face, Sighting, Track

ANN, BOB, OTHER = np.eye(3, dtype=np.float32)


def body(start, shot, track=None):
    return Body(9, shot, None, start, start + 3, [Sighting(start + 1, (0.4, 0.1, 0.6, 0.9), 1)], track)


def face(number, start, shot):
    return Track(number, shot, f"PERSON{number}", start, start + 3, [Face(start, (0, 0, 0.1, 0.1), 1)])


@pytest.mark.parametrize(
    ("found", "look", "who"),
    [
        (body(0, 1, track=1), BOB, "PERSON1"),
        (body(8, 3), ANN, "PERSON1"),
        (body(8, 3), BOB, "PERSON2"),
        (body(8, 3), OTHER, "UNSEEN1"),
        (body(0, 1), ANN, "UNSEEN1"),  # she is there at the same moment
    ],
)
def test_a_body_goes_to_its_face_or_to_whoever_nearby_looks_like_it(found, look, who):
    (assigned,) = assign([found], look[None], [face(1, 0, 1), face(2, 4, 2)], np.stack([ANN, BOB]))
    assert assigned.person == who


@pytest.mark.models
def test_people_seen_from_behind_are_listed_named_merged_and_found(tmp_path):
    clip = ffmpeg("-ss", 14, "-t", 14, "-i", shared("footage/from_behind.mp4"), "-r", 4, tmp_path / "behind.mp4")
    index = api.index(clip, describe=False)
    assert [{"woman", "man"} & set(each.label.split()) for each in index.unseen] == [{"woman"}, {"man"}]
    assert index.bodies[0].leaves
    assert_fits_schema(index.path / "unseen.jsonl")
    run("people", "name", clip, "UNSEEN2", "Bo")
    assert jsonl(run("search", "Bo", clip, "--json").stdout)[0]["start"] == pytest.approx(9.5, abs=1.5)
    run("people", "merge", clip, "UNSEEN1", "UNSEEN2")
    assert [(each["id"], each["name"]) for each in jsonl(run("people", "list", clip, "--json").stdout)] == [
        ("UNSEEN1", "Bo")
    ]
    assert {each.person for each in index.bodies} == {"UNSEEN1"}
