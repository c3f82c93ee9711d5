"""How work reaches a network: in lanes on a CPU, and in batches of a few shapes on a GPU."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from vidid.ahead import in_lanes
from vidid.errors import DeviceFull
from vidid.models import hardware
from vidid.models.runtime import Session
from vidid.vectors import Vectors

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Feeding:
    rows: int
    """In a batch, when the caller has all its items at once."""
    gathered: int
    """In a batch that is gathered from lanes. With 1, each lane runs the network by itself."""
    is_padded: bool
    """Whether inputs are padded to a few shapes, since each new one makes the runtime plan anew."""


FEEDING = {"cpu": Feeding(8, 1, False), "cuda": Feeding(32, 8, True)}
MOST_LANES = 16
"""Each holds pictures, and one decoder cannot feed more."""


def lanes(device: str) -> int:
    """Items in hand at once: one for each core, or enough that a batch is prepared while another runs."""
    gathered = FEEDING[device].gathered
    return 2 * gathered if gathered > 1 else min(MOST_LANES, hardware.threads() or hardware.usable_cores())


def padded_size(size: int, device: str, least: int = 1) -> int:
    return max(least, 1 << (size - 1).bit_length()) if FEEDING[device].is_padded else size


class Batches:
    """Their size halves, and stays so, when memory runs short."""

    def __init__(self, device: str, size: int | None = None) -> None:
        """With a `size`, every batch is filled up to it."""
        self._device, self._is_filled, self.size = device, size is not None, size or FEEDING[device].rows

    def map(self, work: Callable[[list[Item]], Iterable[Result]], items: Sequence[Item]) -> list[Result]:
        """`work` gives a result for each item of a batch."""
        results: list[Result] = []
        while batch := list(items[len(results) : len(results) + self.size]):
            size = self.size if self._is_filled else padded_size(len(batch), self._device)
            try:
                results += list(work(batch + batch[-1:] * (size - len(batch))))[: len(batch)]
            except DeviceFull:
                if size == 1:
                    raise
                self.size = size // 2
        return results


class Gatherer(Generic[Item, Result]):
    """Each lane calls it with one item. Items of one kind that wait at the same time are worked on as a batch.

    Which items meet is a matter of chance. So every batch is filled to one size, and the chance changes no result.
    """

    def __init__(self, work: Callable[[list[Item]], Iterable[Result]], device: str) -> None:
        self._work, self._is_alone = work, FEEDING[device].gathered == 1
        self._batches, self._thread = Batches(device, FEEDING[device].gathered), ThreadPoolExecutor(1)
        self._waiting: dict[Hashable, deque[tuple[Item, Future[Result]]]] = defaultdict(deque)

    def __call__(self, item: Item, kind: Hashable) -> Result:
        if self._is_alone:
            return next(iter(self._work([item])))
        result: Future[Result] = Future()
        self._waiting[kind].append((item, result))
        self._thread.submit(self._run, self._waiting[kind])
        return result.result()

    def _run(self, waiting: deque[tuple[Item, Future[Result]]]) -> None:
        taken = [waiting.popleft() for _ in range(min(len(waiting), self._batches.size))]
        try:
            results = self._batches.map(self._work, [item for item, _ in taken])
        except Exception as error:  # each lane raises it
            for _, future in taken:
                future.set_exception(error)
        else:
            for (_, future), result in zip(taken, results, strict=True):
                future.set_result(result)


class LaneNetwork:
    """A network that is called with one item, from any number of lanes. On a CPU each call keeps to one core."""

    def __init__(self, path: Path, device: str) -> None:
        self.session = session = Session(path, device, threads=1)

        def run(feeds: list[dict[str, NDArray[Any]]]) -> Iterable[tuple[NDArray[Any], ...]]:
            batch = {name: np.stack([feed[name] for feed in feeds]) for name in feeds[0]}
            return zip(*session.run(batch), strict=True)

        self._gather = Gatherer(run, device)

    def __call__(self, **feed: NDArray[Any]) -> tuple[NDArray[Any], ...]:
        return self._gather(feed, tuple(value.shape for value in feed.values()))


def each(work: Callable[[Item], Result], items: Sequence[Item], device: str) -> list[Result]:
    """`work` prepares one item and calls a LaneNetwork."""
    return list(in_lanes(work, items, max(1, min(len(items), lanes(device)))))


class RowNetwork:
    """A network with one input and one output, which is called with any number of rows."""

    def __init__(self, path: Path, device: str, threads: int | None = None) -> None:
        self.session, self._batches = Session(path, device, threads), Batches(device)
        self.input = self.session.inputs[0]

    def __call__(self, rows: NDArray[Any]) -> NDArray[Any]:
        return np.stack(self._batches.map(self._run, list(rows)))

    def _run(self, rows: list[NDArray[Any]]) -> NDArray[Any]:
        return self.session.run({self.input.name: np.stack(rows)})[0]


def token_vectors(encoder: Session, tokens: NDArray[np.int64]) -> Vectors:
    """A text encoder's vector for each token of some equally long texts."""
    count, length = tokens.shape
    padded = np.pad(tokens, ((0, 0), (0, padded_size(length, encoder.device, least=32) - length)))
    return encoder.run({"tokens": padded, "lengths": np.full(count, length, np.int32)})[0][:, :length]
