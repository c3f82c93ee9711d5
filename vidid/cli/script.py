"""`vidid script`"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from vidid.cli import options as o
from vidid.cli.console import counted, printable
from vidid.cli.delivery import deliver
from vidid.cli.reporter import ConsoleReporter
from vidid.editing.session import EditSession
from vidid.errors import InputError
from vidid.media.files import MEDIA_SUFFIXES
from vidid.outputs import Output
from vidid.progress import Reporter
from vidid.script.formats import FORMATS, OFFICE, chosen_format, exported, read_descriptions
from vidid.store import layout
from vidid.store.location import current_under, is_index
from vidid.view import Index, programme

app = typer.Typer(no_args_is_help=True)


@app.command("import")
def import_script(
    video: o.Video,
    file: Annotated[Path, typer.Argument(help="The whole script as you want it, in any format.", readable=False)],
    encoding: o.Encoding = None,
    index_dir: o.IndexDir = None,
    quiet: o.Quiet = False,
) -> None:
    """Store the lines that you changed, added, retimed or deleted. Later runs keep them."""
    reporter = ConsoleReporter(quiet)
    session = EditSession(Index.of(video, index_dir), reporter)
    found = session.replace_script(read_descriptions(file, encoding, reporter.notice), file)
    reporter.notice(f"{counted(found.changed, 'line')} changed, {found.added} added, {found.deleted} deleted")


@app.command()
def reject(
    video: o.Video,
    words: Annotated[str, typer.Argument(help='Of an "On screen" entry of the descriptive transcript.')],
    index_dir: o.IndexDir = None,
    quiet: o.Quiet = False,
) -> None:
    """Take misread writing out of the descriptive transcript and the published chapters."""
    reporter = ConsoleReporter(quiet)
    for text in EditSession(Index.of(video, index_dir), reporter).reject_writing(words):
        reporter.notice(f"Rejected: {printable(text)}")


@app.command()
def undo(video: o.Video, index_dir: o.IndexDir = None, quiet: o.Quiet = False) -> None:
    """Take back the last change to the script: an import, a rejection, or an edit in the review page."""
    reporter = ConsoleReporter(quiet)
    reporter.notice(EditSession(Index.of(video, index_dir), reporter).undo_script())


@app.command()
def export(
    source: Annotated[
        Path, typer.Argument(help="A video, its index folder, a folder of videos, or a script.", readable=False)
    ],
    script_format: o.Format = None,
    output: o.Output = None,
    overwrite: o.Overwrite = False,
    encoding: o.Encoding = None,
    start_timecode: o.StartTimecode = None,
    frame_rate: Annotated[
        float | None, typer.Option(min=1, max=1000, help="For timecode.", show_default="the video's")
    ] = None,
    exclude: o.Exclude = None,
    index_dir: o.IndexDir = None,
    quiet: o.Quiet = False,
) -> None:
    """Write an index's script, or any script, in another format. SRT by default."""
    reporter = ConsoleReporter(quiet)
    is_archive = source.is_dir() and not is_index(source.resolve())
    wanted = chosen_format(script_format, None if is_archive else output, FORMATS + OFFICE) or "srt"
    if is_archive:
        for index, path in _scripts_under(source, output, wanted, index_dir, exclude, reporter):
            Output(path, overwrite, [index.folder], index_dir).write(index.exported(wanted, start_timecode, frame_rate))
            print(path)
    elif source.is_dir() or source.suffix.lower() in MEDIA_SUFFIXES:
        index = Index.of(source, index_dir)
        target = Output(output, overwrite, [index.folder, source], index_dir) if output else None
        deliver(index.exported(wanted, start_timecode, frame_rate), target)
    elif source.exists():
        target = Output(output, overwrite, [source], index_dir) if output else None
        script = read_descriptions(source, encoding, reporter.notice)
        deliver(exported(wanted, script, programme(wanted, None, start_timecode, frame_rate)), target)
    else:
        raise InputError(f"{source}: no such file")


def _scripts_under(
    root: Path,
    home: Path | None,
    script_format: str,
    index_dir: Path | None,
    exclude: list[str] | None,
    reporter: Reporter,
) -> Iterator[tuple[Index, Path]]:
    """Each with its path: beside its video, or at the same place under the folder that -o names."""
    for video, folder in current_under(root, index_dir, reporter.warning, exclude):
        if not folder.require_manifest().source.has_picture:
            continue
        if not folder.has(layout.DESCRIPTIONS.name):
            reporter.warning(f"{video}: has no script. Run `vidid describe` on it.")
            continue
        inside = video.relative_to(root.resolve()) if video.is_relative_to(root.resolve()) else Path(video.name)
        path = Path(f"{home / inside if home else video}.descriptions.{script_format.replace('dapt', 'xml')}")
        with suppress(OSError):  # writing will say what is wrong
            path.parent.mkdir(parents=True, exist_ok=True)
        yield Index(folder), path


@app.command()
def transcript(
    video: o.Video,
    page_format: Annotated[str | None, typer.Option("--format", metavar="html|txt", show_default="txt")] = None,
    output: o.Output = None,
    overwrite: o.Overwrite = False,
    index_dir: o.IndexDir = None,
    quiet: o.Quiet = False,
) -> None:
    """Write the descriptive transcript: speakers, dialogue, writing on screen and description, in order."""
    wanted = chosen_format(page_format, output, ("html", "txt")) or "txt"
    index = Index.of(video, index_dir)
    target = Output(output, overwrite, [index.folder, video], index_dir) if output else None
    deliver(index.descriptive_transcript(wanted), target)
