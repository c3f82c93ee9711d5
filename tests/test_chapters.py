"""Chapters from the writing on screen, and from the speech with the real sentence encoder."""

import pytest

from vidid.chapters.outline import outline
from vidid.models.registry import MINILM
from vidid.records import ScreenText, Speech

BREAD = """Good bread starts with strong flour, warm water, a little salt and some fresh yeast from the baker.
Mix the flour and the water in a large bowl until the dough comes away from the sides.
Knead the dough on the table for ten minutes, so that the bread will rise well in the oven.
Leave the dough under a cloth while the yeast works, until it has doubled in its bowl.
Shape the dough into a loaf, dust it with flour, and cut the top of the bread twice.
Bake the bread in a very hot oven until the crust is brown and the loaf sounds hollow.
Let the bread cool on a rack before you slice it, or the crumb will be wet and heavy.""".splitlines()
PLANETS = """There are eight planets in the solar system, and all of them orbit the sun in one direction.
The inner planets are small and rocky, and Mercury is the one that is closest to the sun.
Jupiter is the largest of the planets, a giant ball of gas with dozens of moons in orbit.
Saturn is known for its rings, which are easy to see from Earth through a small telescope.
The outer planets are so far from the sun that one orbit takes them more than a lifetime.
Astronomers have now found thousands of planets that orbit other stars, far beyond the solar system.
Some of those planets may have water, and new telescopes in space will study their atmospheres soon.""".splitlines()


def title(start, end, text, role="heading", height=0.1):
    return ScreenText(start, end, text, (0.1, 0.1, 0.9, 0.1 + height), 1.0, "title", role)


def spoken(sentences, seconds=8):
    return [Speech(n * seconds, n * seconds + 7, text, n, "subtitles") for n, text in enumerate(sentences)]


def chapters(writing, speech, duration, encode=None):
    return [(chapter.start, chapter.end, chapter.title) for chapter in outline(writing, speech, duration, encode)]


def test_slides_and_cards_give_chapters_and_brief_or_continued_ones_do_not():
    writing = [
        title(2, 8, "Polar\nMammals", "card", height=0.3),
        title(3, 8, "A talk for schools", "card"),
        title(8, 20, "Overview"),
        title(20, 23, "Skipped"),
        title(23, 40, "Fur"),
        title(25, 40, "Two layers", "body"),
        title(40, 60, "FUR (cont.)"),
        title(60, 95, "Blubber"),
        title(95, 100, "Thank you", "card"),
    ]
    assert chapters(writing, [], 100) == [(0, 23, "Polar Mammals"), (23, 60, "Fur"), (60, 100, "Blubber")]


def test_nothing_is_invented_for_a_film_or_an_opening_without_a_title():
    assert chapters([], [], 100) == []
    assert chapters([title(50, 53, "Ten years later", "card")], [], 100) == [(50, 100, "Ten years later")]


@pytest.mark.models
def test_a_talk_is_divided_where_its_topic_changes_and_titled_in_its_own_words(models):
    encode = models.open(MINILM)
    first, second = chapters([], spoken(BREAD + PLANETS), 112, encode)
    assert (first[:2], second[:2]) == ((0, 56), (56, 112))
    assert first[2].lower() in {"bread", "dough"} and "planets" in second[2].lower()
    assert chapters([], spoken(BREAD + BREAD[::-1]), 112, encode) == []
    assert chapters([], spoken(BREAD + PLANETS, seconds=40), 560, encode) == []  # scattered dialogue
    assert chapters([title(0, 4, "Two lessons", "card")], spoken(BREAD + PLANETS), 112, encode) == [
        (0, 56, "Two lessons"),
        second,
    ]
    assert chapters([title(0, 112, "Two lessons")], spoken(BREAD + PLANETS), 112, encode) == [(0, 112, "Two lessons")]
