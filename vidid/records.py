"""The records of an index folder. The file format is these types; docs/index-format.md explains them.

Times are seconds on the player's clock. Boxes are (x0, y0, x1, y1) in 0..1 of the picture as displayed.
Spans are (from, to) in code points of the plain text, end excluded. Confidences are in 0..1.
"""

from typing import Any, Literal

from msgspec import Struct

FORMAT = 1
SET_LINES = 5
"""Lines that the fill-in model reads together, and within which local ids hold."""

Box = tuple[float, float, float, float]
Span = tuple[int, int]


class Source(Struct):
    path: str
    duration: float
    frame_rate: float | None
    start_timecode: str | None
    fingerprint: str


class StageRun(Struct):
    """How a stage last ran. It is stale when its settings, models or inputs would now differ."""

    settings: dict[str, Any]
    models: list[str]
    inputs: dict[str, str]
    device: str | None
    seconds: float
    files: dict[str, str]
    warnings: list[str] = []


class Manifest(Struct):
    format: int
    source: Source
    settings: dict[str, Any] = {}
    stages: dict[str, StageRun] = {}
    exports: list[str] = []
    """Scripts written with -o, which must never be taken for subtitles."""


class Keyframe(Struct):
    time: float
    thumbnail: str


class Shot(Struct):
    id: int
    start: float
    end: float
    keyframes: list[Keyframe]


class Face(Struct):
    time: float
    box: Box
    score: float
    mouth: float | None = None
    """How much the mouth has changed since the last sighting, over how much the eyes and nose have."""


class Track(Struct):
    """One face followed through part of one shot."""

    id: int
    shot: int
    person: str | None
    start: float
    end: float
    faces: list[Face]

    @property
    def seconds(self) -> float:
        return self.end - self.start

    def box_at(self, time: float) -> Box | None:
        """Where the face is at this time, interpolated between sightings; None outside the track."""
        if not self.start <= time < self.end:
            return None
        before = next((face for face in reversed(self.faces) if face.time <= time), self.faces[0])
        after = next((face for face in self.faces if face.time >= time), self.faces[-1])
        share = (time - before.time) / (after.time - before.time) if after.time > before.time else 0.0
        x0, y0, x1, y1 = (a + (b - a) * share for a, b in zip(before.box, after.box, strict=True))
        return x0, y0, x1, y1


class Suggestion(Struct):
    name: str
    confidence: float


class Person(Struct):
    id: str
    name: str | None
    name_source: Literal["user", "cast", "dialogue"] | None
    suggestions: list[Suggestion]
    label: str
    screen_time: float
    thumbnail: str
    named_from: float | None = None
    """When the film first gives the name."""


class Cue(Struct):
    """A subtitle as plain text. Its number is its place in the list, from 0."""

    start: float
    end: float
    text: str
    speaker: str | None = None


class Speech(Struct):
    start: float
    end: float
    text: str | None
    cue: int | None
    source: Literal["subtitles", "sound"]


class Description(Struct):
    id: int
    start: float
    end: float
    text: str
    template: str
    people: list[str]
    confidence: float
    origin: Literal["model", "user"]
    pause: float


class FilledBlank(Struct):
    span: Span
    person: str
    confidence: float


class FilledLine(Struct):
    start: float | None
    end: float | None
    text: str
    blanks: list[FilledBlank]


class Omitted(Struct):
    time: float
    text: str


class Mention(Struct):
    cue: int
    start: float
    end: float
    text: str
    span: Span
    entity: str | None
    confidence: float


class Label(Struct):
    time: float
    shot: int
    entity: str
    confidence: float


class Appearance(Struct):
    start: float
    end: float
    confidence: float


class Spoken(Struct):
    start: float
    end: float
    text: str


class Entity(Struct):
    id: str
    kind: str
    name: str
    appearances: list[Appearance]
    mentions: list[Spoken]


class Blank(Struct):
    """A person in a drafted line: the track that the line is about, if any, and what the describer saw."""

    track: int | None
    seen: str
    person: str | None = None


class Draft(Struct):
    """A line before its people are worded. `wordings` run from long to short, with {0}, {1} for blanks."""

    time: float
    start: float
    end: float
    shot: int
    wordings: list[str]
    blanks: list[Blank]
    confidence: float
