"""`vidid script`"""

from pathlib import Path
from typing import Annotated

import typer

from vidid.cli import options as o
from vidid.cli.console import ConsoleReporter
from vidid.cli.scripts import deliver, programme
from vidid.deliver.formats import chosen_format, write
from vidid.errors import InputError
from vidid.media.files import VIDEO_SUFFIXES
from vidid.records import Description
from vidid.store.location import locate

app = typer.Typer(no_args_is_help=True, help="Convert scripts.")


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
    deliver(write(wanted, script, programme(folder, start_timecode, frame_rate)), output, folder, keep=source)
