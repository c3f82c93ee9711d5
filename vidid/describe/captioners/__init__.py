"""What puts a stretch of film into words: our ONNX graph, a server, or a checkpoint through transformers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from PIL import Image

from vidid.records import Box


@dataclass(frozen=True)
class Frame:
    time: float
    load: Callable[[], Image.Image]
    is_keyframe: bool = True


@dataclass(frozen=True)
class Present:
    """Someone in the stretch, with their box in each frame that shows them."""

    noun: str
    label: str
    boxes: Mapping[float, Box] = field(default_factory=dict)


@dataclass(frozen=True)
class Context:
    """What else is known. A captioner uses as much of it as does it good."""

    creature: str | None = None
    things: Sequence[str] = ()
    dialogue: Sequence[str] = ()
    lines_before: Sequence[str] = ()
    verb_fit: Callable[[str], float] = lambda participle: 0.0
    """SigLIP's log-probability that this is what is being done."""
    herd: str | None = None
    """The creature's plural, if there are several."""
    facing: str | None = None
    """A creature in this keyframe or one beside it, as where the film cuts between a look and what is looked at."""


@dataclass(frozen=True)
class Candidate:
    text: str
    chances: Mapping[str, float] = field(default_factory=dict)
    """The captioner's probability for each word, if it gives any."""


class Captioner(ABC):
    frames = 3
    """How many it is shown."""
    is_trusted = True
    """Whether it sees more than SigLIP, which then may doubt its words but not strike them out."""

    def prefetch(self, frames: Sequence[Frame]) -> None:  # noqa: B027
        """Work on a later stretch's frames. It is called from another thread."""

    @abstractmethod
    def describe(
        self, frames: Sequence[Frame], people: Sequence[Present], words: int, context: Context
    ) -> Iterable[Candidate]:
        """Sentences of about this many words, the likeliest first. `people` come largest first."""
