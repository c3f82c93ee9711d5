"""What a stage declares of itself."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from vidid.models.loader import Models
from vidid.settings import Settings
from vidid.stages.job import Job
from vidid.store.writer import Staging

VIDEO, PEOPLE_EDITS, SCRIPT_EDITS, SPEECH_EDITS = "video", "people_edits", "script_edits", "speech_edits"
"""Inputs that are no stage. `external.py` has the rest."""


@dataclass(frozen=True)
class Stage:
    run: Callable[[Job, Staging], None]
    """Its name is the stage's."""
    command: Literal["extract", "link", "describe"]
    """The command whose --force redoes it."""
    inputs: tuple[str, ...]
    files: tuple[str, ...]
    """All that it writes, every time."""
    optional: tuple[str, ...] = ()
    """Stages that it reads if they have run, and otherwise does without."""
    settings: tuple[str, ...] = ()
    preset: tuple[str, ...] = ()
    """The fields of `Preset` that it uses."""
    models: tuple[str, ...] = ()
    """Keys of `models.registry.MODELS`."""
    revision: int = 1
    """Raised when it gives better results. That makes no index stale: `index --upgrade` redoes it."""
    shows_edits: bool = False
    """Whether it is renewed after every edit. Such a stage needs no video."""
    prepare: Callable[[Models, Settings], object] | None = None
    """Fills the model cache with whatever it would otherwise work out on first use."""

    @property
    def name(self) -> str:
        return self.run.__name__
