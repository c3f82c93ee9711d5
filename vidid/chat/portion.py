"""How much a chat model is given in one request."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Portion:
    portraits: int = 96
    """In the request that settles the cast."""
    passage_seconds: tuple[float, float] = (10.0, 20.0)
    """A passage ends at the first cut after the former, and a longer shot than the latter is divided."""
    frame_seconds: float = 1.0
    """Between frames, as a rule."""
    frame_side: int = 640
    """Pixels along a frame's longer side. At 640, a sign or a thing in a hand can be made out."""
    sheet: tuple[int, int] = (1300, 1000)
    """Pixels in a contact sheet, at most. Providers shrink a picture that is larger than this default."""
    roles: int = 12
    """Shown with each passage: those whom we guess to be in it, and then the leads."""
    views: int = 2
    """Of each of those."""
    part_seconds: float = 180.0
    """Of film for one request to write lines, or about this."""
    story_events: int = 40
    """The writer sees so many of the main events from long before its part."""


FULL = Portion()
LEAN = Portion(
    portraits=24,
    passage_seconds=(6.0, 12.0),
    frame_seconds=2.0,
    frame_side=380,
    sheet=(440, 470),
    roles=4,
    views=1,
    part_seconds=60.0,
    story_events=10,
)
"""For a CPU, or a model of 2B. A sheet holds about one frame, since seeing it takes time as the square of its area."""
