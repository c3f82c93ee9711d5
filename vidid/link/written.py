"""Names that are written on screen, as a photograph's caption is. They are mentions, like those that are spoken."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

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

    names: list[Name]
    boxes: list[Box]
    """Of all its writing, since a web address or a logo may have the name too."""


def written_names(blocks: Sequence[ScreenText], names: Names, stretches: Sequence[Stretch]) -> dict[int, Writing]:
    """By keyframe, for those that have any."""
    found: dict[int, set[Name]] = defaultdict(set)
    for block in blocks:
        if block.kind in KINDS and block.role in ROLES:
            words = Dialogue([Speech(block.start, block.end, block.text.lower(), 0, "subtitles")])
            for name in (naming.name for naming in names.find(words) if naming.name.kind != "thing"):
                for stretch in stretches:
                    if _is_on(block, stretch):
                        found[stretch.row].add(name)
    return {
        row: Writing(sorted(found[row]), [block.box for block in blocks if _is_on(block, stretches[row])])
        for row in sorted(found)
    }


def _is_on(block: ScreenText, stretch: Stretch) -> bool:
    return block.start <= stretch.keyframe.time < block.end


def painted_over(picture: Image.Image, boxes: Iterable[Box]) -> Image.Image:
    """SigLIP reads, and would see a wolf on a slide that only has the word. Each box is filled with its main colour."""
    picture = picture.copy()
    for box in boxes:
        wider = np.clip(np.add(box, (-MARGIN, -MARGIN, MARGIN, MARGIN)), 0, 1)
        left, top, right, bottom = np.multiply(wider, picture.size * 2).round().astype(int).tolist()
        pixels = np.asarray(picture.crop((left, top, right, bottom))).reshape(-1, 3)
        if len(pixels):
            picture.paste(tuple(np.median(pixels, axis=0).astype(int).tolist()), (left, top, right, bottom))
    return picture
