"""Broadcast timecode, which labels frames, beside the player's clock."""

import math
import re
from dataclasses import dataclass
from fractions import Fraction

from timecode.timecode import Timecode

from vidid.errors import UsageError

TIMECODE = r"\d\d:[0-5]\d:[0-5]\d[:;]\d\d"
DROP_FRAME_RATES = (30, 60)


@dataclass(frozen=True)
class Timebase:
    """`start` is the first frame's timecode. A semicolon before its frames means drop-frame counting."""

    frame_rate: float
    start: str = "00:00:00:00"

    def __post_init__(self) -> None:
        if not 0 < self.frame_rate < math.inf:
            raise UsageError(f"{self.frame_rate:g}: not a frame rate. Give one such as 25 or 29.97.")
        if not re.fullmatch(TIMECODE, self.start) or int(self.start[-2:]) >= self.nominal:
            raise UsageError(f"{self.start}: not a timecode at {self.frame_rate:g} frames a second. Write HH:MM:SS:FF.")
        if self.drops and not (self.is_ntsc and self.nominal in DROP_FRAME_RATES):
            raise UsageError(f"{self.start}: drop-frame timecode needs 29.97 or 59.94 frames a second. Use a colon.")

    @property
    def nominal(self) -> int:
        return max(1, round(self._counted))

    @property
    def _counted(self) -> float:
        """Timecode has two digits for frames, so above 100 a second it counts pairs or fours, as SMPTE 12-3 does."""
        return self.frame_rate / (1 if self.frame_rate < 100.5 else 2 ** math.ceil(math.log2(self.frame_rate / 60.1)))

    @property
    def is_ntsc(self) -> bool:
        return abs(self._counted - self.nominal / 1.001) < 0.005

    @property
    def drops(self) -> bool:
        return ";" in self.start

    @property
    def rate(self) -> Fraction:
        return Fraction(self.nominal * 1000, 1001 if self.is_ntsc else 1000)

    @property
    def first_frame(self) -> int:
        """Frames from midnight."""
        return self._parsed(self.start).frame_number

    def _parsed(self, timecode: str) -> Timecode:
        return Timecode(f"{float(self.rate):.2f}" if self.drops else str(self.nominal), timecode)

    def at(self, seconds: float) -> str:
        return str(self._parsed(self.start) + round(seconds * self.rate))

    def seconds(self, timecode: str) -> float:
        """A timecode more than half a day before the start is one after midnight."""
        frames = self._parsed(timecode).frames - self._parsed(self.start).frames
        day = self._parsed(f"23:59:59{self.start[-3]}{self.nominal - 1:02}").frames
        return round(float((frames + day if frames < -day / 2 else frames) / self.rate), 3)
