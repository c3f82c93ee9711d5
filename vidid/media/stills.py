"""Single frames, by their time."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from PIL import Image

from vidid.errors import InputError
from vidid.media.video import Frame, read_frames

KEPT = 64
"""Pictures that can be asked for again."""


class Stills:
    """It never seeks, which some files cannot do truly. So it is quick only if the times come nearly in order."""

    def __init__(self, video: Path) -> None:
        self._video = video
        self._frames: Iterator[Frame] = iter(())
        self._shown: Frame | None = None
        self._next: Frame | None = None
        self._time = float("inf")
        self.at = lru_cache(KEPT)(self._decode)
        """The picture that a player shows at a time."""

    def _decode(self, time: float) -> Image.Image:
        if time < self._time:
            self._frames = read_frames(self._video, lambda warning: None)  # the scan has warned of any damage
            self._shown = next(self._frames, None)
            self._next = next(self._frames, None)
        self._time = time
        while self._next and self._next.time <= time:
            self._shown = self._next
            self._next = next(self._frames, None)
        if self._shown is None:
            raise InputError(f"{self._video}: no frame of it can be decoded. Check that it plays in a player.")
        return self._shown.picture()
