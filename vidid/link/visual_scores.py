"""The pictures' evidence: how likely each keyframe is to show each name."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from PIL import Image

from vidid.english.common_nouns import COMMON
from vidid.link.species import Name, akin
from vidid.link.tagger import NAMES, Tagger
from vidid.vectors import Vectors

TILES = [(x, y, x + 0.6, y + 0.6) for x in (0, 0.4) for y in (0, 0.4)]
"""An animal that is small in the picture, or one of two, fills more of one of these."""
FEATURES = ("constant", "log_odds", "lead", "adapted")
MIN_UNNAMED_KEYFRAMES = 5
USUAL_LOG_ODDS = -11.0
"""What SigLIP gives a name for a picture of something else."""


def tiles(picture: Image.Image) -> list[Image.Image]:
    return [picture.crop(tuple(np.multiply(tile, picture.size * 2).round())) for tile in TILES]


def picture_features(
    wanted: Mapping[Name, Sequence[int]], keyframes: Vectors, closer: Callable[[int], Vectors], tagger: Tagger
) -> dict[tuple[int, Name], Vectors]:
    """FEATURES for each name in each of the keyframes where it is wanted, from the view that suits it best.

    `lead` is over the likeliest unrelated name. `adapted` is over the name's usual log-odds in this video's
    other keyframes, far from any mention of it: the subtitles' weak label for "not here".
    """
    names, features = list(wanted), {}
    if not names:
        return {}
    texts = tagger.read([name.name for name in names])
    common = [Name("animal" if each in COMMON["animal"] else "thing", each) for each in NAMES]
    for name, text in zip(names, texts, strict=True):
        like = [row for row, other in enumerate(common) if other.name == name.name or akin(name, other)]
        elsewhere = np.delete(tagger.log_odds(keyframes, text), wanted[name])
        usual = np.median(elsewhere) if len(elsewhere) >= MIN_UNNAMED_KEYFRAMES else USUAL_LOG_ODDS
        others = [k for k, other in enumerate(names) if not akin(name, other)]
        for row in wanted[name]:
            views = np.vstack([keyframes[row], closer(row)])
            own = tagger.log_odds(views, text)
            rivals = np.hstack([np.delete(tagger.common(views), like, axis=1), tagger.log_odds(views, texts[others])])
            lead = np.minimum(own - rivals.max(axis=1), 4)
            best = np.argmax(own + lead)
            features[row, name] = np.array([1, own[best] / 4 + 1, lead[best] / 2, (own[best] - usual) / 4], np.float32)
    return features
