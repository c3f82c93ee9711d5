"""What a stage is handed, and the names of the files that stages pass to each other."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from vidid.models.loader import Models
from vidid.progress import Reporter
from vidid.records import Edits, Shot, Source
from vidid.settings import Settings
from vidid.store.folder import IndexFolder

if TYPE_CHECKING:
    from vidid.vectors import Vectors

CUES = "work/cues.jsonl"
CUES_AS_READ = "work/cues_as_read.jsonl"
VOICED = "work/voiced.jsonl"
CAST = "work/cast.jsonl"
CAST_TRACKS = "work/cast_tracks.jsonl"
NAMED_CAST = "work/named_cast.jsonl"
MENTIONS = "work/mentions.jsonl"
THING_LABELS = "work/thing_labels.jsonl"
WRITING = "work/writing.jsonl"
TELLINGS = "work/tellings.jsonl"
FACE_TRACKS = "work/face_tracks.jsonl"
KEYFRAME_VECTORS = "work/keyframe_vectors.npy"
TRACK_VECTORS = "work/track_vectors.npy"
RECOGNISER_VECTORS = "work/recogniser_vectors.npy"
RECOGNISED = "work/recognised.jsonl"
DRAFTS = "work/drafts.jsonl"
LINES = "work/lines.jsonl"


def identities(folder: IndexFolder) -> "Vectors":
    """For each track, the vector by which people are told apart."""
    from vidid.extract.people import identity_vectors

    return identity_vectors(folder.vectors(TRACK_VECTORS), folder.vectors(RECOGNISER_VECTORS))


@dataclass
class Job:
    video: Path
    source: Source
    subtitles: Path | None
    folder: IndexFolder
    settings: Settings
    models: Models
    reporter: Reporter
    edits: Edits
    available: frozenset[str] = frozenset()
    """Those of the stage's optional inputs that may be read."""
    warnings: list[str] = field(default_factory=list)

    def warn(self, message: str) -> None:
        self.warnings.append(message)
        self.reporter.warning(message)

    def picture_end(self) -> float:
        return self.folder.read("shots.jsonl", Shot)[-1].end
