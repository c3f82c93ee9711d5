"""The fill-in network that `vidid train fillin` makes."""

import json
from collections.abc import Sequence
from pathlib import Path

from vidid.errors import ModelError
from vidid.models.runtime import Session
from vidid.vectors import Vectors


class FillinNetwork:
    def __init__(self, path: Path, device: str) -> None:
        # So small that a GPU or a second thread would only slow it.
        self._session = Session(path, device, threads=1)
        if not {"merge_cost", "clue_weights"} <= self._session.metadata.keys():
            raise ModelError(f"{path}: not a model that this version's `vidid train fillin` wrote. Train it again.")
        self.merge_cost = float(self._session.metadata["merge_cost"])
        self.clue_weights: dict[str, float] = json.loads(self._session.metadata["clue_weights"])

    def __call__(self, sets: Sequence[dict[str, Vectors]]) -> list[Sequence[Vectors]]:
        """For each set: the link scores, the scores for a new id, and the log-odds that each blank is male."""
        feeds = ({item.name: inputs[item.name][None] for item in self._session.inputs} for inputs in sets)
        return [[output[0] for output in self._session.run(feed)] for feed in feeds]
