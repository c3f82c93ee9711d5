"""Telling people apart, and saying whose each body is, in a long film: the figures in docs/people.md.

    python benchmarks/people_scale.py TRACKS PEOPLE

The tracks are noisy views of made-up people, two to a shot, and each shot has a body without a face. A two-hour film
has about 2,000 tracks.
"""

import resource
import sys
import time

import numpy as np
from PIL import Image

from vidid.models.loader import Models
from vidid.models.registry import SIGLIP
from vidid.people.bodies import assign
from vidid.people.characters import find_people
from vidid.people.fitted import fitted
from vidid.people.likeness import Metric, looks_of
from vidid.records import Body, Face, Sighting, Track
from vidid.settings import Settings
from vidid.vectors import Vectors, unit

FACES, SHOT_SECONDS = 12, 4.0


def main(count: int, cast_size: int) -> None:
    chance, siglip = np.random.default_rng(0), Models().open(SIGLIP, Settings().image_model)

    def scattered(vectors: Vectors, by: float) -> Vectors:
        return unit(vectors + by * unit(chance.standard_normal(vectors.shape, np.float32)))

    people = scattered(np.array([fitted().portrait] * cast_size, np.float32), 0.5)
    cast = np.concatenate([chance.choice(cast_size, 2, replace=False) for _ in range(count // 2)])
    crops = np.concatenate([scattered(people[part], 0.25) for part in np.array_split(cast, 20)])
    tracks, bodies = [], []
    for row in range(len(cast)):
        shot, left = row // 2, 0.1 + 0.5 * (row % 2)
        start, end = SHOT_SECONDS * shot, SHOT_SECONDS * (shot + 1)
        faces = [Face(start + k / 3, (left, 0.2, left + 0.2, 0.5), 0.99) for k in range(FACES)]
        tracks.append(Track(row + 1, shot, None, start, end, faces))
        if row % 2:
            bodies.append(Body(count + shot + 1, shot, None, start, end, [Sighting(start, (0.4, 0.2, 0.5, 0.9), 1)]))
    began, portrait = time.process_time(), Image.new("RGB", (224, 224))
    tracks, found = find_people(tracks, crops, crops[:0], Settings().person_distance, siglip, lambda name: portrait)
    clustered = time.process_time()
    looks = Metric.plain(siglip)(looks_of(crops, siglip))
    assign(bodies, looks[chance.integers(len(looks), size=len(bodies))], np.ones(len(bodies)), tracks, looks)
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"{count} tracks, {len(found)} people: {clustered - began:.1f} s of CPU time")
    print(f"{len(bodies)} bodies: {time.process_time() - clustered:.1f} s; {gigabytes:.2f} GB at most")


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
