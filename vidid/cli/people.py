"""`vidid people`"""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vidid import pipeline
from vidid.cli import options as o
from vidid.cli.console import ConsoleReporter, emit
from vidid.deliver.formats import clock
from vidid.errors import UsageError
from vidid.models.loader import Models
from vidid.records import Manifest, Person, Speech, Track
from vidid.stages.job import CAST, Job
from vidid.store.folder import IndexFolder
from vidid.store.location import locate

if TYPE_CHECKING:
    from vidid.editing.verbs import Editor

app = typer.Typer(no_args_is_help=True)

Id = Annotated[str, typer.Argument(metavar="ID", help="Such as PERSON1.", show_default=False)]


@app.command("list")
def list_people(video: o.Video, index_dir: o.IndexDir = None, json: o.Json = False, quiet: o.Quiet = False) -> None:
    """List the people, with the names that they may have."""
    _show(locate(video, index_dir)[1], json)


@app.command()
def tracks(
    video: o.Video, person: Id, index_dir: o.IndexDir = None, json: o.Json = False, quiet: o.Quiet = False
) -> None:
    """List a person's tracks, each with its portrait."""
    from vidid.editing.verbs import find_person
    from vidid.records import portrait_name

    _, folder = locate(video, index_dir)
    who = find_person(person, folder.read("people.jsonl", Person))
    for track in (each for each in folder.read("tracks.jsonl", Track) if each.person == who):
        if json:
            emit(track)
        else:
            print(f"{track.id}\t{clock(track.start)}\t{clock(track.end)}\t{folder.path / portrait_name(track.id)}")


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
    _edit(video, index_dir, json, quiet, lambda editor: editor.name(person, _one_line(name), seconds))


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
    _edit(video, index_dir, json, quiet, lambda editor: editor.label(person, _one_line(text)))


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
    _edit(video, index_dir, json, quiet, lambda editor: editor.undo())


def _edit(video: Path, index_dir: Path | None, json: bool, quiet: bool, verb: "Callable[[Editor], str]") -> None:
    from vidid.editing.verbs import Editor
    from vidid.search.acquaintances import remember

    reporter, (_, folder) = ConsoleReporter(quiet), locate(video, index_dir)

    def change(job: Job, manifest: Manifest) -> None:
        people, found = folder.read("people.jsonl", Person), len(folder.read(CAST, Person))
        editor = Editor(
            job.edits, people, folder.read("tracks.jsonl", Track), folder.read("speech.jsonl", Speech), found
        )
        reporter.notice(verb(editor))

    pipeline.edit(folder, change, models := Models(), reporter)
    remember(folder, models, reporter)
    if json:
        _show(folder, json)


def _show(folder: IndexFolder, json: bool) -> None:
    from vidid.search.acquaintances import with_suggestions

    for person in with_suggestions(folder):
        if json:
            emit(person)
            continue
        maybe = ", ".join(f"{each.name}? {each.confidence:.2f}" for each in person.suggestions[:3])
        columns = (person.id, person.name or maybe or "-", person.label, f"{person.screen_time:.1f} s")
        print(*columns, folder.path / person.thumbnail, sep="\t")


def _one_line(text: str) -> str:
    text = " ".join(text.split())
    if re.search(r"[\x00-\x1f\ud800-\udfff]", text):
        raise UsageError("a name or label must be plain UTF-8 text")
    return text
