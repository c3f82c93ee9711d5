"""Indexing one video of many, so that its failure is a result and not the end."""

import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from vidid import pipeline
from vidid.errors import InputError, VididError, unexpected, was_interrupted
from vidid.models.loader import Models
from vidid.progress import Reporter
from vidid.settings import Device
from vidid.store.location import locate


class Result(Struct):
    video: str
    index: str | None
    status: Literal["indexed", "unchanged", "partial", "failed", "pending"]
    error: str | None
    warnings: list[str]


@dataclass(frozen=True)
class Order:
    """What is to be done to each video. Its paths are absolute, since a worker may be anywhere."""

    changes: dict[str, Any]
    index_dir: Path | None
    device: Device
    force: bool = False
    dry_run: bool = False
    debug: bool = False
    upgrade: bool = False


@dataclass
class Done:
    result: Result
    stages: list[str] = field(default_factory=list)
    seconds: float = 0.0
    unsaid: list[str] = field(default_factory=list)
    """Warnings that the user has yet to see."""
    outdated: list[str] = field(default_factory=list)

    @classmethod
    def failed(cls, video: Path, error: str) -> "Done":
        def text(each: object) -> str:
            return str(each).encode(errors="backslashreplace").decode()

        return cls(Result(text(video.absolute()), None, "failed", text(error), []))


class _Collector(Reporter):
    def __init__(self) -> None:
        self.warnings: list[str] = []

    def warning(self, message: str) -> None:
        self.warnings.append(message)


class Indexer:
    """Keeps its models from one video to the next. Without a reporter, its warnings go back with the result."""

    def __init__(self, order: Order, reporter: Reporter | None = None, models: Models | None = None) -> None:
        self._order, self._collector = order, _Collector()
        self._reporter = reporter or self._collector
        self._models = models or Models(order.device, self._reporter)

    def index(self, video: Path) -> Done:
        """A fault of a model or of usage would fail every video, and so is raised."""
        order, began, self._collector.warnings = self._order, time.perf_counter(), []
        try:
            video, folder = locate(video, order.index_dir)
            outcome = pipeline.run(
                "index",
                video,
                folder,
                order.changes,
                self._models,
                self._reporter,
                force=order.force,
                dry_run=order.dry_run,
                upgrade=order.upgrade,
            )
        except Exception as error:
            if was_interrupted(error):
                raise KeyboardInterrupt from error
            if order.debug or (isinstance(error, VididError) and not isinstance(error, InputError)):
                raise
            return Done.failed(video, str(error) if isinstance(error, InputError) else f"{video}: {unexpected(error)}")
        result = Result(str(video), str(folder.path), "unchanged", None, outcome.warnings)
        if outcome.ran:
            result.status = "pending" if order.dry_run else "partial" if outcome.partial else "indexed"
        return Done(result, outcome.ran, time.perf_counter() - began, self._collector.warnings, outcome.outdated)
