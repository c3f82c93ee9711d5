"""`vidid entities`"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from vidid.cli import options as o
from vidid.cli.console import emit, printable
from vidid.cli.reporter import ConsoleReporter
from vidid.clock import clock
from vidid.editing.entities import EntityEditor, Part
from vidid.editing.session import EditSession
from vidid.errors import UsageError
from vidid.records import Appearance, Spoken
from vidid.view import Index

app = typer.Typer(no_args_is_help=True)

Id = Annotated[str, typer.Argument(metavar="ID", help="Such as animal:orca, or just orca.", show_default=False)]
Since = Annotated[str | None, typer.Option("--from", metavar="TIME", help="Only from this time.")]
Until = Annotated[str | None, typer.Option("--to", metavar="TIME", help="Only up to this time.")]
Seen = Annotated[bool, typer.Option("--seen", help="Only where it is seen. What is said of it stays.")]


@app.command("list")
def list_entities(video: o.Video, index_dir: o.IndexDir = None, json: o.Json = False, quiet: o.Quiet = False) -> None:
    """List the animals, things and places, with when each is seen and spoken of."""
    for entity in Index.of(video, index_dir).entities:
        if entity.kind == "person":
            continue
        if json:
            emit(entity)
        else:
            seen, said = _times(entity.appearances), _times(entity.mentions)
            print(printable(entity.id), f"seen {seen}", f"spoken of {said}", sep="\t")


@app.command()
@o.with_flags(o.READING)
def name(
    video: o.Video,
    entity: Id,
    name: Annotated[str, typer.Argument(help="What it really is: llama, or thing:statue.", show_default=False)],
    since: Since = None,
    until: Until = None,
    seen: Seen = False,
    **flags: Any,
) -> None:
    """Correct an entity. If the video has one of that name, the two become one."""
    _edit(video, flags, lambda editor: editor.name(entity, name, _part(since, until), seen))


@app.command()
@o.with_flags(o.READING)
def remove(
    video: o.Video, entity: Id, since: Since = None, until: Until = None, seen: Seen = False, **flags: Any
) -> None:
    """Take out an entity that is not there."""
    _edit(video, flags, lambda editor: editor.remove(entity, _part(since, until), seen))


@app.command()
@o.with_flags(o.READING)
def undo(video: o.Video, **flags: Any) -> None:
    """Take back the last edit to the entities."""
    _edit(video, flags, EntityEditor.undo)


def _edit(video: Path, flags: dict[str, Any], verb: Callable[[EntityEditor], str]) -> None:
    reporter = ConsoleReporter(flags["quiet"])
    reporter.notice(EditSession(Index.of(video, flags["index_dir"]), reporter).edit_entities(verb))


def _part(since: str | None, until: str | None) -> Part:
    start = o.seconds(since) if since else 0.0
    end = o.seconds(until) if until else None
    if end is not None and start >= end:
        raise UsageError("--from must be before --to.")
    return start, end


def _times(stretches: Sequence[Appearance | Spoken]) -> str:
    return ", ".join(dict.fromkeys(f"{clock(each.start)}-{clock(each.end)}" for each in stretches)) or "never"
