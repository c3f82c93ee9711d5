"""The one pass over the picture: shots, keyframes, face tracks, their vectors, and writing."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec import Struct
from PIL import Image

from vidid.extract.keyframes import THUMBNAIL_SIDE, KeyframePicker
from vidid.extract.sampling import Boundary, Sample
from vidid.extract.tracks import SURE_SCORE, Tracker, Trail
from vidid.extract.writing import WritingTracker
from vidid.models.ocr import TextReader
from vidid.models.siglip import Siglip
from vidid.records import KEYFRAMES, Keyframe, ScreenText, Shot, Track, portrait_name
from vidid.vectors import Vectors, unit


class Part(Struct):
    """What was found in a shot, or in a part of a long one. Its vectors are in fp16, a row to an entry."""

    shot: Shot
    following: Boundary
    tracks: list[Track] = []
    writing: list[ScreenText] = []
    keyframe_vectors: list[bytes] = []
    track_vectors: list[bytes] = []
    """The face, then the head and shoulders."""
    recognised: list[bytes] = []
    warnings: list[str] = []


def shots_of(parts: Sequence[Part]) -> list[Shot]:
    shots: dict[int, Shot] = {}
    for each in (part.shot for part in parts):
        whole = shots.setdefault(each.id, Shot(each.id, each.start, each.end, []))
        whole.end = each.end
        whole.keyframes += each.keyframes
    return list(shots.values())


def unpacked(rows: Sequence[bytes], *shape: int) -> Vectors:
    return np.frombuffer(b"".join(rows), np.float16).reshape(len(rows), *shape)  # type: ignore[return-value]


@dataclass
class Scanner:
    """Memory does not grow with the pictures: each is handed to `save` or dropped within seconds."""

    siglip: Siglip
    reader: TextReader
    recogniser: Callable[[Sequence[Image.Image]], Vectors] | None
    save: Callable[[str, Image.Image], None]
    face_rate: float
    portraits: int
    """For each track, at most."""
    advance: Callable[[float], None]

    def scan(self, events: Iterable[Boundary | Sample], done: Sequence[Part] = ()) -> Iterator[Part]:
        """Ids go on from those of the parts that are done."""
        self._keyframes, self._tracks = sum(len(p.shot.keyframes) for p in done), sum(len(p.tracks) for p in done)
        shot, events = done[-1].shot.id if done else 0, iter(events)
        boundary = next(events, None)
        while isinstance(boundary, Boundary):
            shot += boundary.is_cut
            part = Part(Shot(shot, boundary.time, boundary.time, []), boundary)
            if not self._scan_part(part, events):
                return
            boundary = part.following
            yield part

    def _scan_part(self, part: Part, events: Iterator[Boundary | Sample]) -> bool:
        tracker, picker = Tracker(self.portraits), KeyframePicker()
        writing = WritingTracker(self.reader, part.shot.start)
        last_keyframe: Sample | None = None

        def samples() -> Iterator[Sample]:
            for event in events:
                if isinstance(event, Boundary):
                    part.following, part.shot.end = event, event.time
                    return
                yield event

        def keep(keyframe: Sample) -> None:
            nonlocal last_keyframe
            if keyframe.is_like(last_keyframe):
                part.keyframe_vectors.append(part.keyframe_vectors[-1])
            else:
                part.keyframe_vectors.append(_packed(self.siglip.pictures([keyframe.picture])))
                last_keyframe = keyframe
            self._keep_keyframe(part, keyframe)

        sample = None
        for sample in samples():
            writing.add(sample)
            for trail in tracker.add(sample.time, sample.picture, sample.faces):
                self._keep_track(part, trail, np.inf)
            if keyframe := picker.add(sample, sum(each.score >= SURE_SCORE for each in sample.faces)):
                keep(keyframe)
            self.advance(sample.time)
        if sample:
            for trail in tracker.finish():
                self._keep_track(part, trail, part.shot.end)
            keep(picker.finish())
            part.writing = writing.finish(part.shot.end)
        return sample is not None

    def _keep_keyframe(self, part: Part, sample: Sample) -> None:
        self._keyframes += 1
        part.shot.keyframes.append(Keyframe(sample.time, f"{KEYFRAMES}/{self._keyframes:06}.jpg"))
        thumbnail = sample.picture.copy()
        thumbnail.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE), Image.Resampling.LANCZOS)
        self.save(part.shot.keyframes[-1].thumbnail, thumbnail)

    def _keep_track(self, part: Part, trail: Trail, part_end: float) -> None:
        """A face is taken to be there from halfway to the sample before until halfway to the one after."""
        self._tracks += 1
        interval, first, last = 1 / self.face_rate, trail.faces[0].time, trail.faces[-1].time
        start = max(part.shot.start, first - interval / 2)
        end = part_end if part_end - last <= interval + 0.05 else last + interval / 2
        part.tracks.append(Track(self._tracks, part.shot.id, None, round(start, 3), round(end, 3), trail.faces))
        portraits = [entry[2] for entry in trail.best]
        vectors = self.siglip.pictures([crop for each in portraits for crop in (each.face, each.bust)])
        part.track_vectors.append(_packed(unit(vectors.reshape(len(portraits), 2, -1).mean(axis=0))))
        if self.recogniser:
            part.recognised.append(_packed(unit(self.recogniser([each.aligned for each in portraits]).mean(axis=0))))
        self.save(portrait_name(self._tracks), portraits[0].bust)


def _packed(vectors: Vectors) -> bytes:
    return vectors.astype(np.float16).tobytes()
