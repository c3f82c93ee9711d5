"""Progress and warnings, on standard error."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress
from rich.console import Console

from vidid.cli.console import complain
from vidid.progress import Reporter


class ConsoleReporter(Reporter):
    def __init__(self, quiet: bool) -> None:
        self._quiet = quiet
        if quiet or not sys.stderr.isatty():
            os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")

    def notice(self, message: str) -> None:
        if not self._quiet:
            print(message, file=sys.stderr)

    def warning(self, message: str) -> None:
        complain("warning", message)

    @contextmanager
    def task(self, title: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
        """A bar on a terminal, and one plain line in a log."""
        if self._quiet or not sys.stderr.isatty():
            self.notice(title)
            yield lambda done: None
            return
        columns = (
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeRemainingColumn() if total else progress.TimeElapsedColumn(),
        )
        with progress.Progress(
            *columns, console=Console(stderr=True), transient=True, speed_estimate_period=1e9
        ) as bar:
            task = bar.add_task(title, total=total)

            def advance(done: float) -> None:
                """Rich keeps its last thousand updates. With fewer, the time left goes by the whole task's pace."""
                if done - bar.tasks[0].completed >= (total or 0) / 900:
                    bar.update(task, completed=done)

            yield advance
