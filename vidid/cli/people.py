"""`vidid people`"""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer
from msgspec import to_builtins

from vidid.cli import options as o
from vidid.cli.console import counted, emit, printable
from vidid.cli.reporter import ConsoleReporter
from vidid.clock import clock
from vidid.editing.groups import name_group
from vidid.editing.people import NOBODY, PeopleEditor, find_person
from vidid.editing.session import EditSession
from vidid.errors import UsageError
from vidid.progress import Reporter
from vidid.search.name_suggestions import with_suggestions
from vidid.search.recurring import Group, grouped, members_of
from vidid.store.location import current_under, is_index
from vidid.view import Index

app = typer.Typer(no_args_is_help=True)

FLAGS = o.READING | {"json": o.Json}
VideoOrFolder = Annotated[
    Path, typer.Argument(help="A video, its index folder, or a folder of videos.", readable=False)
]
Id = Annotated[str, typer.Argument(metavar="ID", help="Such as PERSON1.", show_default=False)]


@app.command("list")
def list_people(
    video: VideoOrFolder,
    exclude: o.Exclude = None,
    index_dir: o.IndexDir = None,
    json: o.Json = False,
    quiet: o.Quiet = False,
) -> None:
    """List the main cast and then the extras, with the names that they may have and who may be the same.

    For a folder, list those who are named or who recur, in groups that `name` takes.
    """
    if not _is_archive(video):
        return _show(Index.of(video, index_dir), json)
    reporter = ConsoleReporter(quiet)
    groups = _groups(video, index_dir, exclude, reporter)
    for group in sorted(groups, key=lambda group: (not group.name, group.name or "")):
        for member in group.members:
            person, portrait = member.person, member.index / member.person.thumbnail
            group_id = group.id if group.recurs else None
            if json:
                emit({"video": str(member.video), **to_builtins(person), "group": group_id, "portrait": str(portrait)})
            elif person.name or group.recurs:
                name = person.name or (f"{group.name}?" if group.name else "-")
                columns = (name, member.video, person.id, f"{person.screen_time:.1f} s", portrait, group_id or "-")
                print(*(printable(str(column)) for column in columns), sep="\t")
    if recurring := sum(group.recurs for group in groups):
        advice = "Look at a group's portraits, and then name them all: `vidid people name FOLDER GROUP NAME`."
        reporter.notice(f"{counted(recurring, 'person seems', 'people seem')} to recur. {advice}")
    return reporter.notice(f"{sum(not (group.name or group.recurs) for group in groups)} more have no name")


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
    video: VideoOrFolder,
    person: Annotated[str, typer.Argument(metavar="ID", help="Such as PERSON1, or a folder's GROUP.")],
    name: Annotated[str, typer.Argument(help='"" takes a name away.', show_default=False)],
    since: Annotated[
        str | None,
        typer.Option(
            "--from", metavar="TIME", help="Seconds or [HH:]MM:SS.", show_default="when the subtitles first have it"
        ),
    ] = None,
    exclude: o.Exclude = None,
    **flags: Any,
) -> None:
    """Name a person. The script uses the name once the film has given it."""
    if _is_archive(video):
        if since:
            raise UsageError("--from is a time in one video. Leave it out, or name that video.")
        return _name_group(video, person, name, exclude, flags)
    seconds = None if since is None else o.seconds(since)
    return _edit(video, flags, lambda editor: editor.name(person, name, seconds))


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


def _is_archive(path: Path) -> bool:
    return path.is_dir() and not is_index(path.resolve())


def _groups(root: Path, index_dir: Path | None, exclude: list[str] | None, reporter: Reporter) -> list[Group]:
    indexes = current_under(root, index_dir, reporter.warning, exclude)
    return grouped([member for video, folder in indexes for member in members_of(video, Index(folder))])


def _name_group(root: Path, group_id: str, name: str, exclude: list[str] | None, flags: dict[str, Any]) -> None:
    reporter = ConsoleReporter(flags["quiet"])
    groups = _groups(root, flags["index_dir"], exclude, reporter)
    group = next((group for group in groups if group.id.casefold() == group_id.casefold()), None)
    if group is None:
        raise UsageError(
            f"{group_id}: no such group, or its people have changed. `vidid people list {root}` shows them."
        )
    name_group(group.members, name, reporter)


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
