"""`vidid captions`"""

from typing import Annotated

import typer

from vidid.cli import options as o
from vidid.cli.console import counted
from vidid.cli.delivery import deliver
from vidid.cli.reporter import ConsoleReporter
from vidid.outputs import Output
from vidid.script.captions import FORMATS
from vidid.script.formats import chosen_format
from vidid.store import layout
from vidid.view import Index


def captions(
    video: o.Video,
    caption_format: Annotated[
        str | None, typer.Option("--format", metavar="|".join(FORMATS), show_default="srt")
    ] = None,
    output: o.AnyOutput = None,
    overwrite: o.Overwrite = False,
    index_dir: o.IndexDir = None,
    quiet: o.Quiet = False,
) -> None:
    wanted = chosen_format(caption_format, output, FORMATS) or "srt"
    reporter = ConsoleReporter(quiet)
    index = Index.of(video, index_dir)
    target = Output(output, overwrite, [index.folder], index_dir, are_captions=wanted != "txt") if output else None
    if waiting := index.waiting_corrections:
        reporter.warning(waiting)
    if not index.utterances and index.dialogue:
        reporter.warning(f"{video}: speech is heard, and it has no words. `vidid index --transcribe` looks for them.")
    if not index.folder.has(layout.SOUNDS.name):
        reporter.notice("Its music has not been looked for. `vidid index --upgrade` does that.")
    deliver(index.exported_captions(wanted), target)
    if doubtful := sum(word.is_doubtful for said in index.utterances for word in said.words):
        reporter.notice(f"{counted(doubtful, 'doubtful word')}. `vidid review` steps through them.")
