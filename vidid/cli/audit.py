"""`vidid audit`"""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from vidid.archive.paths import short_paths
from vidid.auditing import exports, wording
from vidid.auditing.library import audit_rows
from vidid.auditing.rows import Row
from vidid.cli import options as o
from vidid.cli.console import aligned, counted, emit, printable
from vidid.cli.reporter import ConsoleReporter
from vidid.clock import short_clock
from vidid.errors import InputError, UsageError
from vidid.outputs import Output

EXPORTS = {".csv": exports.csv, ".html": exports.page}
HEADER = ("needs", "length", "captions", "approved", "errors", "video")
MOMENTS_SHOWN = 3


def audit(
    paths: o.Videos,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="A .csv table or an .html page.")
    ] = None,
    overwrite: o.Overwrite = False,
    exclude: o.Exclude = None,
    index_dir: o.IndexDir = None,
    json: o.Json = False,
    quiet: o.Quiet = False,
) -> None:
    if output and output.suffix.lower() not in EXPORTS:
        raise UsageError(f"{output}: give -o a name that ends in .csv or .html.")
    target = Output(output, overwrite, paths, index_dir) if output else None
    reporter = ConsoleReporter(quiet)
    rows = []
    for row in audit_rows(paths, index_dir, exclude):
        rows.append(row)
        if json:
            emit(row)
        if row.status == "unreadable":
            reporter.warning(f"{row.video}: {row.notes[0]}")
    if not rows:
        raise InputError(f"{', '.join(map(str, paths))}: no videos were found")
    if target:
        target.write(EXPORTS[target.path.suffix.lower()](rows))
    if not json:
        print(target.path if target else _table(rows))
    counts = Counter(map(wording.group, rows))
    groups = ", ".join(f"{counts[group]} {group}" for group in wording.GROUPS if counts[group])
    reporter.notice(f"{counted(len(rows), 'video')}: {groups}")
    raise typer.Exit(InputError.exit_status if counts["unreadable"] else 0)


def _table(rows: Sequence[Row]) -> str:
    names = short_paths([row.video for row in rows])
    header, *own_lines = aligned([HEADER, *map(_cells, rows, names)])
    lines = [header]
    for row, own in zip(rows, own_lines, strict=True):
        moments = wording.moments(row)
        if len(moments) > MOMENTS_SHOWN:
            moments[MOMENTS_SHOWN:] = [f"and {len(moments) - MOMENTS_SHOWN} more"]
        lines += [own, *(f"    {text}" for text in (*moments, *row.notes))]
    return "\n".join(map(printable, lines))


def _cells(row: Row, name: str) -> list[str]:
    length = "" if row.duration is None else short_clock(row.duration)
    errors = "" if row.errors is None else str(row.errors)
    return [wording.group(row), length, wording.captions(row), wording.approval(row), errors, name]
