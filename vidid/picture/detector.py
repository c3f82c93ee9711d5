"""What plugs into the pass over the picture."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Generic, TypeVar

from vidid.picture.sampling import Boundary, Sample
from vidid.records import Shot

Finding = TypeVar("Finding")


class Detector(ABC, Generic[Finding]):
    """Is shown a shot's samples in order, and says what it found in them. A long shot comes in parts.

    It must keep no picture beyond its part, so that memory does not grow with the film.
    """

    name: str
    finding: type[Finding]
    """A type that msgspec can store, since findings go in the journal from which a stopped run resumes."""

    def search(self, events: Iterator[Boundary | Sample]) -> Iterator[Boundary | Sample]:
        """Work that may run ahead in another thread. It leaves its results in `Sample.found`, under this name."""
        return events

    def resume(self, earlier: Sequence[Finding]) -> None:
        """Is told what was found before this run, so that ids can go on from there."""

    def interest(self, sample: Sample) -> int:
        """How many things in the sample a keyframe should show."""
        return 0

    @abstractmethod
    def begin(self, shot: Shot) -> None:
        """A part starts, at `shot.start`."""

    @abstractmethod
    def add(self, sample: Sample) -> None: ...

    @abstractmethod
    def finish(self, end: float) -> list[Finding]: ...
