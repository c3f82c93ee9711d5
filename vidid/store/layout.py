"""Every file of an index folder, declared once with what it holds. The names outside `work/` never change."""

import io
from dataclasses import dataclass
from typing import Generic, TypeVar

import msgspec
import numpy as np

from vidid import records as r
from vidid.vectors import Vectors

Content = TypeVar("Content")
Record = TypeVar("Record")


@dataclass(frozen=True)
class Input(Generic[Content]):
    """Something that a stage can read."""

    name: str


class Stored(Input[Content]):
    """An input that is a file of the index."""

    def decode(self, content: bytes) -> Content:
        raise NotImplementedError

    def encode(self, content: Content) -> bytes:
        raise NotImplementedError

    def empty(self) -> Content:
        """What it holds when its stage has nothing to work on."""
        raise NotImplementedError


@dataclass(frozen=True)
class File(Stored[list[Record]]):
    """JSONL."""

    record: type[Record]

    def decode(self, content: bytes) -> list[Record]:
        return msgspec.json.Decoder(self.record).decode_lines(content)

    def encode(self, content: list[Record]) -> bytes:
        return msgspec.json.Encoder().encode_lines(content)

    def empty(self) -> list[Record]:
        return []


class VectorFile(Stored[Vectors]):
    def decode(self, content: bytes) -> Vectors:
        return np.load(io.BytesIO(content)).astype(np.float32)

    def encode(self, content: Vectors) -> bytes:
        np.save(buffer := io.BytesIO(), content.astype(np.float16))
        return buffer.getvalue()

    def empty(self) -> Vectors:
        return np.zeros((0, 0), np.float32)


class TextFile(Stored[str]):
    def encode(self, content: str) -> bytes:
        return content.encode()

    def empty(self) -> str:
        return ""


class Pictures(Stored[None]):
    """A folder of JPEG files, which records name."""


MANIFEST = "manifest.json"
EDITS = "edits.json"
EDITED_SCRIPT = "descriptions.edited-{}.srt"
"""A copy of a `descriptions.srt` that the user had changed."""

FACTS = File("facts.jsonl", r.Facts)
SHOTS = File("shots.jsonl", r.Shot)
TRACKS = File("tracks.jsonl", r.Track)
PEOPLE = File("people.jsonl", r.Person)
BODIES = File("bodies.jsonl", r.Body)
UNSEEN = File("unseen.jsonl", r.Person)
SPEECH = File("speech.jsonl", r.Speech)
TRANSCRIPT = File("transcript.jsonl", r.Utterance)
SPEAKERS = File("speakers.jsonl", r.Speaker)
SOUNDS = File("sounds.jsonl", r.Sound)
TEXT = File("text.jsonl", r.ScreenText)
EVENTS = File("events.jsonl", r.Event)
CHAPTERS = File("chapters.jsonl", r.Chapter)
DESCRIPTIONS = File("descriptions.jsonl", r.Description)
DESCRIPTIONS_SRT = TextFile("descriptions.srt")
OMITTED = File("omitted.jsonl", r.Omitted)
MENTIONS = File("mentions.jsonl", r.Mention)
LABELS = File("labels.jsonl", r.Label)
ENTITIES = File("entities.jsonl", r.Entity)
ENTITIES_SRT = TextFile("entities.srt")
KEYFRAMES = Pictures(r.KEYFRAMES)
PORTRAITS = Pictures(r.PORTRAITS)
FIGURES = Pictures(r.FIGURES)

# What stages pass to each other. It holds none of the user's edits, and is not for other programs.
WORK = "work"
LOCK = "work/lock"
ANSWERS = "work/answers.jsonl"
"""A chat describer's. They were paid for, so they outlast the stages that asked for them."""
CUES_AS_READ = File("work/cues_as_read.jsonl", r.Cue)
CUES = File("work/cues.jsonl", r.Cue)
SUBTITLE_SOURCE = File("work/subtitle_source.jsonl", r.SubtitleSource)
VOICED = File("work/voiced.jsonl", r.Speech)
SPEECH_TRACK = File("work/speech_track.jsonl", int)
"""The sound track that has the speech, if it is not the one that the settings give."""
WORDS = File("work/words.jsonl", r.HeardWord)
DIALOGUE = File("work/spoken.jsonl", r.Speech)
"""As SPEECH, with any transcribed words in the place of subtitles."""
TURNS = File("work/turns.jsonl", r.Turn)
HEARD = File("work/heard.jsonl", r.Utterance)
FACE_TRACKS = File("work/face_tracks.jsonl", r.Track)
FRAMES = File("work/frames.jsonl", r.Keyframe)
FRAME_PICTURES = Pictures("work/frames")
TEXT_LINES = File("work/writing.jsonl", r.ScreenText)
KEYFRAME_VECTORS = VectorFile("work/keyframe_vectors.npy")
TRACK_VECTORS = VectorFile("work/track_vectors.npy")
RECOGNISER_VECTORS = VectorFile("work/recogniser_vectors.npy")
FOUND_PEOPLE = File("work/clusters.jsonl", r.Person)
FOUND_TRACKS = File("work/clustered_tracks.jsonl", r.Track)
FIGURE_TRACKS = File("work/figures.jsonl", r.Body)
FIGURE_VECTORS = VectorFile("work/figure_vectors.npy")
FOUND_BODIES = File("work/bodies.jsonl", r.Body)
FOUND_UNSEEN = File("work/unseen.jsonl", r.Person)
SURVEY = File("work/survey.jsonl", r.Surveyed)
RECOGNISED = File("work/recognised.jsonl", r.Recognised)
NAMED_PEOPLE = File("work/named_clusters.jsonl", r.Person)
FOUND_MENTIONS = File("work/mentions.jsonl", r.Mention)
THING_LABELS = File("work/thing_labels.jsonl", r.Label)
WRITTEN_NAMES = File("work/written_names.jsonl", r.Label)
"""Each name that is written on a keyframe, whether or not the keyframe shows it."""
ROLES = File("work/roles.jsonl", r.Role)
CAST_CORRECTIONS = File("work/cast_corrections.jsonl", r.Correction)
CORRECTIONS = File("work/corrections.jsonl", r.Correction)
OBSERVED = File("work/observed.jsonl", r.Event)
WRITTEN = File("work/written.jsonl", r.Draft)
DRAFTS = File("work/drafts.jsonl", r.Draft)
CAPTION_LABELS = File("work/caption_labels.jsonl", r.Label)
"""The places and things on which the small describer's captions agree."""
FILLED_DRAFTS = File("work/filled_drafts.jsonl", r.Draft)
PROVENANCE = File("work/provenance.jsonl", r.Provenance)
RESERVE = File("work/reserve.jsonl", r.ReserveLine)

FILES = [value for value in list(globals().values()) if isinstance(value, Stored)]


def is_index_file(name: str) -> bool:
    """Whether an index has, or may come to have, a file at this path inside it. Some file systems ignore case."""
    top = name.casefold().partition("/")[0]
    own = {MANIFEST, EDITS, WORK, *(file.name for file in FILES)}
    return top in own or top.startswith(EDITED_SCRIPT.partition("{")[0])
