"""What the small describer is shown of a stretch of film, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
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
