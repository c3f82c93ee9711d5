"""Telling people apart among 20,000 tracks: the figure in docs/speed.md.

    python benchmarks/people_scale.py INDEX_FOLDER WORK_FOLDER

In a copy of the index, the tracks are replaced by noisy views of 300 made-up people, two to a shot.
"""

import shutil
import sys
from pathlib import Path

import msgspec
import numpy as np
from speed import measure

import vidid
from vidid.records import Face, Track
from vidid.store.layout import FACE_TRACKS, TRACK_VECTORS
from vidid.vectors import unit

TRACKS, PEOPLE, FACES = 20_000, 300, 12


def main(index: Path, work: Path) -> None:
    folder, chance = work / "crowd.mp4.vidid", np.random.default_rng(0)
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(index, folder)
    real = np.load(folder / TRACK_VECTORS.name).astype(np.float32)

    def scattered(vectors: np.ndarray, by: float) -> np.ndarray:
        return unit(vectors + by * unit(chance.standard_normal(vectors.shape, np.float32)))

    people = scattered(real[chance.integers(len(real), size=PEOPLE)], 0.6)
    cast = np.concatenate([chance.choice(PEOPLE, 2, replace=False) for _ in range(TRACKS // 2)])
    with (folder / TRACK_VECTORS.name).open("wb") as file:
        np.save(file, np.concatenate([scattered(people[each], 0.3).astype(np.float16) for each in np.split(cast, 20)]))
    with (folder / FACE_TRACKS.name).open("wb") as file:
        for row in range(TRACKS):
            start, left = 4.0 * (row // 2), 0.1 + 0.5 * (row % 2)
            faces = [Face(start + k / 3, (left, 0.2, left + 0.2, 0.5), 0.99) for k in range(FACES)]
            track = Track(row + 1, row // 2 + 1, None, start, start + 4, faces)
            file.write(msgspec.json.encode(track) + b"\n")
            if not (portrait := folder / track.portrait).exists():
                portrait.symlink_to(portrait.with_name("000001.jpg"))
    seconds, gigabytes, _ = measure(sys.executable, "-m", "vidid", "extract", folder, "--person-distance", 0.174, "-q")
    print(f"{TRACKS} tracks, {len(vidid.open_index(folder).people)} people: {seconds:.1f} s, {gigabytes:.2f} GB")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())
