"""Hands out the networks, each loaded on first use and then kept for the next video."""

from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Any

from vidid.errors import ModelError
from vidid.models.registry import NO_FACE_MODEL, Model, Network
from vidid.models.runtime import choose_device
from vidid.progress import Reporter
from vidid.settings import Device
from vidid.shipped import shipped


class NotFetched(ModelError):
    pass


class Models:
    def __init__(self, device: Device = "auto", reporter: Reporter | None = None) -> None:
        self.wanted, self._reporter = device, reporter or Reporter()
        self._loaded: dict[tuple[str, str | None], Any] = {}
        self._may_fetch = True

    def at_hand(self) -> "Models":
        """The same networks, but one that would have to be downloaded raises `NotFetched`."""
        models = copy(self)
        models._may_fetch = False
        return models

    @cached_property
    def device(self) -> str:
        device, obstacle = choose_device(self.wanted)
        where = "the GPU (CUDA)" if device == "cuda" else "the CPU"
        self._reporter.notice(f"Running on {where}" + (f": {obstacle}" if obstacle else ""))
        return device

    def open(self, model: Model[Network], choice: str | None = None) -> Network:
        """`choice` is the user's checkpoint or file, which must load."""
        if (model.name, choice) not in self._loaded:
            if model.is_large:
                self._loaded.clear()
            self._loaded[model.name, choice] = self._load(model, choice)
        return self._loaded[model.name, choice]

    def close(self, model: Model[Any], choice: str | None = None) -> None:
        self._loaded.pop((model.name, choice), None)

    def _load(self, model: Model[Any], choice: str | None) -> Any:
        if model.is_optional and choice == NO_FACE_MODEL:
            return None
        device = "cpu" if model.cpu_only else self.device
        if export := model.export(choice, device):
            if not (self._may_fetch or export.ready):
                raise NotFetched(f"{export.model}: has not been fetched. Run `vidid models prepare`.")
            path = export.prepare(self._reporter)
        else:
            path = Path(choice or model.checkpoint or shipped(model.shipped or ""))
        try:
            return model.wrapped(path, device)
        except ModelError:
            if choice or not model.is_optional:
                raise
            self._reporter.notice(f"{model.checkpoint} cannot be downloaded, so vidid does without a {model.job}")
            return None
