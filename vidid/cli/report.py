"""`vidid report`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from vidid.cli import options as o
from vidid.cli.delivery import checked, deliver
from vidid.store.location import locate_current


def report(
    video: o.Video,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", show_default="report.html in the index folder")
    ] = None,
    index_dir: o.IndexDir = None,
    quiet: o.Quiet = False,
) -> None:
    from vidid.review.report import page
    from vidid.search.name_suggestions import with_suggestions

    video, folder = locate_current(video, index_dir)
    folder.require_manifest()
    output = output or folder.path / "report.html"
    target = checked(output, index_dir, [folder], video)
    deliver(page(video, folder, with_suggestions(folder), output.resolve().parent), target)
    print(output)
