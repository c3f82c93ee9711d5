"""The faces in every sample, from as little searching as will do, in lanes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from vidid.ahead import in_lanes
from vidid.models.faces import Detection, FaceDetector
from vidid.people.tracks import MIN_SCORE
from vidid.picture.sampling import Boundary, Sample, with_rounds


@dataclass
class _Stretch:
    """From after one search of the whole picture up to the next, which is of the last of its samples."""

    samples: list[Sample]
    searched: Sample | None
    """The last sample of this part that the network saw whole. What is like it has its faces."""
    boundary: Boundary | None
    """One that follows."""
    before: list[Detection] = field(default_factory=list)
    after: list[Detection] = field(default_factory=list)


def with_faces(
    events: Iterable[Boundary | Sample], find: FaceDetector, name: str, search_seconds: float
) -> Iterator[Boundary | Sample]:
    """Between whole searches, faces are sought only near those found before and after."""
    most = find.lanes + 1
    ended = in_lanes(partial(_search_end, find), _stretches(events, search_seconds), find.lanes, most)
    for own in in_lanes(partial(_search_between, find, name), _linked(ended), find.lanes, most):
        yield from own


def _stretches(events: Iterable[Boundary | Sample], search_seconds: float) -> Iterator[_Stretch]:
    searched: Sample | None = None
    waiting: list[Sample] = []
    for event, is_due in with_rounds(events, search_seconds):
        if isinstance(event, Boundary):
            yield _Stretch(waiting, searched, event)
            searched, waiting = None, []
        elif is_due:
            yield _Stretch([*waiting, event], searched, None)
            searched, waiting = searched if event.is_like(searched) else event, []  # so that a slow drift adds up
        else:
            waiting.append(event)


def _search_end(find: FaceDetector, stretch: _Stretch) -> _Stretch:
    if stretch.samples and not stretch.samples[-1].is_like(stretch.searched):
        stretch.after = _sure(find([stretch.samples[-1].picture])[0])
    return stretch


def _linked(stretches: Iterable[_Stretch]) -> Iterator[_Stretch]:
    faces: list[Detection] = []
    for stretch in stretches:
        stretch.before = faces if stretch.searched else []
        if stretch.samples and stretch.samples[-1].is_like(stretch.searched):
            stretch.after = stretch.before
        faces = stretch.after
        yield stretch


def _search_between(find: FaceDetector, name: str, stretch: _Stretch) -> list[Boundary | Sample]:
    known, events = stretch.before + stretch.after, list[Boundary | Sample]()
    for sample in stretch.samples:
        if sample is stretch.samples[-1]:
            faces = stretch.after
        elif sample.is_like(stretch.searched):
            faces = stretch.before
        else:
            faces = _sure(find.near(sample.picture, known)) if known else []
        events.append(replace(sample, found={**sample.found, name: faces}))
    return [*events, stretch.boundary] if stretch.boundary else events


def _sure(faces: list[Detection]) -> list[Detection]:
    return [each for each in faces if each.score >= MIN_SCORE]
