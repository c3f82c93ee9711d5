"""`vidid review`"""

import socket
import webbrowser
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Annotated

import uvicorn
from typer import Option

from vidid.cli import options as o
from vidid.cli.reporter import ConsoleReporter
from vidid.errors import UsageError
from vidid.review.server import Site
from vidid.store.layout import PEOPLE
from vidid.store.location import locate_current
from vidid.view import Index


def review(
    video: o.Video,
    port: Annotated[int, Option(min=0, max=65_535, metavar="N", show_default="a free one")] = 0,
    no_open: Annotated[bool, Option("--no-open", help="Do not open a browser.")] = False,
    index_dir: o.IndexDir = None,
    quiet: o.Quiet = False,
) -> None:
    video, folder = locate_current(video, index_dir)
    folder.read(PEOPLE)  # fails now, if the index is unfinished
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise UsageError(f"--port {port}: {error.strerror}. Give another, or leave it out.") from error
    with listener, TemporaryDirectory(prefix="vidid-") as scratch, suppress(KeyboardInterrupt):
        site = Site(video, Index(folder), port := listener.getsockname()[1], Path(scratch))
        print(address := f"http://127.0.0.1:{port}/{site.token}/", flush=True)
        ConsoleReporter(quiet).notice("Every change is saved as it is made. Ctrl+C stops the server.")
        if not no_open:
            Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        uvicorn.Server(uvicorn.Config(site.app, log_level="error", timeout_graceful_shutdown=1)).run([listener])
