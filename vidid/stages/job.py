"""What a stage is handed: what it declares, and nothing else."""

from collections.abc import Collection, Mapping
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Any, cast

from PIL import Image

from vidid.chat import batch_label, open_chat
from vidid.chat.asking import Asker
from vidid.errors import InputError
from vidid.models.loader import Models
from vidid.models.registry import Model, Network
from vidid.progress import Reporter
from vidid.records import Source
from vidid.settings import Preset, Settings
from vidid.stages.declaration import NAMED_SERVER, VIDEO, Stage
from vidid.store.folder import IndexFolder
from vidid.store.journal import Journal, Result
from vidid.store.layout import ANSWERS, SPEECH_TRACK, Content, File, Input, Pictures, Record, Stored
from vidid.store.writer import Staging


class Job:
    def __init__(
        self,
        stage: Stage,
        source: Source,
        folder: IndexFolder,
        outside: Mapping[Input[Any], Any],
        available: Collection[str],
        settings: Mapping[str, Any],
        models: Models,
        reporter: Reporter,
        staging: Staging,
    ) -> None:
        """`available` names the inputs that are up to date."""
        self._stage, self._folder, self._outside, self._available = stage, folder, outside, available
        self._choices, self._models, self._staging = settings, models, staging
        self.source, self.reporter = source, reporter
        names = [name for name in (*stage.settings, *stage.consults) if isinstance(name, str)]
        declared = SimpleNamespace(**{name: settings[name] for name in names})
        self.settings = cast(Settings, declared)
        self.preset = cast(Preset, declared)
        self.warnings: list[str] = []
        self.opened: dict[Model[Any], str] = {}
        """The models that it has used, each with its name for the manifest."""

    def read(self, source: Input[Content]) -> Content:
        self._require(source, (*self._stage.needs, *self._stage.consults))
        return self._content(source)

    def optional(self, source: Input[Content]) -> Content | None:
        self._require(source, (*self._stage.uses, *self._stage.consults))
        return self._content(source) if source.name in self._available else None

    def previous(self, file: File[Record]) -> list[Record]:
        """What the stage wrote when it last ran, if that can still be read."""
        self._require(file, self._stage.writes)
        try:
            return self._folder.optional(file) or []
        except InputError:
            return []

    def picture(self, name: str) -> Image.Image:
        self._require(Pictures(name.rpartition("/")[0]), self._stage.inputs)
        return self._folder.picture(name)

    def model(self, model: Model[Network], choice: str | None = None) -> Network:
        self._require(model, self._stage.models)
        choice = choice or (self._choices[model.setting] if model.setting else None)
        network = self._models.open(model, choice)
        if network is not None:
            self.opened[model] = choice or model.name
        return network

    @property
    def device(self) -> str:
        return self._models.device

    @property
    def audio_track(self) -> int | None:
        """The one that has the speech."""
        return next(iter(self.optional(SPEECH_TRACK) or []), self.settings.audio_track)

    def write(self, file: Stored[Content], content: Content) -> None:
        self._require(file, self._stage.writes)
        self._staging.write(file, content)

    def save_picture(self, name: str, picture: Image.Image) -> None:
        self._require(Pictures(name.rpartition("/")[0]), self._stage.writes)
        self._staging.picture(name, picture)

    def journal(self, result: type[Result]) -> Journal[Result]:
        """It lasts until the stage has finished, or its settings or inputs change."""
        return Journal(self._staging.path / "journal", result)

    @cached_property
    def asker(self) -> Asker:
        """Of the chat describer."""
        label = batch_label(self.source)
        describer, model = self.settings.describer, self.settings.describer_model
        chat = open_chat(describer, model, self.read(NAMED_SERVER), label, self._models)
        answers = Journal(self._folder.path / ANSWERS, str)
        return Asker(chat, answers, self.reporter, lambda message: self.warn(f"{self.source.path}: {message}"))

    def warn(self, message: str) -> None:
        self.warnings.append(message)
        self.reporter.warning(message)

    def _content(self, source: Input[Content]) -> Content:
        if isinstance(source, Stored):
            return self._folder.read(source)
        if source == VIDEO and not Path(self._outside[source]).exists():
            raise InputError(f"{self._outside[source]}: no such file, and the {self._stage.name} stage needs it")
        return self._outside[source]

    def _require(self, wanted: Input[Any] | Model[Any], declared: Collection[object]) -> None:
        if wanted not in declared:
            raise LookupError(f"the {self._stage.name} stage does not declare {wanted.name}")
