"""What a stage declares of itself, and its inputs from outside the index."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from vidid.models.registry import Model
from vidid.records import Edits, EntityEdit, PersonEdit, SpeechEdit, WrittenCaptions
from vidid.store.layout import Input, Stored

VIDEO = Input[Path]("video")
SUBTITLE_FILE = Input[Path | None]("subtitle_file")
AS_WRITTEN = Input[WrittenCaptions | None]("as_written")
"""How vidid wrote the subtitle file, if it did."""
MENTION_FILE = Input[Path | None]("mention_file")
PHOTOGRAPHS = Input[list[tuple[str, Path]]]("photographs")
NAMED_SERVER = Input[bool]("named_server")
"""Whether the describer comes from this command or its environment. Pictures go to no server that an index names."""
ENTITY_EDITS = Input[list[EntityEdit]]("entity_edits")
PEOPLE_EDITS = Input[list[PersonEdit]]("people_edits")
SCRIPT_EDITS = Input[Edits]("script_edits")
"""Only a change to its `script` makes a stage stale."""
SPEECH_EDITS = Input[list[SpeechEdit]]("speech_edits")


@dataclass(frozen=True)
class Stage:
    name: str
    """Also that of its module."""
    command: Literal["extract", "link", "describe"]
    """The command whose --force redoes it."""
    needs: tuple[Input[Any], ...]
    writes: tuple[Stored[Any], ...]
    uses: tuple[Input[Any], ...] = ()
    """What it reads if that is there and up to date, and otherwise does without."""
    settings: tuple[str, ...] = ()
    """Fields of `Settings` or of `Preset`."""
    models: tuple[Model[Any], ...] = ()
    consults: tuple[Input[Any] | str, ...] = ()
    """Inputs and settings that it looks at when it runs, and whose change is no reason to run it again."""
    revision: int = 1
    """Raised when it gives better results. That makes no index stale: `index --upgrade` redoes it."""
    follows_edits: bool = False
    """Whether it is renewed after every edit. Such a stage needs no video."""
    describer: Literal["chat", "small"] | None = None
    """The kind of describer that it is for. With the other kind it is not run, and its files are empty."""
    is_visual: bool = False
    """Whether it works on the picture. For a sound file it is not run, and its files are empty."""
    may_be_partial: bool = False
    """Whether a warning from it means that some of the video is left out."""

    @property
    def inputs(self) -> tuple[Input[Any], ...]:
        return (*self.needs, *self.uses)
