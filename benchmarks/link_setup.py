"""What the linking benchmarks share: a composed documentary, indexed, with its evidence gathered."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from documentary import SHOT_SECONDS, Documentary, compose

from vidid.link.dialogue import Dialogue
from vidid.link.linker import Linker
from vidid.link.species import Names
from vidid.models.loader import Models
from vidid.models.registry import DISTILBERT, SIGLIP
from vidid.progress import Reporter
from vidid.running import Order
from vidid.running import run as run_stages
from vidid.settings import Settings
from vidid.store import layout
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
    run_stages(Order("extract", {"face_rate": 0.5}), video, index, models, Reporter())
    dialogue = Dialogue.of(index.read(layout.DIALOGUE), index.read(layout.CUES))
    pictures = index.read(layout.SHOTS), index.read(layout.KEYFRAME_VECTORS), index.picture
    linker = Linker.of(
        dialogue, *pictures, models.open(SIGLIP, Settings().image_model), lambda: models.open(DISTILBERT), {}
    )
    tiles = folder / f"{name}.tiles.npy"
    if not tiles.exists():
        np.save(tiles, [linker.closer(stretch.row) for stretch in linker.stretches])
    return Part(documentary, replace(linker, closer=np.load(tiles).__getitem__))
