"""What is asked of a chat model."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import msgspec
from PIL import Image

from vidid.chat.schema import strict_schema

Answer = TypeVar("Answer", bound=msgspec.Struct)


@dataclass(frozen=True)
class Picture:
    key: str
    """Says what it shows. Equal keys mean equal pictures."""
    draw: Callable[[], Image.Image]


@dataclass(frozen=True)
class Request(Generic[Answer]):
    name: str
    """Unique in its round, such as "observe-0012"."""
    about: str
    """For warnings, such as "0:12 to 0:28"."""
    instructions: str
    """The system message."""
    parts: Sequence[str | Picture]
    answer: type[Answer]
    """The JSON schema is made from it."""
    fault: Callable[[Answer], str | None] = lambda answer: None
    """What is wrong with an answer that fits the schema."""

    def digest(self, model_identity: str) -> str:
        """Of all that decides the answer. It draws nothing."""
        parts = [{"picture": part.key} if isinstance(part, Picture) else part for part in self.parts]
        content = msgspec.json.encode([model_identity, self.instructions, parts, strict_schema(self.answer)])
        return hashlib.sha256(content).hexdigest()[:24]
