"""`vidid review`"""

import webbrowser
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Annotated

from typer import Argument, Option

from vidid.cli import options as o
from vidid.cli.reporter import ConsoleReporter
from vidid.models.loader import Models
from vidid.review.archive.server import Archive
from vidid.review.hosting import serve
from vidid.review.server import Site
from vidid.review.suggestions import NamedChat
from vidid.settings import describer_choice
from vidid.store.layout import PEOPLE
from vidid.store.location import is_index, locate_current
from vidid.view import Index


def review(
    video: Annotated[Path, Argument(help="A video, its index folder, or a folder of videos.", readable=False)],
    port: Annotated[int, Option(min=0, max=65_535, metavar="N", show_default="the last one, or a free one")] = 0,
    no_open: Annotated[bool, Option("--no-open", help="Do not open a browser.")] = False,
    describer: Annotated[
        str | None,
        Option(
            metavar="MODEL",
            help="The chat model that describes a moment or shortens a line. Also VIDID_DESCRIBER.",
            show_default="the index's, unless that is a server",
        ),
    ] = None,
    describer_model: o.DescriberModel = None,
    exclude: o.Exclude = None,
    index_dir: o.IndexDir = None,
    quiet: o.Quiet = False,
) -> None:
    def announce(address: str) -> None:
        print(address, flush=True)
        ConsoleReporter(quiet).notice("Every change is saved as it is made. Ctrl+C stops the server.")
        if not no_open:
            Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    with TemporaryDirectory(prefix="vidid-") as scratch:
        named = NamedChat(describer_choice(describer), describer_model)
        if video.is_dir() and not is_index(root := video.resolve()):
            return serve(Archive(root, index_dir, Path(scratch), Models(), named, exclude).app, root, port, announce)
        video, folder = locate_current(video, index_dir)
        folder.read(PEOPLE)  # fails now, if the index is unfinished
        return serve(Site(video, Index(folder), Path(scratch), Models(), chat=named).app, folder.path, port, announce)
