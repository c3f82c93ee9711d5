"""Work in other threads, so that a core that would be idle gets on with what is needed next."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


@contextmanager
def ahead(items: Iterator[Item], count: int) -> Iterator[Iterator[Item]]:
    """The same items, none of which may be None. From the start, up to `count` are made before they are asked for."""

    def made() -> Iterator[Item]:
        while (item := coming.popleft().result()) is not None:
            coming.append(thread.submit(next, items, None))
            yield item

    thread = ThreadPoolExecutor(1)
    try:
        coming = deque(thread.submit(next, items, None) for _ in range(count))
        yield made()
    finally:
        thread.shutdown(cancel_futures=True)


def in_lanes(work: Callable[[Item], Result], items: Iterable[Item], lanes: int, most: int = 0) -> Iterator[Result]:
    """As `map`, with so many items worked on at once. No more than `most` are held, or else two for each lane."""
    if lanes == 1:  # in this thread, where Ctrl-C stops it at once
        yield from map(work, items)
        return
    threads = ThreadPoolExecutor(lanes)
    begun: deque[Future[Result]] = deque()
    try:
        for item in items:
            begun.append(threads.submit(work, item))
            if len(begun) >= (most or 2 * lanes):
                yield begun.popleft().result()
        while begun:
            yield begun.popleft().result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


@contextmanager
def meanwhile(load: Callable[[], object]) -> Iterator[None]:
    """Fill a cache while the block runs. If that fails, the fault shows when the cache is first used."""
    with ThreadPoolExecutor(1) as thread:
        thread.submit(load)
        yield
