"""`vidid speakers`"""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from vidid.cli import options as o
from vidid.cli.console import emit, printable
from vidid.cli.reporter import ConsoleReporter
from vidid.editing.session import EditSession
from vidid.editing.speech import SpeechEditor
from vidid.view import Index

app = typer.Typer(no_args_is_help=True)

Id = Annotated[str, typer.Argument(metavar="ID", help="Such as SPEAKER1.", show_default=False)]


@app.command("list")
def list_speakers(video: o.Video, index_dir: o.IndexDir = None, json: o.Json = False, quiet: o.Quiet = False) -> None:
    """List the voices, each with its name, its person and how long it speaks."""
    for each in Index.of(video, index_dir).speakers:
        if json:
            emit(each)
        else:
            print(each.id, printable(each.name or "-"), each.person or "-", f"{each.seconds:.1f} s", sep="\t")


@app.command()
@o.with_flags(o.READING)
def name(
    video: o.Video,
    speaker: Id,
    name: Annotated[str, typer.Argument(help='A name, or a person\'s id. "" takes it away.', show_default=False)],
    **flags: Any,
) -> None:
    """Name a voice, or say whose it is."""
    _edit(video, flags, lambda editor: editor.name(speaker, name))


@app.command()
@o.with_flags(o.READING)
def merge(
    video: o.Video,
    speakers: Annotated[list[str], typer.Argument(metavar="ID ID...", help="The first id is kept.")],
    **flags: Any,
) -> None:
    """Make two or more voices one."""
    _edit(video, flags, lambda editor: editor.merge(speakers))


@app.command()
@o.with_flags(o.READING)
def assign(
    video: o.Video,
    speaker: Annotated[str, typer.Argument(metavar="ID|new", show_default=False)],
    times: Annotated[list[str], typer.Argument(metavar="TIME...", help="A moment of each utterance.")],
    **flags: Any,
) -> None:
    """Give these utterances to another speaker."""
    _edit(video, flags, lambda editor: editor.assign(speaker, list(map(o.seconds, times))))


@app.command()
@o.with_flags(o.READING)
def undo(video: o.Video, **flags: Any) -> None:
    """Take back the last edit to the speakers or their words."""
    _edit(video, flags, SpeechEditor.undo)


def _edit(video: Path, flags: dict[str, Any], verb: Callable[[SpeechEditor], str]) -> None:
    reporter = ConsoleReporter(flags["quiet"])
    reporter.notice(EditSession(Index.of(video, flags["index_dir"]), reporter).edit_speech(verb))
