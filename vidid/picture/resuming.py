"""Finding the frame at which a stopped pass left off."""

from collections.abc import Callable, Iterator
from itertools import chain

from vidid.media.video import Frame
from vidid.picture.sampling import Boundary, mark_of

PRE_ROLL_SECONDS = 10.0
"""Decoded before the place to resume from, so that a stream has found its feet."""


def frames_from(read: Callable[..., Iterator[Frame]], start: Boundary, warn: Callable[[str], None]) -> Iterator[Frame]:
    """A seek is trusted only if it leads to the very frame that was there before. Otherwise all is decoded again."""
    before: list[Frame] = []

    def warn_of_new(message: str) -> None:
        if before and before[-1].time >= start.time:
            warn(message)

    for seek in (start.time - PRE_ROLL_SECONDS, 0.0):
        before.clear()
        frames = read(warn_of_new, seek)
        for frame in frames:
            before[:] = [*before[-8:], frame]
            if frame.time >= start.time:
                break
        if before and (before[-1].time, mark_of(before[-1])) == (start.time, start.mark):
            break
    yield from chain(list(before), frames)
