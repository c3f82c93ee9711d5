"""Places and general sights. SigLIP proposes one, and it is said only if the describer agrees."""

from collections.abc import Callable, Collection
from functools import cached_property

import numpy as np
from scipy.special import softmax

from vidid.models.siglip import Siglip
from vidid.script.continuity import WRITING
from vidid.vectors import Vectors


def _listed(text: str) -> list[str]:
    return [" ".join(each.split()) for each in text.split(",")]


PLACES = _listed(
    """in a forest, in a jungle, in a meadow, in a garden, in a park, on a farm, in a desert, in the mountains,
    in a cave, on a beach, at sea, under water, by a river, by a lake, in the snow, on a savannah, in outer space,
    on a city street, in an alley, on a bridge, on a road, on a rooftop, in a village, in a market, in a car park,
    in a harbour, in a graveyard, on a building site, in an industrial area, among ruins, on a battlefield,
    on a sports field, in a stadium, in a playground, at a swimming pool, at a railway station, in an airport,
    in a kitchen, in a bedroom, in a living room, in a dining room, in a bathroom, in a corridor, on a staircase,
    in an office, in a classroom, in a library, in a laboratory, in a hospital, in a workshop, in a factory,
    in a warehouse, in a control room, in a shop, in a restaurant, in a bar, in a church, in a courtroom,
    in a prison cell, in a gym, in a museum, on a stage, in a television studio, in a car, on a bus, on a train,
    in an aeroplane, on a boat, in a tunnel, in a bare room"""
)
NOWHERE = ["in close-up", "in the dark", "against a plain background", "against the sky"]
SURE_PLACE, POSSIBLE_PLACE = 0.7, 0.2
"""A place's probability among them all."""
SIGHTS_TRIED, POSSIBLE_SIGHT, LIKELY_EVENT = 5, 0.03, 0.4
"""That something happens ("Lightning flashes") needs more than that something is there."""
MIN_ASSENT = 1.75
"""The describer's log-odds. It leans to yes, and gives about 1 to a place or sight that is not there."""

ANIMAL = "There is an animal."
SIGHTS = {
    "Bright light glares.": "a blinding bright light",
    "It is dark.": "a black screen, darkness",
    "Coloured lights glow.": "glowing coloured neon lights",
    "Flames burn.": "fire and flames",
    "Something explodes.": "an explosion",
    "Sparks fly.": "flying sparks",
    "Smoke billows.": "thick smoke and dust",
    "Fireworks burst.": "fireworks",
    "Lightning flashes.": "lightning",
    "Rain falls.": "falling rain",
    "The sun is low in the sky.": "a sunset",
    "Stars shine.": "stars in the night sky",
    "Waves roll.": "ocean waves",
    "Something moves in a blur.": "a motion blur",
    "There is machinery.": "metal machinery",
    "There is electronic equipment.": "electronic equipment",
    "Displays glow.": "glowing screens and displays",
    "There is rubble.": "rubble and debris",
    "Buildings rise against the sky.": "buildings and the sky",
    "There is traffic.": "road traffic",
    "There is a street.": "a street",
    "There is a room.": "the inside of a room",
    "There is a large hall.": "the inside of a large hall",
    "There is a vehicle.": "a vehicle",
    "There is open sky.": "the sky",
    "There is water.": "water",
    "There is open country.": "a landscape",
    "There are leaves and branches.": "leaves and branches",
    "There are flowers.": "flowers",
    "There is grass.": "grass",
    "There is snow.": "snow",
    ANIMAL: "an animal",
    "There is food.": "food",
    "There is a crowd.": "a crowd of people",
    "There is a chart.": "a chart or diagram",
    "There is a map.": "a map",
    WRITING: "a title card with text",
}
PEOPLE = ["a man", "a woman", "a child", "a person seen from behind", "a person's hand"]
NOT_PEOPLE = ["a robot", "a statue", "a hologram", "a cartoon animal", "an empty room"]


def place_line(place: str) -> str:
    """A whole line for a place of which nothing else can be said."""
    where = place.partition(" ")[2].removeprefix("the ")
    return f"There {'are' if where in {'ruins', 'mountains'} else 'is'} {'open sea' if where == 'sea' else where}."


def _needed(line: str) -> float:
    return POSSIBLE_SIGHT if line.startswith(("There ", "It ")) else LIKELY_EVENT


class Scenery:
    def __init__(self, siglip: Siglip) -> None:
        self._siglip = siglip

    @cached_property
    def _places(self) -> Vectors:
        return self._siglip.phrases([f"a photo taken {each}" for each in [*PLACES, *NOWHERE]])

    @cached_property
    def _sights(self) -> Vectors:
        return self._siglip.phrases([f"a photo of {each}" for each in [*SIGHTS.values(), *NOT_PEOPLE, *PEOPLE]])

    def place(self, picture: Vectors, assent: Callable[[str], float]) -> str | None:
        chances = softmax(self._siglip.logits(picture, self._places))
        best = int(chances.argmax())
        is_sure = best < len(PLACES) and chances[best] >= SURE_PLACE
        return PLACES[best] if is_sure and assent(f"this is {PLACES[best]}") >= MIN_ASSENT else None

    def misplaces(self, picture: Vectors, statement: str) -> bool:
        """Whether it names one of PLACES that SigLIP does not see."""
        chances = softmax(self._siglip.logits(picture, self._places))
        return any(f"{p} " in f"{statement} " and c < POSSIBLE_PLACE for p, c in zip(PLACES, chances, strict=False))

    def sight(
        self, picture: Vectors, assent: Callable[[str], float], unless: Collection[str] = ()
    ) -> tuple[str, float] | None:
        """The likeliest of SIGHTS that the describer confirms, and its probability among them all."""
        chances = softmax(self._siglip.logits(picture, self._sights[: len(SIGHTS)]))
        ranked = sorted(zip(chances.tolist(), SIGHTS, strict=True), reverse=True)[:SIGHTS_TRIED]
        tried = ((line, chance) for chance, line in ranked if line not in unless and chance >= _needed(line))
        return next((each for each in tried if assent(each[0].lower().rstrip(".")) >= MIN_ASSENT), None)

    def person_chance(self, picture: Vectors) -> float:
        """The describer's word is not enough where no face was found: it sees people in robots and shadows."""
        chances = softmax(self._siglip.logits(picture, self._sights[len(SIGHTS) :]))
        return float(np.sum(chances[len(NOT_PEOPLE) :]))
