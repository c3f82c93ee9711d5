"""Workers on a Ray cluster whose machines have vidid installed and see the same files."""

import logging
import os
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from vidid.batch.sharing import Worker, WorkerLost
from vidid.batch.work import Assignment, Done, Indexer
from vidid.errors import InputError, ModelError, UsageError
from vidid.models.hardware import memory_share

CORES_EACH = 4
"""A worker's share unless --jobs says otherwise. The networks gain little from more."""


@contextmanager
def cluster_workers(assignment: Assignment, address: str, count: int | None) -> Iterator[list[Worker]]:
    """By default, a worker for each GPU, or else for every few cores."""
    with ExitStack() as stack:
        usual = stack.enter_context(_without_http()) if address == "local" else {}
        ray = _connect(address)
        try:
            yield _workers(ray, assignment, address, count, usual)
        finally:
            ray.shutdown()


@contextmanager
def _without_http() -> Iterator[dict[str, str]]:
    """Even with reporting off, a new cluster asks the cloud providers' metadata addresses where it is.

    So its processes are given a proxy at which nothing listens. Yields the usual values, which workers need.
    """
    usual = {name: os.environ.get(name, os.environ.get(name.upper(), "")) for name in ("http_proxy", "no_proxy")}
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        os.environ.update(http_proxy=f"http://127.0.0.1:{closed.getsockname()[1]}", no_proxy="localhost,127.0.0.1")
        try:
            yield usual
        finally:
            os.environ.update(usual)


def _workers(
    ray: Any, assignment: Assignment, address: str, count: int | None, variables: dict[str, str]
) -> list[Worker]:
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    cards = sum(node.get("GPU", 0) for node in nodes) if assignment.device != "cpu" else 0
    if assignment.device == "cuda" and not cards:
        raise ModelError(f"--device cuda cannot be used: the cluster at {address} has no GPU.")
    count, needs = shares(nodes, int(cards), count)
    threads = max(1, int(needs["num_cpus"]))
    memory = memory_share() * (needs["num_gpus"] or threads / max(threads, *(node.get("CPU", 0) for node in nodes)))
    environment = {"env_vars": variables | {"VIDID_THREADS": str(threads), "VIDID_MEMORY_SHARE": str(memory)}}
    remote = ray.remote(max_restarts=-1, runtime_env=environment, **needs)(Indexer)
    return [partial(_index, ray, remote.remote(assignment)) for _ in range(count)]


def shares(nodes: list[dict[str, float]], cards: int, count: int | None) -> tuple[int, dict[str, float]]:
    """How many workers, and what each is given. Ray would wait for ever for one that fits on no machine."""
    cores = [int(node.get("CPU", 0)) for node in nodes]
    count = count or cards or max(1, sum(cores) // CORES_EACH)
    to_a_card = -(-count // cards) if cards else 0
    places = [node.get("GPU", 0) * to_a_card if cards else count for node in nodes]
    fits = (n for n in range(max(cores), 0, -1) if sum(map(min, (each // n for each in cores), places)) >= count)
    return count, {"num_cpus": next(fits, 0), "num_gpus": 1 / to_a_card if cards else 0}


def _connect(address: str) -> Any:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if address == "local":
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # on any system, this binds Ray to loopback
    try:
        import ray  # noqa: PLC0415
    except ImportError as error:
        raise UsageError("--cluster needs the `cluster` extra. In the clone, run: pip install '.[cluster]'") from error
    quiet = {"logging_level": logging.ERROR, "log_to_driver": False}
    try:
        ray.init(address, **quiet, **({"include_dashboard": False} if address == "local" else {}))  # type: ignore[arg-type]
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise InputError(f"{address}: no Ray cluster answers there ({str(error).strip().splitlines()[0]})") from error
    return ray


def _index(ray: Any, actor: Any, video: Path) -> Done:
    try:
        # The first call waits for a worker that is being restarted. The second must not be repeated blindly.
        ray.get(actor.__ray_ready__.options(max_task_retries=-1).remote())
        return ray.get(actor.index.remote(video))
    except ray.exceptions.RayActorError as error:
        raise WorkerLost from error
    except ray.exceptions.OutOfMemoryError as error:
        raise WorkerLost from error
    except ray.exceptions.RayTaskError as error:
        raise error.cause from None
