"""`vidid people`"""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer
from msgspec import to_builtins

from vidid.cli import options as o
from vidid.cli.console import emit, printable
from vidid.cli.reporter import ConsoleReporter
from vidid.clock import clock
from vidid.editing.people import NOBODY, PeopleEditor, find_person
from vidid.editing.session import EditSession
from vidid.search.name_suggestions import with_suggestions
from vidid.store.location import current_under, is_index
from vidid.view import Index

app = typer.Typer(no_args_is_help=True)

FLAGS = o.READING | {"json": o.Json}
Id = Annotated[str, typer.Argument(metavar="ID", help="Such as PERSON1.", show_default=False)]


@app.command("list")
def list_people(
    video: Annotated[Path, typer.Argument(help="A video, its index folder, or a folder of videos.", readable=False)],
    index_dir: o.IndexDir = None,
    json: o.Json = False,
    quiet: o.Quiet = False,
) -> None:
    """List the main cast and then the extras, with the names that they may have and who may be the same.

    For a folder, list the videos in which each named person appears.
    """
    if not video.is_dir() or is_index(video.resolve()):
        return _show(Index.of(video, index_dir), json)
    found: list[dict[str, Any]] = []
    for path, folder in current_under(video, index_dir, ConsoleReporter(quiet).warning):
        found += ({"video": str(path)} | to_builtins(each) for each in Index(folder).everyone)
    for each in sorted(found, key=lambda each: (not each["name"], each["name"] or "")):
        if json:
            emit(each)
        elif each["name"]:
            print(
                printable(each["name"]), printable(each["video"]), each["id"], f"{each['screen_time']:.1f} s", sep="\t"
            )
    return ConsoleReporter(quiet).notice(f"{sum(not each['name'] for each in found)} more have no name")


@app.command()
def tracks(
    video: o.Video, person: Id, index_dir: o.IndexDir = None, json: o.Json = False, quiet: o.Quiet = False
) -> None:
    """List a person's tracks, faces and then bodies, each with its portrait. The ID `nobody` lists the rest."""
    index = Index.of(video, index_dir)
    who = None if person.casefold() == NOBODY else find_person(person, index.everyone)
    for track in (track for track in index.all_tracks if track.person == who):
        if json:
            emit(track)
        else:
            print(track.id, clock(track.start), clock(track.end), index.path / track.portrait, track.kind, sep="\t")


@app.command()
@o.with_flags(FLAGS)
def name(
    video: o.Video,
    person: Id,
    name: Annotated[str, typer.Argument(help='"" takes a name away.', show_default=False)],
    since: Annotated[
        str | None,
        typer.Option(
            "--from", metavar="TIME", help="Seconds or [HH:]MM:SS.", show_default="when the subtitles first have it"
        ),
    ] = None,
    **flags: Any,
) -> None:
    """Name a person. The script uses the name once the film has given it."""
    seconds = None if since is None else o.seconds(since)
    _edit(video, flags, lambda editor: editor.name(person, name, seconds))


@app.command()
@o.with_flags(FLAGS)
def label(
    video: o.Video,
    person: Id,
    text: Annotated[str, typer.Argument(help='Such as "the pilot".', show_default=False)],
    **flags: Any,
) -> None:
    """Say what a person is called until they are named."""
    _edit(video, flags, lambda editor: editor.label(person, text))


@app.command()
@o.with_flags(FLAGS)
def merge(
    video: o.Video,
    people: Annotated[list[str], typer.Argument(metavar="ID ID...", help="The first id is kept.")],
    **flags: Any,
) -> None:
    """Make two or more people one."""
    _edit(video, flags, lambda editor: editor.merge(people))


@app.command()
@o.with_flags(FLAGS)
def differ(video: o.Video, first: Id, second: Id, **flags: Any) -> None:
    """Say that two who may be the same are not."""
    _edit(video, flags, lambda editor: editor.differ(first, second))


@app.command()
@o.with_flags(FLAGS)
def split(
    video: o.Video,
    track_ids: Annotated[list[int], typer.Argument(metavar="TRACK...", help="From `vidid people tracks`.")],
    **flags: Any,
) -> None:
    """Make these tracks a new person."""
    _edit(video, flags, lambda editor: editor.split(track_ids))


@app.command()
@o.with_flags(FLAGS)
def assign(
    video: o.Video,
    person: Annotated[str, typer.Argument(metavar="ID", help="Such as PERSON1, or `nobody`.", show_default=False)],
    track_ids: Annotated[list[int], typer.Argument(metavar="TRACK...", help="From `vidid people tracks`.")],
    **flags: Any,
) -> None:
    """Give these tracks to a person. A face takes its body with it."""
    _edit(video, flags, lambda editor: editor.assign(person, track_ids))


@app.command()
@o.with_flags(FLAGS)
def ignore(video: o.Video, person: Id, **flags: Any) -> None:
    """Leave a person out of the script and the entities."""
    _edit(video, flags, lambda editor: editor.ignore(person))


@app.command()
@o.with_flags(FLAGS)
def undo(video: o.Video, **flags: Any) -> None:
    """Take back the last edit to the people."""
    _edit(video, flags, PeopleEditor.undo)


def _edit(video: Path, flags: dict[str, Any], verb: Callable[[PeopleEditor], str]) -> None:
    reporter, index = ConsoleReporter(flags["quiet"]), Index.of(video, flags["index_dir"])
    reporter.notice(EditSession(index, reporter).edit_people(verb))
    if flags["json"]:
        _show(index, json=True)


def _show(index: Index, json: bool) -> None:
    people = with_suggestions(index)
    for person in people if json else sorted(people, key=lambda each: each.extra):
        if json:
            emit(person)
            continue
        maybe = ", ".join(f"{each.name}? {each.confidence:.2f}" for each in person.suggestions[:3])
        columns = (person.id, person.name or maybe or "-", person.label, f"{person.screen_time:.1f} s")
        notes = ["extra"] * person.extra + [f"may be {each.person} {each.confidence:.2f}" for each in person.may_be[:3]]
        print(*columns, index.path / person.thumbnail, *[", ".join(notes)] * bool(notes), sep="\t")
