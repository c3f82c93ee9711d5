"""Small frames between the keyframes, from which later stages see what moves without decoding the film again."""

from collections.abc import Callable
from dataclasses import dataclass

from PIL import Image

from vidid.picture.detector import Detector
from vidid.picture.sampling import Sample
from vidid.records import Keyframe, Shot

FRAME_SECONDS = 1.25
"""Between frames: three for each keyframe."""
SIDE = 512
"""The longer side. It is what the describer takes."""


@dataclass
class Flipbook(Detector[Keyframe]):
    name, finding = "frames", Keyframe

    folder: str
    save: Callable[[str, Image.Image], None]

    def begin(self, shot: Shot) -> None:
        self._frames: list[Keyframe] = []
        self._last: Sample | None = None

    def add(self, sample: Sample) -> None:
        """A picture that has not changed is not kept again."""
        if self._last and (sample.time - self._last.time < FRAME_SECONDS or sample.is_like(self._last)):
            return
        self._last, small = sample, sample.picture.copy()
        small.thumbnail((SIDE, SIDE), Image.Resampling.BILINEAR)
        self._frames.append(Keyframe(sample.time, f"{self.folder}/{round(sample.time * 1000):09}.jpg"))
        self.save(self._frames[-1].thumbnail, small)

    def finish(self, end: float) -> list[Keyframe]:
        return self._frames
