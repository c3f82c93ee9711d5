"""A query's time and memory on a generated archive of one hour and of many, start-up included.

    python benchmarks/search_scale.py INDEX_FOLDER WORK_FOLDER [HOURS]

Each generated hour repeats a real index's records under a new name, with noise on its keyframes' vectors.
"""

import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from vidid.store import layout
from vidid.store.folder import IndexFolder
from vidid.store.layout import KEYFRAME_VECTORS
from vidid.store.writer import Staging
from vidid.vectors import unit

QUERIES = [["dragon flying"], ["dragon"], ["she is looking for someone"], ["the"], ["snow", "--person", "PERSON1"]]
"""For an index of Sintel."""


def one_hour(real: IndexFolder, target: Path) -> None:
    shutil.copytree(real.path, target, ignore=shutil.ignore_patterns("*.jpg"))
    length, out = real.require_manifest().source.duration, Staging(target)
    shifts = np.arange(0, 3600, length).round(3).tolist()

    def repeated(records: list) -> list:
        return [replace(each, start=each.start + t, end=each.end + t) for t in shifts for each in records]

    for file in (layout.DIALOGUE, layout.DESCRIPTIONS, layout.SHOTS):
        out.write(file, repeated(real.read(file)))
    said = real.read(layout.TRANSCRIPT)
    words = [[replace(w, start=w.start + t, end=w.end + t) for w in each.words] for t in shifts for each in said]
    out.write(layout.TRANSCRIPT, [replace(x, words=own) for x, own in zip(repeated(said), words, strict=True)])
    entities = real.read(layout.ENTITIES)
    out.write(layout.ENTITIES, [replace(e, appearances=repeated(e.appearances)) for e in entities])
    out.write(KEYFRAME_VECTORS, np.tile(real.read(KEYFRAME_VECTORS), (len(shifts), 1)))


def timed(arguments: list[str], work: Path) -> tuple[float, float]:
    began = time.perf_counter()
    environment = os.environ | {"VIDID_CATALOGUE": str(work)}
    command = [sys.executable, "-m", "vidid", "search", arguments[0], str(work), *arguments[1:], "--quiet"]
    _, status, usage = os.wait4(subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL).pid, 0)
    assert status == 0, command
    return time.perf_counter() - began, usage.ru_maxrss / 1e6


def main(real: Path, work: Path, hours: int) -> None:
    first, random = work / "small" / "0.mp4.vidid", np.random.default_rng(0)
    if not first.exists():
        one_hour(IndexFolder(real), first)
        vectors = IndexFolder(first).read(KEYFRAME_VECTORS)
        for number in range(hours):
            copy = shutil.copytree(first, work / "large" / f"{number}.mp4.vidid", copy_function=os.link)
            noise = random.standard_normal(vectors.shape, np.float32) / 300
            Staging(copy).write(KEYFRAME_VECTORS, unit(vectors + noise))
    for size in ("small", "large"):
        print("first search on {}: {:.1f} s, {:.2f} GB".format(size, *timed(QUERIES[0], work / size)))
    for query in QUERIES:
        runs = [[timed(query, work / size) for _ in range(3)] for size in ("small", "large")]
        small, large = (statistics.median(seconds for seconds, _ in each) for each in runs)
        print(f"{query}: {small:.2f} s, {large:.2f} s, {large / small:.1f} times; {runs[1][0][1]:.2f} GB")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]) if sys.argv[3:] else 1000)
