"""What is said of a shot that must have a line when the describer is unsure: vague, so seldom wrong."""

from scipy.special import softmax

from vidid.models.siglip import Siglip
from vidid.vectors import Vectors

LINES = {
    "Bright light glares.": "a blinding bright light",
    "It is dark.": "a black screen, darkness",
    "Coloured lights glow.": "glowing coloured neon lights",
    "Flames burn.": "fire and flames",
    "Smoke billows.": "thick smoke and dust",
    "Something moves in a blur.": "a motion blur",
    "There is machinery.": "metal machinery",
    "There is electronic equipment.": "electronic equipment",
    "There is rubble.": "rubble and debris",
    "Buildings rise against the sky.": "buildings and the sky",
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
    "There is an animal.": "an animal",
    "There is food.": "food",
    "There is a crowd.": "a crowd of people",
    "Writing appears.": "a title card with text",
}
PEOPLE = ["a man", "a woman", "a child", "a person seen from behind", "a person's hand"]
NOT_PEOPLE = ["a robot", "a statue", "a hologram", "a cartoon animal", "an empty room"]
MIN_PERSON_CHANCE = 0.4


def _chances(picture: Vectors, siglip: Siglip) -> Vectors:
    subjects = [*LINES.values(), *NOT_PEOPLE, *PEOPLE]
    return softmax(siglip.logits(picture, siglip.phrases([f"a photo of {each}" for each in subjects])))


def safe_line(picture: Vectors, siglip: Siglip) -> tuple[str, float]:
    chances = _chances(picture, siglip)[: len(LINES)]
    return list(LINES)[chances.argmax()], round(float(chances.max()), 3)


def shows_a_person(picture: Vectors, siglip: Siglip) -> bool:
    """The describer's word is not enough where no face was found: it sees people in robots and shadows."""
    chances = _chances(picture, siglip)[len(LINES) :]
    return bool(chances[len(NOT_PEOPLE) :].sum() >= MIN_PERSON_CHANCE * chances.sum())
