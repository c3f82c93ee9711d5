"""What the commands that run stages have in common."""

import time
from pathlib import Path
from typing import Any

from vidid import pipeline
from vidid.cli import options
from vidid.cli.console import ConsoleReporter, counted, printable
from vidid.models.loader import Models
from vidid.stages.external import source_of
from vidid.store import layout
from vidid.store.folder import IndexFolder
from vidid.store.location import locate

COUNTED = {
    layout.SHOTS: ("shot", "shots"),
    layout.PEOPLE: ("person", "people"),
    layout.ENTITIES: ("entity", "entities"),
    layout.DESCRIPTIONS: ("line", "lines"),
    layout.OMITTED: ("line without room", "lines without room"),
}


class Runner:
    """Runs one command's stages on any number of videos, with the models loaded once."""

    def __init__(self, command: str, arguments: dict[str, Any]) -> None:
        self._command, self._arguments = command, arguments
        self.changes = options.changes(arguments)
        self.reporter = ConsoleReporter(arguments["quiet"])
        self.models = Models(arguments["device"], self.reporter)
        if arguments["device"] == "cuda" and not arguments.get("cluster"):
            _ = self.models.device  # fails now, even if there turns out to be nothing to do

    def locate(self, path: Path) -> tuple[Path, IndexFolder]:
        return locate(path, self._arguments["index_dir"])

    def duration(self, video: Path, folder: IndexFolder) -> float:
        return source_of(video, folder.manifest()).duration

    def run(self, video: Path, folder: IndexFolder) -> None:
        began, force = time.perf_counter(), self._arguments["force"]
        outcome = pipeline.run(self._command, video, folder, self.changes, self.models, self.reporter, force)
        self.summarise(video, folder.path, outcome.ran, time.perf_counter() - began, outcome.outdated)

    def summarise(self, video: Path, folder: Path, stages: list[str], seconds: float, outdated: list[str]) -> None:
        if not stages:
            summary = "up to date"
        elif self._arguments.get("dry_run"):
            summary = f"would run {', '.join(stages)}"
        else:
            summary = f"{_contents(folder)} in {seconds:.1f} s"
        if outdated:
            summary += f". This version does better: `vidid index --upgrade` would run {', '.join(outdated)}"
        self.reporter.notice(f"{printable(video.name)}: {summary}")


def run_one(command: str, video: Path, arguments: dict[str, Any]) -> None:
    runner = Runner(command, arguments)
    video, folder = runner.locate(video)
    runner.run(video, folder)
    print(folder.path)


def _contents(folder: Path) -> str:
    files = ((name, folder / name) for name in COUNTED)
    counts = {name: path.read_bytes().count(b"\n") for name, path in files if path.exists()}
    return ", ".join(counted(n, *COUNTED[name]) for name, n in counts.items() if n or name != layout.OMITTED)
