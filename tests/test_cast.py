"""Naming people from photographs."""

import numpy as np
import pytest
from conftest import run
from PIL import Image, ImageOps
from skimage import data

import vidid as api
from vidid.media.photographs import cast_photographs
from vidid.models.registry import RETINAFACE
from vidid.people.portraits import ALIGNED_LANDMARKS, aligned
from vidid.people.recognition import recognise
from vidid.vectors import unit


@pytest.mark.models
def test_the_cast_folder_names_the_right_person_and_nobody_else(demo, tmp_path):
    (tmp_path / "cast").mkdir()
    photograph = Image.fromarray(data.astronaut()).rotate(90)
    photograph.getexif()[274] = 6  # stored on its side, as by a phone
    photograph.save(tmp_path / "cast" / "Eileen_Collins-2.JPG", exif=photograph.getexif())
    Image.fromarray(data.camera()).save(tmp_path / "cast" / "Lav.png")
    run("extract", demo, "--cast", tmp_path / "cast")
    index = api.open_index(demo)
    assert [(each.name, each.name_source) for each in index.people] == [("Eileen Collins", "cast"), (None, None)]
    assert "Eileen Collins" in index.descriptions[0].text


def test_a_photograph_that_fits_two_people_is_only_a_suggestion():
    first, twin, other = unit(np.array([[1, 0.05, 0], [1, -0.05, 0], [0, 0, 1]], np.float32))
    found = recognise({"A": first, "B": twin, "C": other}, {"Al": [first], "Cy": [other], "Di": [-other]})
    assert [(each.person, each.name, each.is_sure) for each in found] == [("A", "Al", False), ("C", "Cy", True)]


def test_photographs_are_named_by_file_or_by_folder(tmp_path):
    (tmp_path / "Bo Li").mkdir()
    for name in ("ann_lee (2).jpg", "Bo Li/IMG_1.png", "._ann.jpg", "notes.txt", "Zoe\u0308.webp"):
        (tmp_path / name).touch()
    assert sorted(name for name, _ in cast_photographs(tmp_path)) == ["Ann Lee", "Bo Li", "Zoë"]


@pytest.mark.models
def test_a_recogniser_gets_a_face_with_its_landmarks_in_the_usual_places(models):
    picture = Image.fromarray(data.astronaut()).rotate(20)
    crop = aligned(picture, max(models.open(RETINAFACE)([picture])[0], key=lambda face: face.score))
    canvas = ImageOps.expand(crop, 168)
    landmarks = max(models.open(RETINAFACE)([canvas])[0], key=lambda face: face.score).landmarks * 448 - 168
    assert np.abs(landmarks @ [1, 1j] - ALIGNED_LANDMARKS).mean() < 5
