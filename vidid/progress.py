"""How long work tells its caller what is happening."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Reporter:
    """Says nothing. The command line subclasses it to draw on standard error."""

    def notice(self, message: str) -> None:
        """Something worth knowing, such as the device in use."""

    def warning(self, message: str) -> None:
        """Something that may make the result less than the user expects."""

    @contextmanager
    def task(self, title: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
        """Yield a function to call with how much of `total` is done."""
        yield lambda done: None


class Collector(Reporter):
    """Keeps the warnings, for someone else to show."""

    def __init__(self) -> None:
        self.warnings: list[str] = []

    def warning(self, message: str) -> None:
        self.warnings.append(message)
