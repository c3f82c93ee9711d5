"""`vidid script`"""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from vidid.cli import options as o
from vidid.cli.console import ConsoleReporter, counted
from vidid.cli.delivery import checked, deliver
from vidid.documents import descriptive_transcript, programme
from vidid.editing.session import EditSession
from vidid.errors import InputError
from vidid.media.files import VIDEO_SUFFIXES
from vidid.progress import Reporter
from vidid.records import Description
from vidid.script.formats import FORMATS, OFFICE, chosen_format, exported, read_descriptions
from vidid.store import layout
from vidid.store.location import current_under, is_index, locate_current

app = typer.Typer(no_args_is_help=True)


@app.command("import")
def import_script(
    video: o.Video,
    file: Annotated[Path, typer.Argument(help="The whole script as you want it, in any format.", readable=False)],
    index_dir: o.IndexDir = None,
    quiet: o.Quiet = False,
) -> None:
    """Store the lines that you changed, added, retimed or deleted. Later runs keep them."""
    reporter, (_, folder) = ConsoleReporter(quiet), locate_current(video, index_dir)
    found = EditSession(folder, reporter).replace_script(read_descriptions(file, reporter.notice), file)
    reporter.notice(f"{counted(found.changed, 'line')} changed, {found.added} added, {found.deleted} deleted")


@app.command()
def undo(video: o.Video, index_dir: o.IndexDir = None, quiet: o.Quiet = False) -> None:
    """Take back the last import."""
    EditSession(locate_current(video, index_dir)[1], ConsoleReporter(quiet)).undo_script()


@app.command()
def export(
    source: Annotated[
        Path, typer.Argument(help="A video, its index folder, a folder of videos, or a script.", readable=False)
    ],
    script_format: o.Format = None,
    output: o.Output = None,
    start_timecode: o.StartTimecode = None,
    frame_rate: Annotated[
        float | None, typer.Option(min=1, max=1000, help="For timecode.", show_default="the video's")
    ] = None,
    index_dir: o.IndexDir = None,
    quiet: o.Quiet = False,
) -> None:
    """Write an index's script, or any script, in another format. SRT by default."""
    if source.is_dir() and not is_index(source.resolve()):
        return _export_all(source, script_format, output, index_dir, start_timecode, frame_rate, ConsoleReporter(quiet))
    wanted, folder = chosen_format(script_format, output, FORMATS + OFFICE) or "srt", None
    if source.is_dir() or source.suffix.lower() in VIDEO_SUFFIXES:
        _, folder = locate_current(source, index_dir)
        script = folder.read(layout.DESCRIPTIONS, Description)
    elif source.exists():
        script = read_descriptions(source, ConsoleReporter(quiet).notice)
    else:
        raise InputError(f"{source}: no such file")
    target = checked(output, index_dir, [folder], source)
    return deliver(exported(wanted, script, programme(wanted, folder, start_timecode, frame_rate)), target)


def _export_all(
    root: Path,
    name: str | None,
    home: Path | None,
    index_dir: Path | None,
    start: str | None,
    rate: float | None,
    reporter: Reporter,
) -> None:
    """Each beside its video, or at the same place under the folder that -o names. Prints their paths."""
    wanted = chosen_format(name, None, FORMATS + OFFICE) or "srt"
    for video, folder in current_under(root, index_dir, reporter.warning):
        if not (folder.path / layout.DESCRIPTIONS).exists():
            reporter.warning(f"{video}: has no script. Run `vidid describe` on it.")
            continue
        inside = video.relative_to(root.resolve()) if video.is_relative_to(root.resolve()) else Path(video.name)
        path = Path(f"{home / inside if home else video}.descriptions.{wanted.replace('dapt', 'xml')}")
        with suppress(OSError):  # writing will say what is wrong
            path.parent.mkdir(parents=True, exist_ok=True)
        script = folder.read(layout.DESCRIPTIONS, Description)
        deliver(exported(wanted, script, programme(wanted, folder, start, rate)), checked(path, index_dir, [folder]))
        print(path)


@app.command()
def transcript(
    video: o.Video,
    page_format: Annotated[str | None, typer.Option("--format", metavar="html|txt", show_default="txt")] = None,
    output: o.Output = None,
    index_dir: o.IndexDir = None,
    quiet: o.Quiet = False,
) -> None:
    """Write the descriptive transcript: speakers, dialogue, writing on screen and description, in order."""
    wanted, (video, folder) = (
        chosen_format(page_format, output, ("html", "txt")) or "txt",
        locate_current(video, index_dir),
    )
    target = checked(output, index_dir, [folder], video)
    deliver(descriptive_transcript(wanted, folder), target)
