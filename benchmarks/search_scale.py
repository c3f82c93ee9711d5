"""A query's time and memory over a generated archive, from the command line and in a searcher that stays loaded.

    python benchmarks/search_scale.py INDEX_FOLDER WORK_FOLDER [HOURS]

Each generated hour repeats a real index's records as another video, with noise on every vector. It is put straight into
the catalogue, so that no sentence is embedded twice. A thousand hours take about 3 GB.
"""

import math
import os
import statistics
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

from vidid.models.loader import Models
from vidid.search.cataloguing import face_models
from vidid.search.entries import entry_of
from vidid.search.filters import Filters
from vidid.search.searching import Query, Searcher
from vidid.search.updating import stamp_of
from vidid.store import layout
from vidid.store.catalogue import Entry, open_catalogue
from vidid.store.folder import IndexFolder
from vidid.store.location import indexes_under
from vidid.vectors import Vectors, unit
from vidid.view import Index

QUERIES = [("she is looking for someone", []), ("dragon", []), ("the", []), ("snow", ["Sintel"])]
"""For an index of Sintel in which she is named. Each has the people who must be on screen."""
RUNS = 3


def shifted(record: msgspec.Struct, seconds: float) -> msgspec.Struct:
    return msgspec.structs.replace(record, start=record.start + seconds, end=record.end + seconds)


def one_hour(entry: Entry, shifts: list[float]) -> Entry:
    sources = list(dict.fromkeys(passage.source for passage in entry.passages))
    rows = [(row, shift) for shift in shifts for row in range(len(entry.passages))]
    rows.sort(key=lambda pair: sources.index(entry.passages[pair[0]].source))
    return replace(
        entry,
        frames=[(start + shift, end + shift, best) for shift in shifts for start, end, best in entry.frames],
        vectors=np.tile(entry.vectors, (len(shifts), 1)),
        passages=[shifted(entry.passages[row], shift) for row, shift in rows],
        stems=[entry.stems[row] for row, _ in rows],
        meanings=entry.meanings[[row for row, _ in rows if row < len(entry.meanings)]],
        entities=[replace(x, seen=[(a + t, b + t) for t in shifts for a, b in x.seen]) for x in entry.entities],
    )


def generate(real: Index, work: Path, hours: int) -> None:
    duration = real.manifest.source.duration
    shifts = [duration * k for k in range(math.floor(3600 / duration))]
    hour = one_hour(entry_of(real, face_models(real)[0], {}, Models()), shifts)
    shots = layout.SHOTS.encode([shifted(shot, shift) for shift in shifts for shot in real.shots])
    random = np.random.default_rng(0)

    def noisy(vectors: Vectors) -> Vectors:
        return unit(vectors + (random.random(vectors.shape, np.float32) - 0.5) / 100)

    with open_catalogue() as catalogue:
        for number in range(hours):
            folder = work / "indexes" / f"{number}.mp4.vidid"
            folder.mkdir(parents=True)
            manifest = real.manifest
            manifest.source = msgspec.structs.replace(manifest.source, path=f"/{number}.mp4", fingerprint=str(number))
            manifest.source.duration = duration * len(shifts)
            (folder / layout.MANIFEST).write_bytes(msgspec.json.encode(manifest))
            (folder / layout.SHOTS.name).write_bytes(shots)
            entry = replace(hour, fingerprint=str(number), vectors=noisy(hour.vectors), meanings=noisy(hour.meanings))
            catalogue.put(str(folder), stamp_of(str(folder)), manifest.source, [str(number)], str(number), entry)
    print(f"each hour has {len(hour.frames)} keyframes and {len(hour.passages)} passages")


def as_command(text: str, people: list[str], root: Path) -> tuple[float, float, float]:
    """Seconds, seconds of CPU, and gigabytes."""
    began = time.perf_counter()
    command = [sys.executable, "-m", "vidid", "search", text, str(root), *(f"--person={name}" for name in people), "-q"]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    assert status == 0, command
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6


def in_page(text: str, people: list[str], root: Path, searcher: Searcher) -> tuple[float, float]:
    began, cpu = time.perf_counter(), time.process_time()
    assert searcher.search(Query(text, filters=Filters(people)), indexes_under([root]))
    return time.perf_counter() - began, time.process_time() - cpu


def main(real: Path, work: Path, hours: int) -> None:
    os.environ["VIDID_CATALOGUE"] = str(work)
    root, searcher = work / "indexes", Searcher(Models())
    if not root.exists():
        generate(Index(IndexFolder(real)), work, hours)
    searcher.search(Query("dragon"), indexes_under([root]))  # loads the networks
    for text, people in QUERIES:
        command = map(statistics.median, zip(*(as_command(text, people, root) for _ in range(RUNS)), strict=True))
        page = map(statistics.median, zip(*(in_page(text, people, root, searcher) for _ in range(RUNS)), strict=True))
        print(text, *people, end=": ")
        print("command {:.2f} s ({:.2f} of CPU), {:.2f} GB; page {:.2f} s ({:.2f} of CPU)".format(*command, *page))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), int(sys.argv[3]) if sys.argv[3:] else 1000)
