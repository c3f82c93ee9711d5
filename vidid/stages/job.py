"""What a stage is handed."""

from dataclasses import dataclass, field
from pathlib import Path

from vidid.models.loader import Models
from vidid.progress import Reporter
from vidid.records import Edits, Shot, Source
from vidid.settings import Settings
from vidid.store import layout
from vidid.store.folder import IndexFolder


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
        return self.folder.read(layout.SHOTS, Shot)[-1].end
