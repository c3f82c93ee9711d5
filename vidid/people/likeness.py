"""Vectors whose cosine says how alike two tracks are, under a metric that is learnt for each film.

A look is SigLIP's view of the face and of the head and shoulders, less that of a typical portrait. Its traits are the
part that lies along words for people: age, hair, build, clothes. They change less with light and pose than the rest.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from vidid.models.siglip import Siglip
from vidid.people.embeddings import RECOGNISER_DISTANCE
from vidid.people.fitted import typical_portrait
from vidid.people.presence import face_height, screen_time
from vidid.records import Track
from vidid.vectors import Vectors, unit

LASTING = """black hair, brown hair, blond hair, red hair, grey hair, long hair, short hair, curly hair, a bald head, \
glasses, a fringe, dark skin, pale skin, olive skin, a round face, a thin face, a hat, dreadlocks""".split(", ")
COLOURS = "black white grey red blue green yellow brown pink purple orange".split()
TRAITS = [
    *(f"{age} {noun}" for age in ("a young", "a middle-aged", "an old") for noun in ("man", "woman")),
    *("a boy", "a girl"),
    *(f"a {noun} with {trait}" for noun in ("man", "woman") for trait in LASTING),
    *("a man with a beard", "a man with a moustache", "a clean-shaven man"),
]
CLOTHES = [f"a person wearing {colour} clothes" for colour in COLOURS]
"""These two lists span a space in which to compare. None of their words is said of anyone."""
TRAIT_AXES, TRAIT_WEIGHT = 32, 0.7
CROP_WEIGHTS = np.array([0.3, 0.7], np.float32)
"""The face, then the head and shoulders."""
PRIOR_PEOPLE, PRIOR_TRACKS = 2, 100
"""The metric that knows nothing of the film counts as much as this many of its people, and of its tracks."""
WHOLE_SECONDS = 4.0
"""A group that is seen for less counts as a part of a person."""
RECOGNISER_WEIGHT = 0.6
"""Its cosines need no scaling: SFace's threshold, 0.36, is about where two groups' looks are joined."""
CLEAR_HEIGHT = 0.12
"""Smaller faces lower the recogniser's weight."""
SURE_SHARE, TRUSTED_TRACKS = (0.65, 0.9), 20
"""A recogniser has no weight if it accepts the first share of the tracks that plainly repeat another, and its whole
weight at the second. It starts with so many accepted, as a short clip has few such tracks."""
STYLES = [["a photo of a real person", "a still from a live-action film"], ["a 3d animated character", "a cartoon"]]


def looks_of(crops: Vectors, siglip: Siglip) -> Vectors:
    """`crops` is (tracks, 2, width): a face, then a head and shoulders."""
    return CROP_WEIGHTS @ (crops - typical_portrait(crops, siglip))


def track_weights(tracks: Sequence[Track]) -> Vectors:
    """A longer track is embedded from more and better views, up to a few seconds."""
    return np.sqrt(np.clip([track.seconds for track in tracks], 0.1, 6), dtype=np.float32)


def is_drawn(crops: Vectors, siglip: Siglip) -> bool:
    """Whether the film's faces are mostly animated ones."""
    real, drawn = siglip.logits(crops[:, 1], siglip.concepts(STYLES)).T
    return bool(expit(drawn - real).mean() > 0.5)


@dataclass(frozen=True)
class Metric:
    centre: Vectors
    axes: Vectors
    """Of the traits, one to a row."""

    @classmethod
    def plain(cls, siglip: Siglip) -> "Metric":
        words = [siglip.phrases(phrases) for phrases in (TRAITS, CLOTHES)]
        axes = np.linalg.svd(np.vstack([each - each.mean(axis=0) for each in words]), full_matrices=False)[2]
        return cls(np.zeros_like(axes[0]), axes[:TRAIT_AXES])

    def learnt(self, tracks: Sequence[Track], looks: Vectors, groups: Sequence[Sequence[int]]) -> "Metric":
        """From groups of rows that are each one person.

        What the film's people have in common is taken away, each counting once however long they are seen. Then the
        traits that vary within a person are played down, by within-class covariance normalisation (Hatch et al., 2006).
        """
        weights = track_weights(tracks)
        means = np.stack([np.average(looks[group], axis=0, weights=weights[group]) for group in groups])
        shares = np.minimum(1, [screen_time([tracks[row] for row in group]) / WHOLE_SECONDS for group in groups])
        centre = shares @ means / (shares.sum() + PRIOR_PEOPLE)
        strays = np.vstack([looks[group] - mean for group, mean in zip(groups, means, strict=True)]) @ self.axes.T
        scatter = strays.T @ strays
        scatter *= (len(strays) - len(groups)) * len(scatter) / (np.trace(scatter) + 1e-9)
        axes = np.linalg.solve(np.linalg.cholesky(scatter + PRIOR_TRACKS * np.eye(len(scatter))), self.axes)
        return Metric(centre.astype(np.float32), axes.astype(np.float32))

    def __call__(self, looks: Vectors) -> Vectors:
        """Unit vectors."""
        own = looks - self.centre
        return _blend(unit(own @ self.axes.T), unit(own), TRAIT_WEIGHT)


def with_recogniser(
    vectors: Vectors, faces: Vectors, tracks: Sequence[Track], groups: Sequence[Sequence[int]]
) -> Vectors:
    """Joins on a recogniser's vectors, as far as it works on this film. Each group's tracks plainly look alike."""
    accepted = [True] * TRUSTED_TRACKS
    for group in (group for group in groups if len(group) > 1):
        cosines = faces[group] @ faces[group].T
        np.fill_diagonal(cosines, -1)
        accepted += (1 - cosines.max(axis=1) < RECOGNISER_DISTANCE).tolist()
    trust = np.interp(np.mean(accepted), SURE_SHARE, (0, 1))
    clarity = np.mean([min(1, face_height(track) / CLEAR_HEIGHT) for track in tracks])
    return _blend(faces, vectors, float(RECOGNISER_WEIGHT * trust * clarity))


def _blend(first: Vectors, second: Vectors, weight: float) -> Vectors:
    """Unit vectors whose cosines are the weighted mean of the two's. `weight` is the first's."""
    return np.hstack([first * weight**0.5, second * (1 - weight) ** 0.5])
