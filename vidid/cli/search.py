"""`vidid search`"""

import math
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from vidid.cli import options as o
from vidid.cli.console import emit, printable
from vidid.cli.delivery import deliver
from vidid.cli.reporter import ConsoleReporter
from vidid.clock import clock
from vidid.errors import InputError, UsageError
from vidid.limits import QUERY_CHARACTERS
from vidid.media.photographs import read_photograph
from vidid.models.loader import Models
from vidid.outputs import Output
from vidid.search import exports, searching
from vidid.search.filters import Filters
from vidid.store.folder import IndexFolder
from vidid.store.location import indexes_under

EXPORTS = {"m3u": "m3u", "m3u8": "m3u", "otio": "otio", "edl": "edl", "csv": "csv", "html": "html"}


def search(
    query: Annotated[
        str, Argument(help='Plain words, or a phrase in quotes. "" with --person or --image.', show_default=False)
    ] = "",
    paths: Annotated[
        list[Path] | None,
        Argument(
            help="Videos, indexes or folders.", show_default="the index directory, else this folder", readable=False
        ),
    ] = None,
    person: Annotated[
        list[str] | None, Option(metavar="NAME|ID", help="Only while they are on screen. Repeat it for two together.")
    ] = None,
    speaker: Annotated[str | None, Option(metavar="NAME|ID", help="Only what they say.")] = None,
    kind: Annotated[
        str | None,
        Option(
            metavar="KINDS",
            help="Only with an animal, person or thing; or only seen, said, described, written, linked, chapter.",
        ),
    ] = None,
    since: Annotated[str | None, Option("--from", metavar="TIME", help="Seconds or [HH:]MM:SS.")] = None,
    until: Annotated[str | None, Option("--to", metavar="TIME")] = None,
    image: Annotated[
        Path | None, Option(metavar="FILE", help="Find this face, or a picture like it.", readable=False)
    ] = None,
    limit: Annotated[int, Option(min=1, max=10_000, help="Hits, at most.")] = 20,
    export: Annotated[
        str | None,
        Option("--format", metavar="m3u|otio|edl|csv|html", help="A playlist, a timeline, a table or a contact sheet."),
    ] = None,
    output: o.AnyOutput = None,
    clips: Annotated[Path | None, Option(metavar="DIR", help="Cut a clip for each hit, and put it here.")] = None,
    overwrite: o.Overwrite = False,
    rebuild: Annotated[bool, Option("--rebuild", "--force", help="Build the catalogue anew from the indexes.")] = False,
    exclude: o.Exclude = None,
    index_dir: o.IndexDir = None,
    device: o.OnDevice = "auto",
    json: o.Json = False,
    quiet: o.Quiet = False,
) -> None:
    if image and query:  # there is no query, so the first argument is a path
        if not Path(query).exists():
            raise UsageError("--image takes the place of the words. Give one or the other.")
        query, paths = "", [Path(query), *(paths or [])]
    query = printable(query).strip()
    if len(query) > QUERY_CHARACTERS:
        raise UsageError(f"the query has {len(query)} characters, and the limit is {QUERY_CHARACTERS}.")
    if not (query or image or person or kind or speaker):
        raise UsageError("there is nothing to look for. Give words, --person or --image.")
    if (named := export or (output and output.suffix[1:].lower())) is not None and named not in EXPORTS:
        raise UsageError(f"{export or output}: give --format as m3u, otio, edl, csv or html.")
    span = (o.seconds(since) if since else 0.0, o.seconds(until) if until else math.inf)
    if span[0] >= span[1]:
        raise UsageError("--from must be before --to.")
    folders = indexes_under(paths or [], index_dir, exclude)
    indexes = list(map(IndexFolder, folders))
    target = Output(output, overwrite, [*indexes, image], index_dir) if output else None
    reporter = ConsoleReporter(quiet)
    filters = Filters(person or (), [each.strip() for each in kind.lower().split(",")] if kind else (), span, speaker)
    wanted = searching.Query(query, read_photograph(image) if image else None, filters, limit)
    hits = searching.search(wanted, folders, Models(device), reporter, rebuild)
    if not hits:
        raise typer.Exit(1)
    if named:
        deliver(exports.exported(EXPORTS[str(named)], hits, query or "vidid search"), target)
    for hit, _ in hits if output or not named else ():
        if json:
            emit(hit)
        else:
            why = "; ".join(f"{each.source}: {each.text}" for each in hit.why)
            print(*map(printable, (hit.video, clock(hit.start), clock(hit.end), f"{hit.score:.2f}", why)), sep="\t")
    if clips:
        try:
            clips.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{clips}: cannot be written ({error.strerror})") from error
        for rank, (hit, _) in enumerate(hits, 1):
            with Output(clips / exports.clip_name(hit, rank), overwrite, indexes, index_dir).replacing() as clip:
                exports.cut_clip(hit, clip)
            reporter.notice(f"Cut {clip}")
