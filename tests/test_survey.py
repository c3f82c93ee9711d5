"""What recurs in a film, on made-up log-odds."""

from types import SimpleNamespace

import numpy as np
from vidid.english.film_words import NOWHERE, PLACES

from vidid.describe.survey import _concrete, survey
from vidid.link.species import Name


def surveyed(*rows):
    vocabulary = SimpleNamespace(
        names=[Name("animal", "dragon"), Name("animal", "bat")],
        spoken=[],
        is_animal=np.array([True, True, False]),
        log_odds=lambda pictures: np.array(rows, float),
        place_odds=lambda pictures: np.zeros((len(rows), len(PLACES + NOWHERE))),
    )
    return [list(each.names) for each in survey(range(len(rows)), np.eye(len(rows)), vocabulary)]


def test_a_near_miss_goes_to_the_creature_that_recurs_and_a_plain_sight_does_not():
    found = surveyed(*[(0, -5, -6)] * 12, (-3, -2, -8), (-9, 1, -8), (-9, -9, 0))
    assert found[11:] == [["animal:dragon"], ["animal:dragon"], ["animal:bat"], []]


def test_what_is_never_plain_to_see_is_not_in_the_film():
    assert surveyed(*[(-6, -9, -7)] * 5) == [[]] * 5


def test_an_animal_in_one_keyframe_only_must_be_very_plain():
    assert [surveyed((0, -9, odds), (-9, -9, 0))[0] for odds in (-1.5, -4)] == [[], ["animal:dragon"]]


def test_the_things_that_the_dialogue_speaks_of_are_looked_for():
    assert [_concrete(word) for word in ("robots", "bread", "passions")] == [
        Name("thing", "robot"),
        Name("thing", "bread"),
        None,
    ]
