"""Names that are written on screen, as a photograph's caption is. They are mentions, like those that are spoken."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from PIL import Image

from vidid.link.dialogue import Dialogue
from vidid.link.species import Name, Names
from vidid.picture.keyframes import Stretch
from vidid.records import Box, ScreenText, Speech

KINDS = ("title", "incidental")
ROLES = ("label", "heading", "card", "body", None)
"""The writing that may say what is in the picture. Credits, logos, addresses and people's names do not."""
MARGIN = 0.01
"""Of the picture's side, painted over around a block of writing."""


@dataclass
class Writing:
    """On one keyframe."""

    names: list[Name] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)


def written_names(blocks: Sequence[ScreenText], names: Names, stretches: Sequence[Stretch]) -> dict[int, Writing]:
    """By keyframe, for those that have any."""
    found: dict[int, Writing] = defaultdict(Writing)
    for block in blocks:
        if block.kind not in KINDS or block.role not in ROLES:
            continue
        words = Dialogue([Speech(block.start, block.end, block.text.lower(), 0, "subtitles")])
        named = [naming.name for naming in names.find(words) if naming.name.kind != "thing"]
        for stretch in stretches if named else ():
            if block.start <= stretch.keyframe.time < block.end:
                writing = found[stretch.row]
                writing.names = sorted({*writing.names, *named})
                writing.boxes.append(block.box)
    return dict(found)


def painted_over(picture: Image.Image, boxes: Iterable[Box]) -> Image.Image:
    """SigLIP reads, and would see a wolf on a slide that only has the word. Each box is filled with its main colour."""
    picture = picture.copy()
    for box in boxes:
        wider = np.clip(np.add(box, (-MARGIN, -MARGIN, MARGIN, MARGIN)), 0, 1)
        left, top, right, bottom = np.multiply(wider, picture.size * 2).round().astype(int).tolist()
        if pixels := np.asarray(picture.crop((left, top, right, bottom))).reshape(-1, 3).tolist():
            picture.paste(tuple(np.median(pixels, axis=0).astype(int).tolist()), (left, top, right, bottom))
    return picture
