"""The detector of faces in the pass over the picture: it finds them, tracks them and embeds each track."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec import Struct
from PIL import Image

from vidid.models.faces import FaceDetector
from vidid.models.siglip import Siglip
from vidid.people.face_search import with_faces
from vidid.people.presence import SURE_SCORE
from vidid.people.tracks import OpenTrack, Tracker
from vidid.picture.detector import Detector
from vidid.picture.sampling import Boundary, Sample
from vidid.records import Shot, Track
from vidid.vectors import Vectors, packed, unit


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
        return with_faces(events, self.find, self.name, self.search_seconds)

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
