"""A scene whose answer is known. Like the real work, it needs reading, a sheet of frames, and a tag for who is seen."""

from typing import Literal

import msgspec
from PIL import Image, ImageDraw, ImageFont

from vidid.chat.requests import Picture, Request

ADVICE = "Use a stronger model that can see pictures, or --describer small."
CELL = 320
"""Pixels along the side of a frame."""


class Sight(msgspec.Struct):
    word: str
    frame: int
    colour: Literal["red", "green", "blue", "yellow"]
    tag: Literal["[PERSON1]", "[PERSON2]", "[PERSON3]", "[PERSON4]"]


TRUTH = Sight(word="WALNUT", frame=3, colour="green", tag="[PERSON2]")
FRAME_COLOURS = ("blue", "red", "green", "yellow")
TAGS = {"[PERSON1]": "yellow", "[PERSON2]": "green", "[PERSON3]": "blue", "[PERSON4]": "red"}


def mistakes(sight: Sight) -> str:
    """Empty if it saw what is there."""
    truths = msgspec.structs.asdict(TRUTH)
    return "; ".join(
        f"it gave the {name} as {str(said)[:40]!r}, not {str(truths[name])!r}"
        for name, said in msgspec.structs.asdict(sight).items()
        if str(said).strip().casefold() != str(truths[name]).casefold()
    )


def _frames() -> Image.Image:
    cells = [_cell(f"Frame {number}", colour) for number, colour in enumerate(FRAME_COLOURS, 1)]
    pen = ImageDraw.Draw(cells[TRUTH.frame - 1])
    pen.rectangle((40, 225, 280, 300), fill="black")
    pen.text((160, 262), TRUTH.word, "white", ImageFont.load_default(48), anchor="mm")
    return _sheet(cells)


def _cast() -> Image.Image:
    return _sheet([_cell(tag, colour) for tag, colour in TAGS.items()])


def _cell(heading: str, colour: str) -> Image.Image:
    cell = Image.new("RGB", (CELL, CELL), "white")
    pen = ImageDraw.Draw(cell)
    pen.rectangle((0, 0, CELL - 1, CELL - 1), outline="black", width=4)
    pen.text((160, 40), heading, "black", ImageFont.load_default(44), anchor="mm")
    pen.circle((160, 145), 65, fill=colour, outline="black", width=3)
    return cell


def _sheet(cells: list[Image.Image]) -> Image.Image:
    sheet = Image.new("RGB", (2 * CELL, 2 * CELL))
    for place, cell in enumerate(cells):
        row, column = divmod(place, 2)
        sheet.paste(cell, (column * CELL, row * CELL))
    return sheet


REQUEST = Request(
    name="eye-test",
    about="the eye test",
    instructions="This is an eye test. Answer from the pictures.",
    parts=[
        "Four numbered frames. Each shows a ball, and one also shows a black sign:",
        Picture("eye test 1: frames", _frames),
        "The cast. Each ball has its tag above it:",
        Picture("eye test 1: cast", _cast),
        "word: What word is on the black sign?\n"
        "frame: What is the number of the frame with the sign?\n"
        "colour: What colour is the ball in that frame?\n"
        "tag: In the cast, what is the tag of the ball of that colour?",
    ],
    answer=Sight,
)
