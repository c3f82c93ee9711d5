"""What passes between the asker and the backends."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from threading import Event
from typing import Literal, NoReturn, Protocol

import msgspec
from PIL import Image

from vidid.chat.portion import FULL, Portion
from vidid.chat.schema import Schema
from vidid.models.loader import Models


class Kept(Protocol):
    """A store that outlasts the run. The last text given for a key is the one that counts."""

    def get(self, key: str, /) -> str | None: ...

    def __setitem__(self, key: str, text: str, /) -> None: ...


@dataclass(frozen=True)
class Choice:
    describer: str
    model: str | None
    may_send: bool
    """Whether the user named the describer in this run. If only a stored index did, no server is contacted."""
    label: str
    """Unique to the video. It begins the names of batch files."""
    models: Models
    """For a backend that runs in this process."""


@dataclass(frozen=True)
class Prompt:
    """A request with its pictures drawn."""

    system: str
    parts: Sequence[str | Image.Image]
    schema: Schema

    @property
    def pictures(self) -> list[Image.Image]:
        return [part for part in self.parts if not isinstance(part, str)]


class Reply(msgspec.Struct, frozen=True, omit_defaults=True):
    text: str
    """What the model said. After a refusal or an error, the reason."""
    ending: Literal["whole", "cut", "refused", "error"] = "whole"
    tokens_in: int = 0
    tokens_out: int = 0
    warning: str | None = None


class Chat(ABC):
    name: str
    """For messages."""
    advice = ""
    """Ends the message that says that its answers are of no use."""

    @property
    def portion(self) -> Portion:
        return FULL

    @property
    def device(self) -> str | None:
        """None unless it runs in this process."""
        return None

    @abstractmethod
    def identity(self, kept: Kept, may_contact: bool) -> str:
        """Differs whenever the model does."""


class LiveChat(Chat):
    """Answers while vidid waits."""

    @property
    def at_once(self) -> int:
        return 1

    @property
    def has_passed_eye_test(self) -> bool:
        """Whether that is known already, and not only of one video."""
        return False

    @abstractmethod
    def reply(self, prompt: Prompt, abandoned: Event) -> Reply:
        """Raises only if no other prompt would fare better. Once `abandoned` is set, nothing more is sent."""


class DeferredChat(Chat):
    """Answers between one run and the next."""

    @abstractmethod
    def received(self) -> Mapping[str, Reply]:
        """The replies so far, by the id under which each prompt was posted."""

    @abstractmethod
    def post(self, round_name: str, prompts: Mapping[str, Callable[[], Prompt]]) -> NoReturn:
        """Draw and post those that are not yet on their way, and raise `Pending`."""
