"""Running a command on one video of many, so that its failure is a result and not the end."""

import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from msgspec import Struct

from vidid.errors import InputError, VididError, unexpected, was_interrupted
from vidid.models.loader import Models
from vidid.pipeline import COMMANDS
from vidid.progress import Collector, Reporter
from vidid.running import Order, Outcome, run
from vidid.script.verdict import advice
from vidid.settings import Device
from vidid.store.location import locate, note_index
from vidid.view import Index


class Result(Struct):
    video: str
    index: str | None
    status: Literal["indexed", "unchanged", "partial", "failed", "pending"]
    error: str | None
    warnings: list[str]


@dataclass(frozen=True)
class Assignment:
    """An order, and how a worker carries it out. Its paths are absolute, since a worker may be anywhere."""

    order: Order
    index_dir: Path | None
    device: Device
    debug: bool = False


@dataclass
class Done:
    result: Result
    outcome: Outcome = field(default_factory=Outcome)
    seconds: float = 0.0
    unsaid: list[str] = field(default_factory=list)
    """Warnings that the user has yet to see."""

    @classmethod
    def failed(cls, video: Path, error: str) -> "Done":
        def text(thing: object) -> str:
            return str(thing).encode(errors="backslashreplace").decode()

        return cls(Result(text(video.absolute()), None, "failed", text(error), []))


class Indexer:
    """Keeps its models from one video to the next. Without a reporter, its warnings go back with the result."""

    def __init__(self, assignment: Assignment, reporter: Reporter | None = None, models: Models | None = None) -> None:
        self._assignment, self._collector = assignment, Collector()
        self._reporter = reporter or self._collector
        self._models = models or Models(assignment.device, self._reporter)

    def index(self, video: Path) -> Done:
        """A fault of a model or of usage would fail every video, and so is raised."""
        order, began = self._assignment.order, time.perf_counter()
        self._collector.warnings = []
        try:
            video, folder = locate(video, self._assignment.index_dir, self._reporter, order.dry_run)
            outcome = run(order, video, folder, self._models, self._reporter)
            if not order.dry_run:
                note_index(folder, self._assignment.index_dir)
            if "render" in outcome.stages and not (order.dry_run or outcome.waiting):
                self._advise(video, Index(folder), outcome)
        except Exception as error:
            if was_interrupted(error):
                raise KeyboardInterrupt from error
            if self._assignment.debug or (isinstance(error, VididError) and not isinstance(error, InputError)):
                raise
            return Done.failed(video, str(error) if isinstance(error, InputError) else f"{video}: {unexpected(error)}")
        result = Result(str(video), str(folder.path), "unchanged", None, outcome.warnings)
        if outcome.waiting or (outcome.stages and order.dry_run):
            result.status = "pending"
        elif outcome.stages:
            result.status = "partial" if outcome.is_partial else "indexed"
        return Done(result, outcome, time.perf_counter() - began, self._collector.warnings)

    def _advise(self, video: Path, index: Index, outcome: Outcome) -> None:
        """Say what a new script leaves untold, and why. One that the user has begun to edit is theirs to judge."""
        settings, command = index.settings, self._assignment.order.command
        if not (settings.describe and "describe" in COMMANDS.get(command, ())) or index.edits.script:
            return
        if hint := advice(index.verdict(), len(index.script), settings.extended):
            outcome.warnings.append(f"{video}: {hint}")
            self._reporter.warning(outcome.warnings[-1])
