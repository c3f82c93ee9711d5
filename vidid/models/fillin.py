"""The fill-in network that `vidid train fillin` makes."""

from collections.abc import Sequence
from pathlib import Path

from vidid.errors import ModelError
from vidid.models.runtime import Session
from vidid.vectors import Vectors


class FillinNetwork:
    def __init__(self, path: Path, device: str) -> None:
        # So small that a GPU or a second thread would only slow it.
        self._session = Session(path, device, threads=1)
        if "merge_cost" not in self._session.metadata:
            raise ModelError(f"{path}: not a model that `vidid train fillin` wrote")
        self.merge_cost = float(self._session.metadata["merge_cost"])

    def __call__(self, sets: Sequence[dict[str, Vectors]]) -> list[Sequence[Vectors]]:
        """For each set: the link scores, the scores for a new id, who each blank is (log), and gender (log-odds)."""
        feeds = ({item.name: inputs[item.name][None] for item in self._session.inputs} for inputs in sets)
        return [[output[0] for output in self._session.run(feed)] for feed in feeds]
