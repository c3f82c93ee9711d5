"""`vidid people`"""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer
from msgspec import to_builtins

from vidid.cli import options as o
from vidid.cli.console import ConsoleReporter, emit, printable
from vidid.clock import clock
from vidid.editing.people import PeopleEditor, find_person
from vidid.editing.session import EditSession
from vidid.records import Track
from vidid.store import layout
from vidid.store.folder import IndexFolder
from vidid.store.location import current_under, is_index, locate_current

app = typer.Typer(no_args_is_help=True)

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
        return _show(locate_current(video, index_dir)[1], json)
    found: list[dict[str, Any]] = []
    for path, folder in current_under(video, index_dir, ConsoleReporter(quiet).warning):
        found += ({"video": str(path)} | to_builtins(each) for each in folder.everyone())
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
    """List a person's tracks, each with its portrait."""
    from vidid.records import portrait_name

    _, folder = locate_current(video, index_dir)
    who, faces = find_person(person, folder.everyone()), len(folder.read(layout.TRACKS, Track))
    for track in (each for each in folder.anchor_tracks() if each.person == who):
        if json:
            emit(track)
        else:
            portrait = folder.path / portrait_name(track.id, track.id > faces)
            print(track.id, clock(track.start), clock(track.end), portrait, sep="\t")


@app.command()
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
    index_dir: o.IndexDir = None,
    json: o.Json = False,
    quiet: o.Quiet = False,
) -> None:
    """Name a person. The script uses the name once the film has given it."""
    seconds = None if since is None else o.seconds(since)
    _edit(video, index_dir, json, quiet, lambda editor: editor.name(person, name, seconds))


@app.command()
def label(
    video: o.Video,
    person: Id,
    text: Annotated[str, typer.Argument(help='Such as "the pilot".', show_default=False)],
    index_dir: o.IndexDir = None,
    json: o.Json = False,
    quiet: o.Quiet = False,
) -> None:
    """Say what a person is called until they are named."""
    _edit(video, index_dir, json, quiet, lambda editor: editor.label(person, text))


@app.command()
def merge(
    video: o.Video,
    people: Annotated[list[str], typer.Argument(metavar="ID ID...", help="The first id is kept.")],
    index_dir: o.IndexDir = None,
    json: o.Json = False,
    quiet: o.Quiet = False,
) -> None:
    """Make two or more people one."""
    _edit(video, index_dir, json, quiet, lambda editor: editor.merge(people))


@app.command()
def differ(
    video: o.Video, first: Id, second: Id, index_dir: o.IndexDir = None, json: o.Json = False, quiet: o.Quiet = False
) -> None:
    """Say that two who may be the same are not."""
    _edit(video, index_dir, json, quiet, lambda editor: editor.differ(first, second))


@app.command()
def split(
    video: o.Video,
    track_ids: Annotated[list[int], typer.Argument(metavar="TRACK...", help="From `vidid people tracks`.")],
    index_dir: o.IndexDir = None,
    json: o.Json = False,
    quiet: o.Quiet = False,
) -> None:
    """Make these tracks a new person."""
    _edit(video, index_dir, json, quiet, lambda editor: editor.split(track_ids))


@app.command()
def ignore(
    video: o.Video, person: Id, index_dir: o.IndexDir = None, json: o.Json = False, quiet: o.Quiet = False
) -> None:
    """Leave a person out of the script and the entities."""
    _edit(video, index_dir, json, quiet, lambda editor: editor.ignore(person))


@app.command()
def undo(video: o.Video, index_dir: o.IndexDir = None, json: o.Json = False, quiet: o.Quiet = False) -> None:
    """Take back the last edit to the people."""
    _edit(video, index_dir, json, quiet, PeopleEditor.undo)


def _edit(video: Path, index_dir: Path | None, json: bool, quiet: bool, verb: Callable[[PeopleEditor], str]) -> None:
    reporter, (_, folder) = ConsoleReporter(quiet), locate_current(video, index_dir)
    reporter.notice(EditSession(folder, reporter).edit_people(verb))
    if json:
        _show(folder, json)


def _show(folder: IndexFolder, json: bool) -> None:
    from vidid.search.name_suggestions import with_suggestions

    people = with_suggestions(folder)
    for person in people if json else sorted(people, key=lambda each: each.extra):
        if json:
            emit(person)
            continue
        maybe = ", ".join(f"{each.name}? {each.confidence:.2f}" for each in person.suggestions[:3])
        columns = (person.id, person.name or maybe or "-", person.label, f"{person.screen_time:.1f} s")
        notes = ["extra"] * person.extra + [f"may be {each.person} {each.confidence:.2f}" for each in person.may_be[:3]]
        print(*columns, folder.path / person.thumbnail, *[", ".join(notes)] * bool(notes), sep="\t")
