"""How far apart two tracks are, on the scale of `--person-distance`.

Appearance is SigLIP's view of the head and shoulders, which changes with the light and the clothes. Traits are the
part of it that lies along words for what lasts: age, hair, build. A recogniser sees the face alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from vidid.models.siglip import Siglip
from vidid.people.embeddings import RECOGNISER_DISTANCE, face_distance, identity_vectors
from vidid.people.presence import face_height
from vidid.records import Track
from vidid.settings import Settings
from vidid.vectors import Vectors, unit

LASTING = """black hair, brown hair, blond hair, red hair, grey hair, long hair, short hair, curly hair, a bald head, \
glasses, a fringe, dark skin, pale skin, olive skin, a round face, a thin face, a hat, dreadlocks""".split(", ")
TRAITS = [
    *(f"{age} {noun}" for age in ("a young", "a middle-aged", "an old") for noun in ("man", "woman")),
    *("a boy", "a girl"),
    *(f"a {noun} with {trait}" for noun in ("man", "woman") for trait in LASTING),
    *("a man with a beard", "a man with a moustache", "a clean-shaven man"),
]
"""They span a space in which to compare, and none of them is ever said of anyone."""
TRAIT_AXES, TRAIT_WEIGHT, LOOK_SCALE = 24, 0.3, 0.9
SCENE_SECONDS = 60.0
IN_SCENE, ACROSS_SCENES = 0.6, 0.85
"""A recogniser's share of the decision. People change their clothes between scenes, and seldom within one."""
CLEAR_HEIGHT = 0.12
"""A smaller face gives the recogniser less of a say."""
SURE_SHARE, PRIOR_TRACKS, TRUST_TRACKS = (0.65, 0.9), 20, 500
"""A recogniser has no say if it accepts the first share of the tracks that plainly repeat another, and its whole say
at the second. It starts with so many accepted: in a short clip, the track most like one may be a stranger's."""
STYLES = [["a photo of a real person", "a still from a live-action film"], ["a 3d animated character", "a cartoon"]]


def look_vectors(crops: Vectors, siglip: Siglip) -> Vectors:
    """Appearance and traits as one unit vector. `crops` is (rows, 2, width): a face, then a head and shoulders."""
    words = siglip.phrases(TRAITS)
    axes = np.linalg.svd(words - words.mean(axis=0), full_matrices=False)[2][:TRAIT_AXES]
    traits = unit(crops.mean(axis=1) @ axes.T)
    return np.hstack([identity_vectors(crops) * (1 - TRAIT_WEIGHT) ** 0.5, traits * TRAIT_WEIGHT**0.5])


def is_drawn(crops: Vectors, siglip: Siglip) -> bool:
    """Whether the film's faces are mostly animated ones."""
    real, drawn = siglip.logits(crops[:, 1], siglip.concepts(STYLES)).T
    return bool(expit(drawn - real).mean() > 0.5)


@dataclass(frozen=True)
class Likeness:
    looks: Vectors
    times: Vectors
    faces: Vectors
    """A recogniser's vectors; none if there was no recogniser."""
    clarity: Vectors

    @classmethod
    def of(cls, tracks: Sequence[Track], looks: Vectors, faces: Vectors | None = None) -> "Likeness":
        times = np.array([track.start for track in tracks], np.float32)
        clarity = np.minimum(1, np.array([face_height(track) for track in tracks], np.float32) / CLEAR_HEIGHT)
        if faces is None or not faces.size:
            return cls(looks, times, np.zeros(0, np.float32), clarity)
        return cls(looks, times, faces, clarity * _trust(looks, faces))

    def __call__(self, rows: Any, columns: Any) -> Vectors:
        """Each is a slice or a list of tracks."""
        by_look = LOOK_SCALE * face_distance(self.looks[rows], self.looks[columns])
        if not self.faces.size:
            return by_look
        by_face = (
            face_distance(self.faces[rows], self.faces[columns]) * Settings().person_distance / RECOGNISER_DISTANCE
        )
        in_scene = np.abs(self.times[rows][:, None] - self.times[columns]) < SCENE_SECONDS
        share = np.where(in_scene, IN_SCENE, ACROSS_SCENES) * np.minimum.outer(
            self.clarity[rows], self.clarity[columns]
        )
        return (share * by_face + (1 - share) * by_look).astype(np.float32)


def _trust(looks: Vectors, faces: Vectors) -> float:
    """How far a recogniser works on this film, whose faces may be animated, masked or dark."""
    accepted = [True] * PRIOR_TRACKS
    for row in range(0, len(looks), -(-len(looks) // TRUST_TRACKS)):
        distances = LOOK_SCALE * face_distance(looks[row], looks)
        distances[row] = np.inf
        if distances.min() < Settings().person_distance:
            accepted.append(bool(face_distance(faces[row], faces[distances.argmin()]) < RECOGNISER_DISTANCE))
    return float(np.interp(np.mean(accepted), SURE_SHARE, (0, 1)))
