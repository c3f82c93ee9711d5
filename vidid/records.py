"""The records of an index folder. The file format is these types; docs/index-format.md explains them.

Times are seconds on the player's clock. Boxes are (x0, y0, x1, y1) in 0..1 of the picture as displayed.
Spans are (from, to) in code points of the plain text, end excluded. Confidences are in 0..1.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

FORMAT = 1
EDITS_FORMAT = 2
"""Of `edits.json`, which has a version of its own."""
WORK_LAYOUT = 3
"""Of the stages and of `work/`, which change more freely than the format. `store/migration.py` knows the earlier."""
SET_LINES = 5
"""Lines that the fill-in model reads together, and within which local ids hold."""

DOUBTFUL = 0.7
"""A line, an event or a word with less confidence needs a second look."""

KEYFRAMES, PORTRAITS, FIGURES = "keyframes", "portraits", "figures"

Box = tuple[float, float, float, float]
Span = tuple[int, int]
Spot = tuple[float, float, float]
"""A time, and a point (x, y) inside a face."""
EventKind = Literal["action", "setting", "writing"]
TextRole = Literal[
    "card",
    "heading",
    "body",
    "label",
    "name",
    "address",
    "legal",
    "ticker",
    "code",
    "page",
    "chart",
    "formula",
    "unread",
]
"""What writing is for. docs/writing.md explains each."""
LineKind = Literal["picture", "text", "event"]
"""A line on the picture, a reading of its writing, or an event that the writer left untold."""


class Source(Struct):
    path: str
    duration: float
    frame_rate: float | None
    start_timecode: str | None
    fingerprint: str
    has_picture: bool = True
    """False for a sound file, of which only the speech is indexed."""


class Facts(Struct, kw_only=True):
    """What a file says of itself. What it does not say is None."""

    title: str | None = None
    date: str | None = None
    """As "1987", "1987-06" or "1987-06-21": when it was recorded, or else when the file was made."""
    creator: str | None = None
    description: str | None = None
    rights: str | None = None
    place: str | None = None
    """A name, or coordinates as ISO 6709 writes them."""
    container: str | None = None
    size: int | None = None
    """In bytes."""
    video_codec: str | None = None
    width: int | None = None
    height: int | None = None
    audio_codec: str | None = None
    channels: int | None = None
    sample_rate: int | None = None


class StageRun(Struct):
    """How a stage last ran. It is stale when its settings, models or inputs would now differ."""

    settings: dict[str, Any]
    models: list[str]
    inputs: dict[str, str]
    device: str | None
    seconds: float
    files: dict[str, str]
    warnings: list[str] = []
    revision: int = 1
    """`index --upgrade` redoes a stage whose revision is now higher."""


class WrittenCaptions(Struct):
    """Captions that vidid wrote beside the video. Once the user has changed them, they are its subtitles."""

    name: str
    digest: str
    subs_offset: float = 0.0
    subs_encoding: str | None = None
    """These settings as they then were. They were for other subtitles, and are not applied to this file."""


class OnDisk(Struct):
    """What tells a video that was moved from a copy of one that is only out of reach."""

    mount: str
    """Where its disk was mounted."""
    identity: str
    """Its inode, size and time of last change."""


class Manifest(Struct):
    format: int
    source: Source
    settings: dict[str, Any] = {}
    stages: dict[str, StageRun] = {}
    exports: list[str] = []
    """Scripts written with -o, which must never be taken for subtitles."""
    scripts: list[str] = []
    """Digests of the `descriptions.srt` that can be replaced without a copy: ours, or one that was imported."""
    known_stages: list[str] = []
    """Those that there were when it was begun or last upgraded. It is whole without any other."""
    stand_ins: dict[str, str | None] = {}
    """For a file that the folder lacks: the file that has its content, or None if it is empty."""
    work_layout: int = 1
    captions: list[WrittenCaptions] = []
    on_disk: OnDisk | None = None
    has_left_subtitles: bool = False
    """Whether it last moved to a place without subtitles. Those that the index has read then still hold."""

    def has_exported(self, path: Path) -> bool:
        """By name, since exports lie beside the video and move with it."""
        return any(Path(each).name == path.name for each in self.exports)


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


class Track(Struct, omit_defaults=True):
    """One face, or one body, followed through part of one shot."""

    id: int
    shot: int
    person: str | None
    start: float
    end: float
    faces: list[Face]
    kind: Literal["face", "body"] = "face"

    @property
    def portrait(self) -> str:
        return f"{FIGURES if self.kind == 'body' else PORTRAITS}/{self.id:06}.jpg"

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


class Sighting(Struct):
    time: float
    box: Box
    score: float


class Body(Struct):
    """One figure followed through part of one shot. Its id goes on from those of the tracks."""

    id: int
    shot: int
    person: str | None
    start: float
    end: float
    boxes: list[Sighting]
    track: int | None = None
    """The track of its face, if that is seen."""
    enters: bool = False
    leaves: bool = False
    """Whether it is seen to come, and to go, while the rest of the picture stays."""

    def as_track(self) -> Track:
        """For what follows a box and does not mind whose."""
        boxes = [Face(each.time, each.box, each.score) for each in self.boxes]
        return Track(self.id, self.shot, self.person, self.start, self.end, boxes, "body")


def all_tracks(faces: Iterable[Track], bodies: Iterable[Body]) -> list[Track]:
    return [*faces, *(body.as_track() for body in bodies)]


def distinct_tracks(faces: Iterable[Track], bodies: Iterable[Body]) -> list[Track]:
    """Each appearance once: the faces, and the bodies whose face is not seen."""
    return all_tracks(faces, (body for body in bodies if not body.track))


class Suggestion(Struct):
    name: str
    confidence: float


class Double(Struct):
    """Someone else who may be the same person."""

    person: str
    confidence: float


class Person(Struct):
    id: str
    name: str | None
    name_source: Literal["user", "cast", "caption", "dialogue"] | None
    suggestions: list[Suggestion]
    label: str
    screen_time: float
    thumbnail: str
    named_from: float | None = None
    """When the film first gives the name."""
    extra: bool = False
    """Whether they are seen too little to be of the main cast."""
    may_be: list[Double] = []
    role: str | None = None
    """What their name caption says that they are."""


class Cue(Struct):
    """A subtitle as plain text. Its number is its place in the list, from 0."""

    start: float
    end: float
    text: str
    speaker: str | None = None


class SubtitleSource(Struct):
    """The file that the cues were read from."""

    name: str
    is_corrected: bool
    """Whether it is captions that vidid wrote and the user has changed."""


class Speech(Struct):
    start: float
    end: float
    text: str | None
    cue: int | None
    source: Literal["subtitles", "sound"]


class Sound(Struct):
    """What is heard besides speech."""

    start: float
    end: float
    kind: str
    """So far only "music"."""
    confidence: float


class Word(Struct):
    start: float
    end: float
    text: str
    confidence: float = 1.0

    @property
    def is_doubtful(self) -> bool:
        return self.confidence < DOUBTFUL


class HeardWord(Word):
    language: str | None = None


class Turn(Struct):
    start: float
    end: float
    speaker: str


class Utterance(Struct):
    """Who says what. A subtitle's words are spread evenly over its time."""

    start: float
    end: float
    text: str
    speaker: str
    person: str | None
    source: Literal["subtitles", "model"]
    confidence: float
    words: list[Word]
    language: str | None = None
    """The BCP 47 code of the language that the model heard. None for subtitles."""


class Speaker(Struct):
    id: str
    name: str | None
    """The user's, or else the person's, or else the subtitles'."""
    person: str | None
    seconds: float


class ScreenText(Struct):
    """A block of writing, with a line break between its lines."""

    start: float
    end: float
    text: str
    box: Box
    confidence: float
    kind: Literal["title", "credits", "subtitle", "logo", "incidental"] = "incidental"
    role: TextRole | None = None
    said: bool = False
    """Whether the speech nearby tells it."""

    @property
    def needs_eyes(self) -> bool:
        """Whether it matters, and reading out its letters would not tell it."""
        return self.role in ("code", "chart", "formula", "unread") and not self.said


class Event(Struct):
    """What is seen, whether or not a line tells it."""

    id: int
    start: float
    end: float
    text: str
    template: str
    people: list[str]
    kind: EventKind
    importance: Literal[1, 2, 3]
    """3 is the highest."""
    said: bool
    """Whether the sound already tells it."""
    confidence: float

    @property
    def is_doubtful(self) -> bool:
        return self.confidence < DOUBTFUL


class Chapter(Struct):
    """Its title is words that the film shows or says."""

    start: float
    end: float
    title: str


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


class Why(Struct):
    source: str
    text: str


class Hit(Struct):
    video: str
    index: str
    start: float
    end: float
    score: float
    why: list[Why]
    thumbnail: str | None = None
    """Its keyframe, as a path inside the index."""
    doubtful: bool = False
    """Whether it may well be wrong. Such hits are given only where there is no sure one."""
    online: bool = True
    """Whether the video is there to be played."""
    copies: list[str] = []
    """The paths of identical files, besides `video`."""


class Item(Facts, kw_only=True):
    """The catalogue record of a video or a sound file. Its lists have the most prominent first."""

    video: str
    index: str
    online: bool
    """Whether the file that was indexed is at `video` now."""
    has_picture: bool
    duration: float
    frame_rate: float | None
    start_timecode: str | None
    fingerprint: str
    language: str | None
    people: list[str]
    speakers: list[str]
    """These two have those whose names are known."""
    subjects: list[str]
    names: list[str]
    """Proper names that are spoken, or written in name captions."""
    chapters: list[Chapter]
    summary: str | None


class Recognised(Struct):
    """A name from a photograph of the cast."""

    person: str
    name: str
    confidence: float
    is_sure: bool


class Role(Struct):
    """A person as a chat describer knows them."""

    id: str
    label: str
    introduction: str
    """The label as it is first said."""
    name: str | None = None
    """From the user's brief."""


class Correction(Struct):
    """Whose a track is, by a chat describer."""

    track: int
    person: str | None


class Surveyed(Struct):
    """What one keyframe shows of the things that this film has."""

    time: float
    names: dict[str, float]
    """Entity ids, each with its confidence."""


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
    kind: LineKind = "picture"
    place: str | None = None
    """Such as "in a meadow": said when it is new."""
    thing: str | None = None
    """The creature or thing that it is about, as it is worded: "a white rabbit"."""
    others: list[str] = []
    """The describer's other candidates, in plain words."""
    events: list[int] = []
    """Those that it tells, if a chat describer wrote it. Such a line's words are never changed."""
    importance: int = 1
    pronouns: list[list[str | None]] = []
    """For each wording, the pronoun that may be said for each mention of a person."""
    follows: float | None = None
    """The time of the draft that it was written to follow. Without that line, its pronouns may mislead."""

    @property
    def templates(self) -> list[str]:
        return [wording.format(*(f"[{blank.person}]" for blank in self.blanks)) for wording in self.wordings]


class Occasion(Struct, frozen=True):
    """What a drafted line is about. It outlasts the line's words and times, which another run may change."""

    start: float
    end: float
    kind: LineKind

    def holds(self, draft: Draft) -> bool:
        return draft.kind == self.kind and self.start <= draft.time < self.end


class Provenance(Struct):
    """How a line of the script came about: the words said for each of its people, and a model's occasion."""

    words: list[str]
    occasion: Occasion | None
    renamed: str | None = None
    """What an approved line would say now, if one of its people has since been called something else."""


class ReserveLine(Struct):
    """A model's line that is not in the script. It keeps its id, and is there when an edit is taken back."""

    description: Description
    provenance: Provenance
    reason: Literal["no room", "edited", "gone"]
    has_room: bool


class Who(Struct):
    """A person as the user saw them. The spots find them again when ids and tracks have changed."""

    id: str
    spots: list[Spot]


class _PersonEdit(Struct, tag_field="verb"):
    pass


class Naming(_PersonEdit, tag="name"):
    who: Who
    name: str | None
    named_from: float


class Labelling(_PersonEdit, tag="label"):
    who: Who
    label: str


class Merging(_PersonEdit, tag="merge"):
    who: Who
    others: list[Who]


class Splitting(_PersonEdit, tag="split"):
    who: Who
    """The new person."""


class Assigning(_PersonEdit, tag="assign"):
    who: Who
    """Who is to have the tracks. With no spots, nobody is."""
    tracks: list[Spot]


class Ignoring(_PersonEdit, tag="ignore"):
    who: Who


class Parting(_PersonEdit, tag="differ"):
    """Two who may be the same are not."""

    who: Who
    other: Who


PersonEdit = Naming | Labelling | Merging | Splitting | Assigning | Ignoring | Parting


class Called(Struct):
    """What someone was called when a line about them was written or approved."""

    who: Who
    name: str | None
    label: str


class OwnLine(Struct, omit_defaults=True):
    """A line that the user wrote or approved, with the words that stood for each blank."""

    start: float
    end: float
    template: str
    pause: float = 0.0
    words: list[str] = []
    ids: str = "names"
    """The `--ids` mode that the words are in."""
    called: list[int] = []
    """Its people, as places in the edits' `called`."""
    confidence: float | None = None
    """The model's, for an approved line. None for the user's own."""


class Replaced(Struct):
    """The model's line that an edit stands for."""

    occasion: Occasion
    template: str | None
    """It tells apart the lines of one occasion. With None, the edit stands for all of them."""


class LineEdit(Struct, omit_defaults=True):
    """What the user has made of one line."""

    id: int
    line: OwnLine | None = None
    """None if it is deleted."""
    replaces: Replaced | None = None


class LineChange(Struct):
    id: int
    before: LineEdit | None
    after: LineEdit | None


class SpeechEdit(Struct):
    """It holds for whoever speaks at these moments, or for the utterances at them."""

    verb: Literal["name", "merge", "assign", "reword"]
    times: list[float]
    speaker: list[float] = []
    """Moments of the speaker who is to have them; none for a new one."""
    text: str | None = None
    was: str | None = None
    """The words that a rewording replaces."""


class EntityEdit(Struct):
    """It holds for whatever has this id in this stretch of the film, so it outlasts a new run of the models."""

    entity: str
    becomes: str | None
    """None if it is removed."""
    start: float = 0.0
    end: float | None = None
    is_sight_only: bool = False
    """Whether the mentions are left as they are."""

    def covers(self, time: float) -> bool:
        return self.start <= time and (self.end is None or time < self.end)


class EditStep(Struct, omit_defaults=True):
    """What one Undo takes back: changes to lines, or the edits to people or speech that were added."""

    done: str
    author: str
    """The id of a review page, or nothing for a command."""
    lines: list[LineChange] = []
    people: list[PersonEdit] = []
    speech: list[SpeechEdit] = []
    is_undone: bool = False


class Edits(Struct):
    """`edits.json`. The edits to people and speech apply in order. The script has at most one for each line."""

    format: int
    fingerprint: str
    people: list[PersonEdit] = []
    script: list[LineEdit] = []
    """In order of id."""
    last_id: int = 0
    """The highest number that a split has given out."""
    other_videos: "list[Edits]" = []
    """Made when another video had this name."""
    speech: list[SpeechEdit] = []
    entities: list[EntityEdit] = []
    called: list[Called] = []
    last_line: int = 0
    """The highest id that a line has had."""
    history: list[EditStep] = []
