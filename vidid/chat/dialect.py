"""What one server accepts, as learnt from its refusals, and prompts made to suit it."""

import math
import re
from dataclasses import dataclass, replace
from typing import Any

from PIL import Image, ImageOps

from vidid.chat.backend import Prompt
from vidid.chat.completions import request_body

SCALES = (1.0, 0.7, 0.5, 0.35)
"""Of the pictures, at each try to fit the context. Each has half the area of the last."""
MAX_TOKENS = 8192
"""An answer needs a thousand or two, but a model that reasons first counts its reasoning too."""

TOO_LONG = re.compile(r"context.(length|size|window)|model length|too (long|large)|input token count", re.I)
NO_MAX_TOKENS = re.compile(r"max_(new_|completion_)?tokens|in the completion|output tokens", re.I)
NO_FORMAT = re.compile(r"response.?format|schema|json.(object|mode)|structured output|grammar", re.I)
TOO_MANY_PICTURES = re.compile(r"(at most|too many|up to|more than|only|multiple|max|limit).{0,40}image", re.I)


@dataclass(frozen=True)
class Dialect:
    takes_max_tokens: bool = True
    takes_temperature: bool = True
    response_format: str | None = "json_schema"
    most_pictures: int | None = None

    def body(self, prompt: Prompt, model: str) -> dict[str, Any]:
        if self.most_pictures:
            prompt = _joined(prompt, self.most_pictures)
        body = request_body(prompt, model, self.response_format)
        if self.takes_max_tokens:
            body["max_tokens"] = MAX_TOKENS
        if self.takes_temperature:
            body["temperature"] = 0
        return body

    def without(self, complaint: str, prompt: Prompt) -> "Dialect | None":
        """This one without what the server complains of, or None if that would not help."""
        if self.takes_max_tokens and NO_MAX_TOKENS.search(complaint):
            return replace(self, takes_max_tokens=False)
        if self.takes_temperature and "temperature" in complaint.lower():
            return replace(self, takes_temperature=False)
        if TOO_LONG.search(complaint):
            return None
        if self.response_format and NO_FORMAT.search(complaint):
            return replace(self, response_format="json_object" if self.response_format == "json_schema" else None)
        shown = len(prompt.pictures[: self.most_pictures])
        if shown > 1 and TOO_MANY_PICTURES.search(complaint):
            return replace(self, most_pictures=shown - 1)
        return None


def scaled(prompt: Prompt, scale: float) -> Prompt:
    parts = [part if isinstance(part, str) else ImageOps.scale(part, scale) for part in prompt.parts]
    return replace(prompt, parts=parts)


def _joined(prompt: Prompt, most: int) -> Prompt:
    """Neighbouring pictures become one, and a note stands where each of the later ones was."""
    places = [place for place, part in enumerate(prompt.parts) if not isinstance(part, str)]
    if len(places) <= most:
        return prompt
    parts = list(prompt.parts)
    size = math.ceil(len(places) / most)
    for start in range(0, len(places), size):
        first, *later = places[start : start + size]
        parts[first] = _stacked(prompt.pictures[start : start + size])
        for number, place in enumerate(later, 2):
            parts[place] = f"(This picture is part {number}, from the top, of the picture above.)"
    return replace(prompt, parts=parts)


def _stacked(pictures: list[Image.Image]) -> Image.Image:
    width = max(picture.width for picture in pictures)
    stack = Image.new("RGB", (width, sum(picture.height for picture in pictures)))
    top = 0
    for picture in pictures:
        stack.paste(picture, (0, top))
        top += picture.height
    return stack
