"""Work in a thread of its own, so that a core that would be idle gets on with what is needed next."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")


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


@contextmanager
def meanwhile(load: Callable[[], object]) -> Iterator[None]:
    """Fill a cache while the block runs. If that fails, the fault shows when the cache is first used."""
    with ThreadPoolExecutor(1) as thread:
        thread.submit(load)
        yield
