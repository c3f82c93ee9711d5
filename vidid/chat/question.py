"""One request's course: the replies that it has had, what was wrong with them, and what to send next."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Generic

import msgspec
from PIL import Image

from vidid.chat.backend import Kept, Prompt, Reply
from vidid.chat.requests import Answer, Request
from vidid.chat.schema import strict_schema

TRIES = 2
FENCED = re.compile(r"```(?:json)?\s*(\{.*?\})\s*```", re.DOTALL)


class Question(Generic[Answer]):
    def __init__(self, request: Request[Answer], model_identity: str, kept: Kept) -> None:
        self.request = request
        self.answer: Answer | None = None
        self.fault: str | None = None
        self.replies: list[Reply] = []
        self._digest = request.digest(model_identity)
        self._kept = kept
        for reply in msgspec.json.decode(kept.get(self._digest) or "[]", type=list[Reply]):
            if self.is_open:
                self.take(reply)

    @property
    def is_open(self) -> bool:
        refused = any(reply.ending == "refused" for reply in self.replies)
        return self.answer is None and not refused and len(self.replies) < TRIES

    @property
    def next_id(self) -> str:
        """Names the next try, in the 64 characters that providers allow."""
        return f"{self.request.name[:36]}-{self._digest}-{len(self.replies) + 1}"

    def take(self, reply: Reply) -> None:
        self.replies.append(reply)
        try:
            answer = _decoded(reply, self.request.answer)
        except ValueError as error:
            self.fault = str(error)
            return
        self.fault = self.request.fault(answer)
        if not self.fault:
            self.answer = answer

    def keep(self) -> None:
        self._kept[self._digest] = msgspec.json.encode(self.replies).decode()

    def forget(self) -> None:
        self._kept[self._digest] = "[]"

    def draw(self) -> Prompt:
        schema = strict_schema(self.request.answer)
        form = f"Answer with one JSON object and nothing else. It must fit this JSON schema:\n{json.dumps(schema)}"
        parts: Sequence[str | Image.Image] = [
            part if isinstance(part, str) else part.draw().convert("RGB") for part in self.request.parts
        ]
        return Prompt(f"{self.request.instructions}\n\n{form}", parts, schema)

    def with_correction(self, prompt: Prompt) -> Prompt:
        """In the same message, since a server that is short of context may drop an earlier one, pictures and all."""
        if not self.replies or self.replies[-1].ending == "error":
            return prompt
        last = self.replies[-1]
        shown = _after_thinking(last.text) if last.ending == "whole" else "(too long to repeat)"
        correction = f"Your first answer was:\n{shown}\n\nIt cannot be used: {self.fault}\nGive the whole answer again."
        return replace(prompt, parts=[*prompt.parts, correction])


def _decoded(reply: Reply, answer: type[Answer]) -> Answer:
    """Raises a ValueError that says what is wrong, in words for both the model and the user."""
    if reply.ending in {"refused", "error"}:
        raise ValueError(reply.text)
    if reply.ending == "cut":
        raise ValueError("the answer was too long, and was cut off")
    text = _after_thinking(reply.text)
    if not text:
        raise ValueError("the answer is empty")
    fenced = FENCED.findall(text)
    found = fenced[-1] if fenced else text[text.find("{") : text.rfind("}") + 1]
    try:
        if msgspec.json.decode(found).keys().isdisjoint(strict_schema(answer)["properties"]):
            raise msgspec.ValidationError("it has none of the fields")
        return msgspec.json.decode(found, type=answer)
    except msgspec.ValidationError as error:
        raise ValueError(f"the answer does not fit the schema ({error})") from error
    except msgspec.DecodeError as error:
        raise ValueError("the answer is not a JSON object") from error


def _after_thinking(text: str) -> str:
    return text.rpartition("</think>")[2].partition("<think>")[0].strip()
