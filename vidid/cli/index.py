"""`vidid index`"""

import os
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import redirect_stdout
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import typer

from vidid.batch.work import Done, Indexer, Order
from vidid.cli import console
from vidid.cli import options as o
from vidid.cli.console import complain, counted, emit, printable
from vidid.cli.runner import Runner
from vidid.errors import InputError, UsageError
from vidid.media.files import videos_under
from vidid.store.location import index_directory, is_index

MANY = "Many videos"


@o.with_flags(o.SUBTITLES, o.PEOPLE, o.LINKING, o.SCRIPT)
def index(
    paths: Annotated[list[Path], typer.Argument(help="Videos, folders of them, or index folders.", readable=False)],
    describe: Annotated[
        bool | None,
        typer.Option("--describe/--no-describe", help="Write the script too.", rich_help_panel="Script"),
    ] = None,
    upgrade: Annotated[
        bool, typer.Option("--upgrade", help="Redo the stages that this version has added or improved. Edits are kept.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List the work to do, and do none.")] = False,
    jobs: Annotated[
        int | None, typer.Option("--jobs", "-j", min=1, max=4096, help="Videos at a time.", rich_help_panel=MANY)
    ] = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Ray cluster to work on, or local.", rich_help_panel=MANY)
    ] = None,
    json: o.Json = False,
    **flags: Any,
) -> None:
    runner = Runner("index", flags | {"describe": describe, "dry_run": dry_run, "cluster": cluster})
    home, out = index_directory(flags["index_dir"]), sys.stdout
    order = Order(runner.changes, home, flags["device"], flags["force"], dry_run, console.debug, upgrade)
    videos, unlisted = _videos(paths, runner)
    if flags["subs"] and len(videos) > 1:
        raise UsageError(f"--subs names one video's subtitles, and there are {len(videos)} videos. Leave it out.")
    results = []
    for done in chain(unlisted, _work(videos, order, runner, jobs, cluster)):
        results.append(result := done.result)
        for warning in done.unsaid:
            runner.reporter.warning(warning)
        if result.error:
            complain("error", result.error)
        else:
            runner.summarise(Path(result.video), Path(result.index or ""), done.stages, done.seconds, done.outdated)
        if json:
            emit(result, out)
        elif result.index and (result.status == "pending" or not dry_run):
            print(f"{result.index}\n", end="", file=out, flush=True)
    failed = "".join(f"\n  {printable(each.video)}" for each in results if each.error)
    if len(results) > 1:
        counts = Counter(each.status for each in sorted(results, key=lambda each: each.status == "failed"))
        summary = f"{counted(len(results), 'video')}: {', '.join(f'{n} {status}' for status, n in counts.items())}"
        console.ConsoleReporter(flags["quiet"] and not failed).notice(summary + failed)
    if failed:
        raise typer.Exit(InputError.exit_status)


def _videos(paths: list[Path], runner: Runner) -> tuple[list[Path], list[Done]]:
    """Each video once, and a failure for each folder that cannot be listed."""
    videos: dict[str, Path] = {}
    unlisted = []

    def unreadable(error: OSError) -> None:
        unlisted.append(Done.failed(Path(error.filename), f"{error.filename}: cannot be listed ({error.strerror})"))

    for path in paths:
        is_folder = os.path.isdir(path) and not is_index(path)  # noqa: PTH112, which does not mind a long name
        found = list(videos_under(path, unreadable)) if is_folder else [path]
        if not found:
            runner.reporter.warning(f"{path}: no videos in this folder")
        for video in found:
            videos.setdefault(os.path.realpath(video), video.absolute())
    return list(videos.values()), unlisted


def _work(videos: list[Path], order: Order, runner: Runner, jobs: int | None, cluster: str | None) -> Iterator[Done]:
    jobs = jobs and min(jobs, len(videos))
    if order.dry_run or not videos or not (cluster or (jobs and jobs > 1)):
        yield from map(Indexer(order, runner.reporter, runner.models).index, videos)
        return
    from vidid.batch.cluster import cluster_workers
    from vidid.batch.processes import local_workers
    from vidid.batch.sharing import share_out

    pool = cluster_workers(order, cluster, jobs) if cluster else local_workers(order, jobs or 1)
    with redirect_stdout(sys.stderr), pool as workers:  # Ray reports a worker's death on standard output
        runner.reporter.notice(f"Indexing with {counted(len(workers), 'worker')}")
        yield from share_out(videos, workers)
