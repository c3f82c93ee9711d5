"""Says whose each figure is, and lists the people whose face is never seen."""

import numpy as np

from vidid.models.registry import SIGLIP
from vidid.people.beings import human_figures
from vidid.people.bodies import assign, unseen_people
from vidid.people.characters import Labeller
from vidid.people.likeness import Metric, looks_of
from vidid.stages.job import Job
from vidid.store import layout


def run(job: Job) -> None:
    siglip, tracks, people = job.model(SIGLIP), job.read(layout.FOUND_TRACKS), job.read(layout.FOUND_PEOPLE)
    bodies, vectors, faces = (
        job.read(layout.FIGURE_TRACKS),
        job.read(layout.FIGURE_VECTORS),
        job.read(layout.TRACK_VECTORS),
    )
    if bodies:
        busts = np.concatenate([vectors, faces[:, 1]])
        looks, track_looks = np.split(
            Metric.plain(siglip)(looks_of(np.stack([busts] * 2, axis=1), siglip)), [len(bodies)]
        )
        is_human, wholes = human_figures(vectors, [max(box.score for box in body.boxes) for body in bodies], siglip)
        bodies = assign(bodies, looks * is_human[:, None], wholes, tracks, track_looks)
    if unseen := unseen_people(bodies, people):
        Labeller.of(tracks, faces, bodies, vectors, siglip, job.picture).label_the_rest(people + unseen)
    job.write(layout.FOUND_BODIES, bodies)
    job.write(layout.FOUND_UNSEEN, unseen)
