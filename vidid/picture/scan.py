"""The one pass over the picture: shots, keyframes and their vectors, and whatever the detectors find."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any

import msgspec
from PIL import Image

from vidid.models.siglip import Siglip
from vidid.picture.detector import Detector, Finding
from vidid.picture.keyframes import THUMBNAIL_SIDE, KeyframePicker
from vidid.picture.sampling import Boundary, Sample
from vidid.records import KEYFRAMES, Keyframe, Shot
from vidid.vectors import packed


class Part(msgspec.Struct):
    """What was found in a shot, or in a part of a long one."""

    shot: Shot
    following: Boundary
    keyframe_vectors: list[bytes] = []
    found: dict[str, msgspec.Raw] = {}
    """Each detector's findings, as JSON."""
    warnings: list[str] = []


def findings(parts: Sequence[Part], detector: Detector[Finding]) -> list[Finding]:
    decode = msgspec.json.Decoder(list[detector.finding]).decode  # type: ignore[name-defined]
    return [each for part in parts for each in decode(part.found[detector.name])]


def shots_of(parts: Sequence[Part]) -> list[Shot]:
    shots: dict[int, Shot] = {}
    for each in (part.shot for part in parts):
        whole = shots.setdefault(each.id, Shot(each.id, each.start, each.end, []))
        whole.end = each.end
        whole.keyframes += each.keyframes
    return list(shots.values())


@dataclass
class Scanner:
    """Memory does not grow with the pictures: each is handed to `save` or dropped within seconds."""

    siglip: Siglip
    detectors: Sequence[Detector[Any]]
    save: Callable[[str, Image.Image], None]
    advance: Callable[[float], None]
    lanes: int = 1
    """Keyframes that may be embedded while the scan goes on."""

    def scan(self, events: Iterable[Boundary | Sample], done: Sequence[Part] = ()) -> Iterator[Part]:
        """Ids go on from those of the parts that are done."""
        scanned: deque[tuple[Part, list[Future[bytes]]]] = deque()
        self._begun: deque[Future[bytes]] = deque(maxlen=self.lanes + 1)
        with ThreadPoolExecutor(self.lanes) as self._threads:
            try:
                for part in self._parts(events, done):
                    if part:
                        scanned.append((part, self._vectors))
                    while scanned and all(vector.done() for vector in scanned[0][1]):
                        yield _with_vectors(*scanned.popleft())
            except KeyboardInterrupt:  # they lack only a vector or two, and need not be scanned again
                yield from (_with_vectors(*each) for each in scanned)
                raise
            yield from (_with_vectors(*each) for each in scanned)

    def _parts(self, events: Iterable[Boundary | Sample], done: Sequence[Part]) -> Iterator[Part | None]:
        """And None after each sample, so that a part need not wait for the next to be handed over."""
        self._keyframes = sum(len(part.shot.keyframes) for part in done)
        for detector in self.detectors:
            detector.resume(findings(done, detector))
        shot, events = done[-1].shot.id if done else 0, iter(events)
        boundary = next(events, None)
        while isinstance(boundary, Boundary):
            shot += boundary.is_cut
            part = Part(Shot(shot, boundary.time, boundary.time, []), boundary)
            if not (yield from self._scan_part(part, events)):
                return
            boundary = part.following
            yield part

    def _scan_part(self, part: Part, events: Iterator[Boundary | Sample]) -> Generator[None, None, bool]:
        """False if the film ended before it had a sample."""
        picker, sample = KeyframePicker(), None
        self._embedded: Sample | None = None
        self._vectors: list[Future[bytes]] = []
        for detector in self.detectors:
            detector.begin(part.shot)
        for event in events:
            if isinstance(event, Boundary):
                part.following, part.shot.end = event, event.time
                break
            sample = event
            for detector in self.detectors:
                detector.add(sample)
            if keyframe := picker.add(sample, sum(each.interest(sample) for each in self.detectors)):
                self._keep(part, keyframe)
            self.advance(sample.time)
            yield None
        if sample:
            self._keep(part, picker.finish())
            part.found = {d.name: msgspec.Raw(msgspec.json.encode(d.finish(part.shot.end))) for d in self.detectors}
        return sample is not None

    def _keep(self, part: Part, keyframe: Sample) -> None:
        if not keyframe.is_like(self._embedded):
            if len(self._begun) == self._begun.maxlen:
                wait([self._begun[0]])
            self._begun.append(self._threads.submit(lambda: packed(self.siglip.pictures([keyframe.picture]))))
            self._embedded = keyframe
        self._vectors.append(self._begun[-1])
        self._keyframes += 1
        part.shot.keyframes.append(Keyframe(keyframe.time, f"{KEYFRAMES}/{self._keyframes:06}.jpg"))
        thumbnail = keyframe.picture.copy()
        thumbnail.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE), Image.Resampling.LANCZOS)
        self.save(part.shot.keyframes[-1].thumbnail, thumbnail)


def _with_vectors(part: Part, vectors: Sequence[Future[bytes]]) -> Part:
    part.keyframe_vectors = [vector.result() for vector in vectors]
    return part
