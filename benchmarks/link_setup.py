"""What the linking benchmarks share: a composed documentary, indexed, with its evidence gathered."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from documentary import SHOT_SECONDS, Documentary, compose

from vidid import pipeline
from vidid.link.linker import Linker
from vidid.link.species import Names
from vidid.models.loader import Models
from vidid.progress import Reporter
from vidid.settings import Settings
from vidid.stages.link import load_linker, read_dialogue
from vidid.store.location import locate


@dataclass(frozen=True)
class Part:
    documentary: Documentary
    linker: Linker

    def shown_at(self, time: float) -> set[str]:
        return self.documentary.shown[int(time // SHOT_SECONDS)]


def animals() -> Names:
    return Names(["animal"], {})


def prepare(name: str, shared: Path, folder: Path) -> Part:
    documentary, models = compose(name, shared, folder), Models()
    video, index = locate(documentary.video)
    pipeline.run("extract", video, index, {"face_rate": 0.5}, models, Reporter())
    linker = load_linker(read_dialogue(index), index, Settings(), models)
    tiles = folder / f"{name}.tiles.npy"
    if not tiles.exists():
        np.save(tiles, [linker.closer(stretch.row) for stretch in linker.stretches])
    return Part(documentary, replace(linker, closer=np.load(tiles).__getitem__))
