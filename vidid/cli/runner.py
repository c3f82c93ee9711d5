"""What the commands that run stages have in common: many videos, workers, and saying what was done."""

import os
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import redirect_stdout
from itertools import chain
from pathlib import Path
from typing import Any

import typer

from vidid.batch.cluster import cluster_workers
from vidid.batch.processes import local_workers
from vidid.batch.sharing import share_out
from vidid.batch.work import Assignment, Done, Indexer
from vidid.cli import console, options
from vidid.cli.console import complain, counted, emit, printable
from vidid.cli.reporter import ConsoleReporter
from vidid.errors import InputError, UsageError
from vidid.media.container import is_sound_file
from vidid.media.files import videos_under
from vidid.models.loader import Models
from vidid.running import Order
from vidid.store import layout
from vidid.store.folder import IndexFolder
from vidid.store.location import follow_all, index_directory, is_index
from vidid.view import Index

COUNTED = {
    layout.SHOTS.name: ("shot", "shots"),
    layout.PEOPLE.name: ("person", "people"),
    layout.ENTITIES.name: ("entity", "entities"),
    layout.DESCRIPTIONS.name: ("line", "lines"),
    layout.OMITTED.name: ("line without room", "lines without room"),
}


class Runner:
    """Runs one command's stages on any number of videos, with the models loaded once."""

    def __init__(self, command: str, flags: dict[str, Any]) -> None:
        self._flags = flags = options.UNLESS_GIVEN | flags
        self._order = Order(command, options.changes(flags), flags["force"], flags["dry_run"], flags["upgrade"])
        self.reporter = ConsoleReporter(flags["quiet"])
        self.models = Models(flags["device"], self.reporter)
        if flags["device"] == "cuda" and not flags.get("cluster"):
            _ = self.models.device  # fails now, even if there turns out to be nothing to do

    def run(self, paths: list[Path], prints: bool = True) -> bool:
        """Print each index's path as it is done. False if some stage has yet to run."""
        videos, unlisted = self._videos(paths)
        if self._flags.get("subs") and len(videos) > 1:
            raise UsageError(f"--subs names one video's subtitles, and there are {len(videos)} videos. Leave it out.")
        if not self._order.dry_run:
            follow_all(videos, paths, self._flags["index_dir"], self.reporter)
        out, results = sys.stdout, []
        for done in chain(unlisted, self._work(videos)):
            results.append(result := done.result)
            self._summarise(done)
            if self._flags["json"]:
                emit(result, out)
            elif prints and result.index and (result.status == "pending" or not self._order.dry_run):
                print(f"{result.index}\n", end="", file=out, flush=True)
        failed = "".join(f"\n  {printable(result.video)}" for result in results if result.error)
        if len(results) > 1:
            counts = Counter(result.status for result in sorted(results, key=lambda result: result.status == "failed"))
            summary = f"{counted(len(results), 'video')}: {', '.join(f'{n} {status}' for status, n in counts.items())}"
            ConsoleReporter(self._flags["quiet"] and not failed).notice(summary + failed)
        if failed:
            raise typer.Exit(InputError.exit_status)
        return all(result.status != "pending" for result in results)

    def _videos(self, paths: list[Path]) -> tuple[list[Path], list[Done]]:
        """Each video once, and a failure for each folder that cannot be listed."""
        videos: dict[str, Path] = {}
        unlisted = []

        def unreadable(error: OSError) -> None:
            unlisted.append(Done.failed(Path(error.filename), f"{error.filename}: cannot be listed ({error.strerror})"))

        for path in paths:
            is_folder = os.path.isdir(path) and not is_index(path)  # noqa: PTH112, which does not mind a long name
            found = list(videos_under(path, unreadable, self._flags.get("exclude"))) if is_folder else [path]
            if is_folder and self._order.command == "describe":
                found = [video for video in found if not is_sound_file(video)]
            if not found:
                self.reporter.warning(f"{path}: no videos in this folder")
            for video in found:
                videos.setdefault(os.path.realpath(video), video.absolute())
        return list(videos.values()), unlisted

    def _work(self, videos: list[Path]) -> Iterator[Done]:
        flags = self._flags
        assignment = Assignment(self._order, index_directory(flags["index_dir"]), flags["device"], console.debug)
        cluster = flags.get("cluster")
        jobs = flags.get("jobs") and min(flags["jobs"], len(videos))
        if self._order.dry_run or not videos or not (cluster or (jobs and jobs > 1)):
            yield from map(Indexer(assignment, self.reporter, self.models).index, videos)
            return
        pool = cluster_workers(assignment, cluster, jobs) if cluster else local_workers(assignment, jobs or 1)
        with redirect_stdout(sys.stderr), pool as workers:  # Ray reports a worker's death on standard output
            self.reporter.notice(f"Indexing with {counted(len(workers), 'worker')}")
            for done in share_out(videos, workers):
                if done.outcome.choice:  # a worker says nothing itself
                    self.reporter.notice(f"{printable(Path(done.result.video).name)}: {done.outcome.choice}")
                yield done

    def _summarise(self, done: Done) -> None:
        result, outcome = done.result, done.outcome
        for warning in done.unsaid:
            self.reporter.warning(warning)
        if result.error:
            return complain("error", result.error)
        name = printable(Path(result.video).name)
        if outcome.waiting:
            return ConsoleReporter(quiet=False).notice(f"{name}: {printable(outcome.waiting)}")
        if not outcome.stages:
            summary = "up to date"
        elif self._order.dry_run:
            summary = f"would run {', '.join(outcome.stages)}"
        else:
            summary = f"{_contents(Path(result.index or ''))} in {done.seconds:.1f} s"
        if outcome.usage.requests:
            summary += f". The describer had {outcome.usage}"
        if outcome.forecast:
            summary += f". The describer would get {outcome.forecast}"
        if outcome.outdated:
            summary += f". This version does better: `vidid index --upgrade` would run {', '.join(outcome.outdated)}"
        if self._order.dry_run:
            summary += "".join(f"\n  {stage}: {reason}" for stage, reason in outcome.stages.items())
        return self.reporter.notice(f"{name}: {summary}")


def _contents(folder: Path) -> str:
    index = Index(IndexFolder(folder))
    if not index.manifest.source.has_picture:
        return f"sound alone, {counted(len(index.utterances), 'utterance')}"
    counts = {name: (folder / name).read_bytes().count(b"\n") for name in COUNTED if (folder / name).exists()}
    return ", ".join(counted(n, *COUNTED[name]) for name, n in counts.items() if n or name != layout.OMITTED.name)
