"""The faces in every sample, from as little searching as will do."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from vidid.extract.sampling import Boundary, Sample
from vidid.extract.tracks import MIN_SCORE
from vidid.models.faces import Detection, FaceDetector
from vidid.records import Box

WHOLE_SECONDS = 0.9
"""The whole picture is searched this often. A character is seen for longer."""
SURROUNDINGS = 1.0
"""In between, only within this many face sizes of the faces found before and after."""


def with_faces(events: Iterable[Boundary | Sample], find: FaceDetector) -> Iterator[Boundary | Sample]:
    searched: Sample | None = None
    waiting: list[Sample] = []
    for event in events:
        if isinstance(event, Sample):
            waiting.append(event)
        if waiting and (isinstance(event, Boundary) or not searched or event.time - searched.time >= WHOLE_SECONDS):
            *between, last = waiting
            last = replace(
                last, faces=searched.faces if searched and last.is_like(searched) else _sure(find(last.picture))
            )
            if searched and searched.faces is last.faces:  # a slow drift must add up to a change
                last = replace(last, sketch=searched.sketch)
            region = _around([*(searched.faces if searched else ()), *last.faces])
            for each in between:
                is_still = searched is not None and each.is_like(searched)
                faces = searched.faces if searched and is_still else _sure(find(each.picture, region)) if region else []
                yield replace(each, faces=faces)
            yield last
            searched, waiting = last, []
        if isinstance(event, Boundary):
            searched = None
            yield event


def _sure(faces: Sequence[Detection]) -> list[Detection]:
    return [each for each in faces if each.score >= MIN_SCORE]


def _around(faces: Sequence[Detection]) -> Box | None:
    if not faces:
        return None
    boxes = np.array([each.box for each in faces])
    margins = SURROUNDINGS * (boxes[:, 2:] - boxes[:, :2])
    x0, y0 = (boxes[:, :2] - margins).min(axis=0).clip(0, 1).tolist()
    x1, y1 = (boxes[:, 2:] + margins).max(axis=0).clip(0, 1).tolist()
    return x0, y0, x1, y1
