"""`vidid list`"""

import builtins
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from vidid.archive import exports
from vidid.archive.item import item_of
from vidid.archive.paths import short_paths
from vidid.cli import options as o
from vidid.cli.console import aligned, counted, emit, printable
from vidid.cli.reporter import ConsoleReporter
from vidid.clock import short_clock
from vidid.errors import InputError, UsageError
from vidid.outputs import Output
from vidid.records import Item
from vidid.store import layout
from vidid.store.folder import IndexFolder
from vidid.store.location import indexes_under
from vidid.view import Index

EXPORTS = {".csv": exports.csv, ".xml": exports.pbcore}
HEADER = ("date", "length", "language", "state", "file")
NAMES_SHOWN = 8


def list(
    paths: Annotated[
        builtins.list[Path] | None,
        typer.Argument(
            help="Videos, indexes or folders.", show_default="the index directory, else this folder", readable=False
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="A .csv table, or PBCore as .xml.")
    ] = None,
    overwrite: o.Overwrite = False,
    exclude: o.Exclude = None,
    index_dir: o.IndexDir = None,
    json: o.Json = False,
    quiet: o.Quiet = False,
) -> None:
    if output and output.suffix.lower() not in EXPORTS:
        raise UsageError(f"{output}: give -o a name that ends in .csv or .xml.")
    folders = [IndexFolder(path) for path in indexes_under(paths or [], index_dir, exclude)]
    target = Output(output, overwrite, index_dir=index_dir) if output else None
    reporter = ConsoleReporter(quiet)
    items = []
    for folder in folders:
        try:
            items.append(item := item_of(Index(folder)))
        except InputError as error:
            reporter.warning(f"left out of the list: {error}")
            continue
        if json:
            emit(item)
    if target and items:
        target = replace(target, inputs=[IndexFolder(Path(item.index)) for item in items])
        target.write(EXPORTS[target.path.suffix.lower()](items))
    if items and not json:
        print(target.path if target else _table(items))
    offline = sum(not item.online for item in items)
    length = short_clock(sum(item.duration for item in items))
    reporter.notice(f"{counted(len(items), 'item')}, {length} in all" + (f", {offline} offline" if offline else ""))
    if unkept := sum(item.online and not (Path(item.index) / layout.FACTS.name).exists() for item in items):
        advice = "`vidid index --upgrade` keeps them for when the files are offline."
        reporter.notice(f"The tags of {counted(unkept, 'item')} are not in the index. {advice}")
    raise typer.Exit(InputError.exit_status if len(items) < len(folders) else 0)


def _table(items: Sequence[Item]) -> str:
    names = short_paths([item.video for item in items])
    rows = [
        (item.date or "", short_clock(item.duration), item.language or "", "online" if item.online else "offline", name)
        for item, name in zip(items, names, strict=True)
    ]
    header, *lines = aligned([HEADER, *rows])
    table = [header]
    for item, line in zip(items, lines, strict=True):
        table += [line, *(f"    {label}: {text}" for label, text in _details(item).items() if text)]
    return "\n".join(map(printable, table))


def _details(item: Item) -> dict[str, str | None]:
    return {
        "title": item.title,
        "rights": item.rights,
        "people": _some([*dict.fromkeys(item.people + item.speakers)]),
        "subjects": _some(item.subjects),
        "names": _some(item.names),
    }


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - NAMES_SHOWN} more" if len(names) > NAMES_SHOWN else ""
    return ", ".join(names[:NAMES_SHOWN]) + more
