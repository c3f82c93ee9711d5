"""`vidid script`"""

from pathlib import Path
from typing import Annotated

import typer

from vidid import pipeline
from vidid.cli import options as o
from vidid.cli.console import ConsoleReporter, counted
from vidid.cli.scripts import checked, deliver, programme
from vidid.deliver.formats import chosen_format, write
from vidid.errors import InputError
from vidid.media.files import VIDEO_SUFFIXES
from vidid.models.loader import Models
from vidid.records import Description, Manifest, Person, Telling, Track
from vidid.stages.job import TELLINGS, Job
from vidid.store.location import locate
from vidid.store.writing import digest

app = typer.Typer(no_args_is_help=True)


@app.command("import")
def import_script(
    video: o.Video,
    file: Annotated[Path, typer.Argument(help="The whole script as you want it, in any format.", readable=False)],
    index_dir: o.IndexDir = None,
    quiet: o.Quiet = False,
) -> None:
    """Store the lines that you changed, added, retimed or deleted. Later runs keep them."""
    from vidid.deliver.reading import read_descriptions
    from vidid.editing.script import check_lines, compare

    reporter, (_, folder) = ConsoleReporter(quiet), locate(video, index_dir)
    edited = read_descriptions(file, reporter.notice)

    def change(job: Job, manifest: Manifest) -> None:
        people, earlier, script = folder.read("people.jsonl", Person), job.edits.script[-1:], []
        if "render" in manifest.stages:
            script = list(
                zip(folder.read("descriptions.jsonl", Description), folder.read(TELLINGS, Telling), strict=True)
            )
        check_lines(edited, file, job.source.duration, {each.id for each in people})
        removed = earlier[0].removed if earlier else []
        found = compare(edited, script, people, folder.read("tracks.jsonl", Track), job.settings.ids, removed)
        if found.changed or found.added or found.deleted:
            job.edits.script.append(found.edit)
        if file.is_file():  # if it was edited in place, it now needs no copy
            manifest.scripts.append(digest(file.read_bytes()))
        reporter.notice(f"{counted(found.changed, 'line')} changed, {found.added} added, {found.deleted} deleted")

    pipeline.edit(folder, change, Models(), reporter, needs_script=True)


@app.command()
def undo(video: o.Video, index_dir: o.IndexDir = None, quiet: o.Quiet = False) -> None:
    """Take back the last import."""
    _, folder = locate(video, index_dir)

    def change(job: Job, manifest: Manifest) -> None:
        if not job.edits.script:
            raise InputError(f"{folder.path}: no script has been imported")
        job.edits.script.pop()

    pipeline.edit(folder, change, Models(), ConsoleReporter(quiet))


@app.command()
def export(
    source: Annotated[Path, typer.Argument(help="A video, its index folder, or a script.", readable=False)],
    script_format: o.Format = None,
    output: o.Output = None,
    start_timecode: o.StartTimecode = None,
    frame_rate: Annotated[
        float | None, typer.Option(min=1, max=100, help="For timecode.", show_default="the video's")
    ] = None,
    index_dir: o.IndexDir = None,
    quiet: o.Quiet = False,
) -> None:
    """Write an index's script, or any script, in another format. SRT by default."""
    from vidid.deliver.reading import read_descriptions

    wanted, folder = chosen_format(script_format, output) or "srt", None
    if source.is_dir() or source.suffix.lower() in VIDEO_SUFFIXES:
        _, folder = locate(source, index_dir)
        script = folder.read("descriptions.jsonl", Description)
    elif source.exists():
        script = read_descriptions(source, ConsoleReporter(quiet).notice)
    else:
        raise InputError(f"{source}: no such file")
    target = checked(output, index_dir, [folder], source)
    deliver(write(wanted, script, programme(wanted, folder, start_timecode, frame_rate)), target)
