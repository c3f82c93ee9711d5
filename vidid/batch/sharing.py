"""Handing videos to whichever worker is free."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue

from vidid.batch.work import Done

TRIES = 3
"""A video that kills this many workers has failed."""


class WorkerLost(Exception):
    """The worker died. Its next call starts another."""


Worker = Callable[[Path], Done]


def share_out(videos: Sequence[Path], workers: Sequence[Worker]) -> Iterator[Done]:
    """In the order of the videos. An index survives a worker's death, so the next try goes on from there."""
    free: SimpleQueue[Worker] = SimpleQueue()
    for each in workers:
        free.put(each)

    def index(video: Path) -> Done:
        worker = free.get()
        try:
            for _ in range(TRIES):
                try:
                    return worker(video)
                except WorkerLost:
                    continue
            return Done.failed(video, f"{video}: {TRIES} workers died on it. Is memory short?")
        finally:
            free.put(worker)

    threads = ThreadPoolExecutor(len(workers))
    try:
        yield from threads.map(index, videos)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
