"""Recognising a video's people in photographs."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from PIL import Image

from vidid.models.faces import FaceDetector
from vidid.models.siglip import Siglip
from vidid.people.embeddings import face_distance, identity_vectors
from vidid.people.portraits import portrait
from vidid.people.presence import SURE_SCORE
from vidid.records import Recognised
from vidid.vectors import Vectors

NAMED_DISTANCE, SUGGESTED_DISTANCE, CLEAR_MARGIN = 0.15, 0.25, 0.04
"""A photograph names a person who is this near, if nobody else is nearly as near and no other name is."""
BORDER = 0.25
"""Added around a photograph in which no face is found, since the detector misses one that fills the picture."""


def identity_in(
    photograph: Image.Image,
    find: FaceDetector,
    siglip: Siglip,
    recogniser: Callable[[list[Image.Image]], Vectors] | None,
) -> Vectors | None:
    """The identity vector of its largest face."""
    padded = Image.new("RGB", tuple(round(side * (1 + 2 * BORDER)) for side in photograph.size))  # type: ignore[arg-type]
    padded.paste(photograph, (round(BORDER * photograph.width), round(BORDER * photograph.height)))
    for picture in (photograph, padded):
        if faces := [face for face in find([picture])[0] if face.score >= SURE_SCORE]:
            crops = portrait(picture, max(faces, key=lambda face: np.prod(face.box[2:] - face.box[:2])))
            appearance = siglip.pictures([crops.face, crops.bust])
            return identity_vectors(appearance[None], recogniser([crops.aligned]) if recogniser else None)[0]
    return None


def likelihood(distance: float) -> float:
    """A rough probability that two faces this far apart are one person's; 0 if it is not worth suggesting."""
    return round(1 / (1 + np.exp((distance - 0.19) / 0.03)), 3).item() if distance <= SUGGESTED_DISTANCE else 0.0


def recognise(people: Mapping[str, Vectors], photographs: Mapping[str, Sequence[Vectors]]) -> list[Recognised]:
    """Each name goes to the person nearest to any of its photographs."""
    if not people or not photographs:
        return []
    ids, faces = list(people), np.stack(list(people.values()))
    distances = np.stack([face_distance(faces, np.array(own)).min(axis=1) for own in photographs.values()])
    found = []
    for row, name in enumerate(photographs):
        column = int(distances[row].argmin())
        distance = float(distances[row, column])
        rivals = [*np.delete(distances[row], column), *np.delete(distances[:, column], row), np.inf]
        if chance := likelihood(distance):
            is_sure = distance <= NAMED_DISTANCE and min(rivals) - distance >= CLEAR_MARGIN
            found.append(Recognised(ids[column], name, chance, bool(is_sure)))
    return found
