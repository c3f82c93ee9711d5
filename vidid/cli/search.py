"""`vidid search`"""

import math
import os
import re
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from vidid.cli import options as o
from vidid.cli.console import emit, printable
from vidid.cli.reporter import ConsoleReporter
from vidid.clock import clock
from vidid.errors import UsageError
from vidid.limits import QUERY_CHARACTERS
from vidid.media.photographs import read_photograph
from vidid.models.loader import Models
from vidid.records import Hit
from vidid.search import searching
from vidid.search.filters import Filters
from vidid.settings import HANDLE_SECONDS
from vidid.store.location import indexes_under

EXPORTS = {"m3u": "m3u", "m3u8": "m3u", "otio": "otio", "edl": "edl", "csv": "csv", "html": "html"}
DATE = r"\d{4}(?:-(?:0[1-9]|1[0-2])(?:-(?:0[1-9]|[12]\d|3[01]))?)?"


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
            help="Only with an animal, person or thing; or only from seen, said, described, written, linked, "
            "chapter, record.",
        ),
    ] = None,
    since: Annotated[str | None, Option("--from", metavar="TIME", help="Seconds or [HH:]MM:SS.")] = None,
    until: Annotated[str | None, Option("--to", metavar="TIME")] = None,
    date: Annotated[
        str | None,
        Option(metavar="DATE[..DATE]", help="Only items of this year, month or day, or range: 1987..1990-06."),
    ] = None,
    image: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="Find this face, or a picture like it. With words, both must match.", readable=False
        ),
    ] = None,
    without: Annotated[
        list[str] | None, Option(metavar="QUERY", help="Leave out the moments that this finds. Repeat it for more.")
    ] = None,
    sure: Annotated[bool, Option("--sure", help="Give no doubtful hit, even if there is no other.")] = False,
    limit: Annotated[int, Option(min=1, max=10_000, help="Hits, at most.")] = 20,
    export: Annotated[
        str | None,
        Option("--format", metavar="m3u|otio|edl|csv|html", help="A playlist, a timeline, a table or a contact sheet."),
    ] = None,
    output: o.AnyOutput = None,
    clips: Annotated[Path | None, Option(metavar="DIR", help="Cut a clip for each hit, and put it here.")] = None,
    handles: Annotated[
        float, Option(min=0, max=600, metavar="SECONDS", help="Added before and after each clip.")
    ] = HANDLE_SECONDS,
    overwrite: o.Overwrite = False,
    rebuild: Annotated[bool, Option("--rebuild", "--force", help="Build the catalogue anew from the indexes.")] = False,
    exclude: o.Exclude = None,
    index_dir: o.IndexDir = None,
    device: o.OnDevice = "auto",
    json: o.Json = False,
    quiet: o.Quiet = False,
) -> None:
    if image and query and os.path.lexists(query):  # there are no words, and the first argument is a path
        query, paths = "", [Path(query), *(paths or [])]
    query = printable(query).strip()
    unwanted = [printable(text).strip() for text in without or []]
    if (length := max(map(len, [query, *unwanted]))) > QUERY_CHARACTERS:
        raise UsageError(f"the query has {length} characters, and the limit is {QUERY_CHARACTERS}.")
    if not (query or image or person or kind or speaker or date):
        raise UsageError("there is nothing to look for. Give words, --person or --image.")
    if (named := export or (output and output.suffix[1:].lower())) is not None and named not in EXPORTS:
        raise UsageError(f"{export or output}: give --format as m3u, otio, edl, csv or html.")
    span = (o.seconds(since) if since else 0.0, o.seconds(until) if until else math.inf)
    if span[0] >= span[1]:
        raise UsageError("--from must be before --to.")
    folders = indexes_under(paths or [], index_dir, exclude)
    reporter = ConsoleReporter(quiet)
    handover = None
    if named or clips:
        from vidid.cli.handover import Handover  # noqa: PLC0415, since it takes as long to import as a search does

        handover = Handover(folders, image, output, overwrite, index_dir, reporter)
    kinds = [name.strip() for name in kind.lower().split(",")] if kind else []
    filters = Filters(person or (), kinds, span, speaker, *_dates(date))
    wanted = searching.Query(query, read_photograph(image) if image else None, filters, limit, unwanted, sure)
    hits = searching.Searcher(Models(device), reporter).search(wanted, folders, rebuild)
    if not hits:
        raise typer.Exit(1)
    if handover:
        cut = handover.cut(hits, clips, handles) if clips else []
        if named:
            handover.export(hits, EXPORTS[named], query or "vidid search", cut)
    for hit, _ in hits if output or not named else ():
        if json:
            emit(hit)
        else:
            print(*map(printable, _row(hit)), sep="\t")


def _dates(given: str | None) -> tuple[str | None, str | None]:
    if given is None:
        return None, None
    since, dots, until = given.partition("..")
    until = until if dots else since
    if not (since or until) or not all(re.fullmatch(DATE, end, re.ASCII) for end in (since, until) if end):
        raise UsageError(f"--date {given}: give 1987, 1987-06 or 1987-06-21, or a range such as 1987..1990 or 1987..")
    if until and since[: len(until)] > until:
        raise UsageError(f"--date {given}: the earlier date comes first.")
    return since or None, until or None


def _row(hit: Hit) -> list[str]:
    notes = [f"{reason.source}: {reason.text}" for reason in hit.why]
    if hit.doubtful:
        notes.insert(0, "doubtful")
    if not hit.online:
        notes.append("offline")
    notes += [f"also at: {path}" for path in hit.copies]
    return [hit.video, clock(hit.start), clock(hit.end), f"{hit.score:.2f}", "; ".join(notes)]
