"""`vidid report`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from vidid.cli import options as o
from vidid.outputs import Output
from vidid.review.report import page
from vidid.search.name_suggestions import with_suggestions
from vidid.store.location import locate_current
from vidid.view import Index


def report(
    video: o.Video,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", show_default="report.html in the index folder")
    ] = None,
    overwrite: o.Overwrite = False,
    index_dir: o.IndexDir = None,
    quiet: o.Quiet = False,
) -> None:
    video, folder = locate_current(video, index_dir)
    folder.require_manifest()
    index = Index(folder)
    target = Output(output or folder.path / "report.html", overwrite or not output, [folder, video], index_dir)
    target.write(page(video, index, with_suggestions(index), target.path.resolve().parent))
    print(target.path)
