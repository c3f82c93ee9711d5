"""A captioner that is simply asked, with the known people marked in the frames as in AutoAD-Zero (Xie et al. 2024)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PIL import Image, ImageDraw

from vidid.describe.captioners import Candidate, Captioner, Context, Frame, Present

COLOURS = ("red", "green", "blue", "yellow")


@dataclass
class ChatCaptioner(Captioner):
    ask: Callable[[Sequence[Image.Image], str], str]

    def describe(
        self, frames: Sequence[Frame], people: Sequence[Present], words: int, context: Context
    ) -> list[Candidate]:
        marked = dict(zip(COLOURS, people, strict=False))
        parts = {
            "The boxes are not part of the film. They mark": [
                f"{each.label} ({colour} box)" for colour, each in marked.items()
            ],
            "The film has": [each for each in (context.creature, *context.things) if each],
            "Dialogue nearby, which the listener hears": [f'"{each}"' for each in context.dialogue],
            "The lines before, not to be repeated": context.lines_before,
        }
        question = [
            "These are frames from a few seconds of a film, in order. Write its audio description for a blind viewer.",
            *(f"{title}: {'; '.join(items)}" for title, items in parts.items() if items),
            f"Answer with one sentence of at most {words} words, in the present tense, that tells who does what."
            " Say only what is plainly visible. Call the marked people as above, and use no names.",
        ]
        return [Candidate(self.ask([_marked(each, marked) for each in frames], "\n".join(question)))]


def _marked(frame: Frame, people: dict[str, Present]) -> Image.Image:
    pen = ImageDraw.Draw(picture := frame.load())
    for colour, person in people.items():
        if box := person.boxes.get(frame.time):
            pen.rectangle(
                [edge * side for edge, side in zip(box, picture.size * 2, strict=True)], outline=colour, width=2
            )
    return picture
