"""The detector of faces in the pass over the picture: it finds them, tracks them and embeds each track."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from msgspec import Struct
from PIL import Image

from vidid.models.faces import Detection, FaceDetector
from vidid.models.siglip import Siglip
from vidid.people.presence import SURE_SCORE
from vidid.people.tracks import MIN_SCORE, OpenTrack, Tracker
from vidid.picture.detector import Detector
from vidid.picture.sampling import Boundary, Sample
from vidid.records import Box, Shot, Track
from vidid.vectors import Vectors, packed, unit

SURROUNDINGS = 1.0
"""Between whole searches, faces are sought within this many face sizes of those found before and after."""


class EmbeddedTrack(Struct):
    track: Track
    crops: bytes
    """SigLIP's vectors of the face, then of the head and shoulders."""
    recognised: bytes | None


@dataclass
class FaceTracker(Detector[EmbeddedTrack]):
    name, finding = "faces", EmbeddedTrack

    find: FaceDetector
    siglip: Siglip
    recogniser: Callable[[Sequence[Image.Image]], Vectors] | None
    save: Callable[[str, Image.Image], None]
    rate: float
    """Samples a second."""
    portraits: int
    """For each track, at most."""
    search_seconds: float = 1.0
    """The whole picture is searched this often. A character is seen for longer."""

    def search(self, events: Iterator[Boundary | Sample]) -> Iterator[Boundary | Sample]:
        """The faces in every sample, from as little searching as will do."""
        searched: Sample | None = None
        waiting: list[Sample] = []
        wait = self.search_seconds - 0.1  # samples fall on frames, and so may come a little early
        for event in events:
            if isinstance(event, Sample):
                waiting.append(event)
            is_due = isinstance(event, Boundary) or not searched or event.time - searched.time >= wait
            if waiting and is_due:
                *between, last = waiting
                before = searched.found[self.name] if searched else []
                if searched and last.is_like(searched):  # the old sketch stays, so that a slow drift adds up
                    last = self._with(replace(last, sketch=searched.sketch), before)
                else:
                    last = self._with(last, _sure(self.find([last.picture])[0]))
                region = _around([*before, *last.found[self.name]])
                changed = [sample.picture for sample in between if not sample.is_like(searched)]
                found = map(_sure, self.find(changed, region) if region else [])
                for sample in between:
                    yield self._with(sample, before if sample.is_like(searched) else next(found, []))
                yield last
                searched, waiting = last, []
            if isinstance(event, Boundary):
                searched = None
                yield event

    def _with(self, sample: Sample, faces: Sequence[Detection]) -> Sample:
        return replace(sample, found={**sample.found, self.name: faces})

    def resume(self, earlier: Sequence[EmbeddedTrack]) -> None:
        self._count = len(earlier)

    def interest(self, sample: Sample) -> int:
        return sum(each.score >= SURE_SCORE for each in sample.found[self.name])

    def begin(self, shot: Shot) -> None:
        self._shot, self._tracker = shot, Tracker(self.portraits)
        self._ended: list[EmbeddedTrack] = []

    def add(self, sample: Sample) -> None:
        ended = self._tracker.add(sample.time, sample.picture, sample.found[self.name])
        self._ended += [self._embedded(each, np.inf) for each in ended]

    def finish(self, end: float) -> list[EmbeddedTrack]:
        return self._ended + [self._embedded(each, end) for each in self._tracker.finish()]

    def _embedded(self, ended: OpenTrack, part_end: float) -> EmbeddedTrack:
        """A face is taken to be there from halfway to the sample before until halfway to the one after."""
        self._count += 1
        interval, first, last = 1 / self.rate, ended.faces[0].time, ended.faces[-1].time
        start = max(self._shot.start, first - interval / 2)
        end = part_end if part_end - last <= interval + 0.05 else last + interval / 2
        portraits = [entry[2] for entry in ended.best]
        crops = self.siglip.pictures([crop for each in portraits for crop in (each.face, each.bust)])
        recognised = self.recogniser([each.aligned for each in portraits]) if self.recogniser else None
        track = Track(self._count, self._shot.id, None, round(start, 3), round(end, 3), ended.faces)
        self.save(track.portrait, portraits[0].bust)
        return EmbeddedTrack(
            track,
            packed(unit(crops.reshape(len(portraits), 2, -1).mean(axis=0))),
            None if recognised is None else packed(unit(recognised.mean(axis=0))),
        )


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
