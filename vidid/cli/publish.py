"""`vidid publish`"""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from vidid.cli import options as o
from vidid.cli.console import complain, counted
from vidid.cli.reporter import ConsoleReporter
from vidid.errors import InputError, UsageError, unexpected
from vidid.publishing.folder import Edition, Voice
from vidid.publishing.library import finished_index, videos_in
from vidid.publishing.record import PAGE
from vidid.publishing.site import Site


def publish(
    paths: o.Videos,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="It gets a folder for each video, and a list of them.")
    ],
    draft: Annotated[bool, typer.Option("--draft", help="Also publish videos with unapproved model lines.")] = False,
    voice: o.Voice = None,
    no_voice: Annotated[
        bool, typer.Option("--no-voice", help="Leave description to screen readers, and write no described.mp4.")
    ] = False,
    pronounce: o.Pronounce = None,
    overwrite: o.Overwrite = False,
    exclude: o.Exclude = None,
    index_dir: o.IndexDir = None,
    quiet: o.Quiet = False,
) -> None:
    reporter = ConsoleReporter(quiet)
    speaker = None if no_voice else Voice(voice, reporter, o.pronunciations(pronounce))
    videos = videos_in(paths, reporter, exclude)
    if not videos:
        raise InputError(f"{', '.join(map(str, paths))}: no videos were found")
    outcomes: Counter[str] = Counter()
    failure = 0
    with Site.opened(output, overwrite) as site:
        try:
            for path in videos:
                try:
                    edition = Edition(*finished_index(path, index_dir), speaker, reporter)
                    outcomes[_publish(edition, site, draft)] += 1
                except (InputError, UsageError, OSError) as error:
                    complain("error", unexpected(error) if isinstance(error, OSError) else str(error))
                    failure = max(failure, getattr(error, "exit_status", InputError.exit_status))
                    outcomes["failed"] += 1
        finally:
            site.write_list()
    summary = ", ".join(f"{number} {outcome}" for outcome, number in outcomes.items())
    advice = f". Open {output / PAGE}" if outcomes["published"] else ""
    reporter.notice(f"{counted(len(videos), 'video')}: {summary}{advice}")
    raise typer.Exit(failure or (0 if outcomes["published"] else InputError.exit_status))


def _publish(edition: Edition, site: Site, draft: bool) -> str:
    """Returns what became of it."""
    if edition.unapproved and not draft:
        lines = counted(edition.unapproved, "unapproved model line")
        earlier = site.earlier(edition)
        kept = f" {site.path / earlier} stays as it was." if earlier else ""
        advice = "Approve them in `vidid review`, or give --draft."
        edition.reporter.warning(f"{edition.video}: is passed over, as it has {lines}. {advice}{kept}")
        return "passed over"
    print(site.publish(edition), flush=True)
    for lack in edition.lacks():
        edition.reporter.warning(f"{edition.video}: {lack}")
    return "published"
