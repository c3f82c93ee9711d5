"""Workers on this machine, each with its share of the cores and GPUs."""

import math
import multiprocessing
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from vidid.batch.sharing import Worker, WorkerLost
from vidid.batch.work import Assignment, Done, Indexer
from vidid.models.hardware import gpus, memory_share, usable_cores


@contextmanager
def local_workers(assignment: Assignment, count: int) -> Iterator[list[Worker]]:
    cards = gpus() if assignment.device != "cpu" else []
    memory = memory_share() / math.ceil(count / max(1, len(cards)))
    shares = [
        {"VIDID_THREADS": str(max(1, usable_cores() // count)), "VIDID_MEMORY_SHARE": str(memory)}
        | ({"CUDA_VISIBLE_DEVICES": cards[number % len(cards)]} if cards else {})
        for number in range(count)
    ]
    workers = [_Process(assignment, share) for share in shares]
    try:
        yield list(workers)
    finally:
        for each in workers:
            each.stop()


class _Process:
    """A pool would lose every worker's video when one of them died."""

    def __init__(self, assignment: Assignment, environment: dict[str, str]) -> None:
        self._arguments, self._is_stopped = (assignment, environment), False
        self._running: tuple[Any, Any] | None = None

    def __call__(self, video: Path) -> Done:
        if self._is_stopped:
            raise WorkerLost
        if self._running is None:
            context = multiprocessing.get_context("spawn")
            ours, theirs = context.Pipe()
            self._running = context.Process(target=_serve, args=(theirs, *self._arguments), daemon=True), ours
            self._running[0].start()
            theirs.close()
        try:
            self._running[1].send(video)
            answer = self._running[1].recv()
        except (EOFError, OSError) as error:
            self._running = None
            raise WorkerLost from error
        if isinstance(answer, Exception):
            raise answer
        return answer

    def stop(self) -> None:
        self._is_stopped = True
        if running := self._running:
            running[0].kill()


def _serve(connection: Connection, assignment: Assignment, environment: dict[str, str]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops us
    os.environ.update(environment)
    indexer = Indexer(assignment)
    try:
        while True:
            video = connection.recv()
            try:
                answer: Done | Exception = indexer.index(video)
            except Exception as error:
                answer = error
            connection.send(answer)
    except (EOFError, OSError):  # the parent is gone
        return
