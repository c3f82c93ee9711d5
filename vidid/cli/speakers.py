"""`vidid speakers`"""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from vidid.cli import options as o
from vidid.cli.console import ConsoleReporter, emit, printable
from vidid.editing.session import EditSession
from vidid.editing.speech import SpeechEditor
from vidid.records import Speaker
from vidid.store import layout
from vidid.store.location import locate_current

app = typer.Typer(no_args_is_help=True)

Id = Annotated[str, typer.Argument(metavar="ID", help="Such as SPEAKER1.", show_default=False)]


@app.command("list")
def list_speakers(video: o.Video, index_dir: o.IndexDir = None, json: o.Json = False, quiet: o.Quiet = False) -> None:
    """List the voices, each with its name, its person and how long it speaks."""
    for each in locate_current(video, index_dir)[1].read(layout.SPEAKERS, Speaker):
        if json:
            emit(each)
        else:
            print(each.id, printable(each.name or "-"), each.person or "-", f"{each.seconds:.1f} s", sep="\t")


@app.command()
def name(
    video: o.Video,
    speaker: Id,
    name: Annotated[str, typer.Argument(help='A name, or a person\'s id. "" takes it away.', show_default=False)],
    index_dir: o.IndexDir = None,
    quiet: o.Quiet = False,
) -> None:
    """Name a voice, or say whose it is."""
    _edit(video, index_dir, quiet, lambda editor: editor.name(speaker, name))


@app.command()
def merge(
    video: o.Video,
    speakers: Annotated[list[str], typer.Argument(metavar="ID ID...", help="The first id is kept.")],
    index_dir: o.IndexDir = None,
    quiet: o.Quiet = False,
) -> None:
    """Make two or more voices one."""
    _edit(video, index_dir, quiet, lambda editor: editor.merge(speakers))


@app.command()
def assign(
    video: o.Video,
    speaker: Annotated[str, typer.Argument(metavar="ID|new", show_default=False)],
    times: Annotated[list[str], typer.Argument(metavar="TIME...", help="A moment of each utterance.")],
    index_dir: o.IndexDir = None,
    quiet: o.Quiet = False,
) -> None:
    """Give these utterances to another speaker."""
    _edit(video, index_dir, quiet, lambda editor: editor.assign(speaker, list(map(o.seconds, times))))


@app.command()
def undo(video: o.Video, index_dir: o.IndexDir = None, quiet: o.Quiet = False) -> None:
    """Take back the last edit to the speakers or their words."""
    _edit(video, index_dir, quiet, SpeechEditor.undo)


def _edit(video: Path, index_dir: Path | None, quiet: bool, verb: Callable[[SpeechEditor], str]) -> None:
    reporter = ConsoleReporter(quiet)
    reporter.notice(EditSession(locate_current(video, index_dir)[1], reporter).edit_speech(verb))
