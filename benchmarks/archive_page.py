"""What the server of `vidid review FOLDER` takes to answer, over thousands of items.

    python benchmarks/archive_page.py INDEX_FOLDER WORK_FOLDER [ITEMS]

Each item is an offline copy of one index. So all are as long and have the same people, which is the hardest case for
grouping them. search_scale.py times the search itself.
"""

import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from starlette.testclient import TestClient

from vidid.models.loader import Models
from vidid.review.archive.server import Archive
from vidid.review.suggestions import NamedChat
from vidid.store import layout
from vidid.store.folder import IndexFolder

PICTURES = shutil.ignore_patterns("*.jpg", layout.MANIFEST)


def generate(real: Path, root: Path, items: int) -> None:
    source = IndexFolder(real).require_manifest().source
    manifest = (real / layout.MANIFEST).read_text()
    for number in range(items):
        video = root / f"{number // 100}" / f"{number}.mp4"
        folder = shutil.copytree(real, Path(f"{video}.vidid"), ignore=PICTURES, copy_function=os.link)
        own = manifest.replace(source.fingerprint, f"{number:032}").replace(source.path, str(video))
        (folder / layout.MANIFEST).write_text(own)


@contextmanager
def timed(what: str) -> Iterator[None]:
    began, cpu = time.perf_counter(), time.process_time()
    yield
    print(f"{what}: {time.perf_counter() - began:.2f} s ({time.process_time() - cpu:.2f} of CPU)", flush=True)


def main(real: Path, work: Path, items: int) -> None:
    os.environ["VIDID_CATALOGUE"] = str(work)
    root = work / "archive"
    if not root.exists():
        generate(real, root, items)
    with timed("starting, and the first page of items"):
        server = TestClient(Archive(root, None, work, Models(), NamedChat()).app)
        server.post("/items", json={}).raise_for_status()
    with timed("reading the rest, which is kept for the next start"):
        while server.post("/items", json={}).json()["unread"]:
            time.sleep(10)
    with timed("narrowing and ordering the list"):
        server.post("/items", json={"words": "12", "order": "date"}).raise_for_status()
    for what in ("grouping the people", "showing the groups again"):
        with timed(what):
            server.post("/people", json={}).raise_for_status()


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), int(sys.argv[3]) if sys.argv[3:] else 3000)
