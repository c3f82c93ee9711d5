"""What recurs in a film, on made-up log-odds."""

import numpy as np
import pytest
from PIL import Image
from skimage import data

from vidid.describe.survey import own_names, survey, weigh
from vidid.link.species import Name
from vidid.link.tagger import Tagger
from vidid.records import ScreenText
from vidid.stages.survey import written_words


def surveyed(*rows):
    names = [Name("animal", "dragon"), Name("animal", "bat")]
    return [list(each.names) for each in survey(range(len(rows)), names, np.array(rows, float))]


def test_a_near_miss_goes_to_the_creature_that_recurs_and_a_plain_sight_does_not():
    found = surveyed(*[(0, -5, -6)] * 12, (-3, -2, -8), (-9, 1, -8), (-9, -9, 0))
    assert found[11:] == [["animal:dragon"], ["animal:dragon"], ["animal:bat"], []]


def test_what_is_never_plain_to_see_is_not_in_the_film():
    assert surveyed(*[(-6, -9, -7)] * 5) == [[]] * 5


def test_an_animal_in_one_keyframe_only_must_be_very_plain():
    assert [surveyed((0, -9, odds), (-9, -9, 0))[0] for odds in (-1.5, -4)] == [[], ["animal:dragon"]]


def test_the_film_s_own_animals_places_and_things_are_looked_for():
    words = ["robots", "passions", "dragon", "can", "barbershop", "robot", "teacher", "picture"]
    assert [name.id for name in own_names(words)] == ["thing:robot", "animal:dragon", "place:barbershop"]


def test_writing_gives_its_words_and_not_its_people_s_names():
    box = (0.1, 0.1, 0.9, 0.2)
    writing = [
        ScreenText(0, 4, "Glacier walks with Ben", box, 1, role="heading"),
        ScreenText(5, 9, "Ann Hill", box, 1, role="name"),
        ScreenText(50, 60, "Editor", box, 1, "credits"),
        ScreenText(52, 54, "Tom Castle", box, 1),
    ]
    assert [name.id for name in own_names(written_words(writing, 60))] == ["place:glacier"]


@pytest.mark.models
def test_a_word_of_the_film_that_no_list_has_is_found_in_its_picture_only(siglip):
    pictures = siglip.pictures([Image.fromarray(data.brick()).convert("RGB"), Image.fromarray(data.chelsea())])
    found = survey([0, 1], *weigh(pictures, own_names(["bricks", "kitchen"]), Tagger(siglip)))
    assert [list(each.names) for each in found] == [["thing:brick"], ["animal:cat"]]
