"""The pictures' evidence: how likely each keyframe is to show each name."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from PIL import Image

from vidid.english.common_nouns import BACKDROPS, COMMON
from vidid.link.species import Name, akin
from vidid.link.tagger import CLEAR_LEAD, NAMES, Tagger
from vidid.vectors import Vectors

TILES = [(x, y, x + 0.6, y + 0.6) for x in (0, 0.4) for y in (0, 0.4)]
"""An animal that is small in the picture, or one of two, fills more of one of these."""
FEATURES = ("constant", "log_odds", "lead", "adapted")
MIN_UNNAMED_KEYFRAMES = 5
USUAL_LOG_ODDS = -11.0
"""What SigLIP gives a name for a picture of something else."""
WRITTEN_LEAD = 2 * CLEAR_LEAD
"""Log-odds for a written name over others of its kind. A caption says which animal, not whether there is one."""


def tiles(picture: Image.Image) -> list[Image.Image]:
    return [picture.crop(tuple(np.multiply(tile, picture.size * 2).round())) for tile in TILES]


def picture_features(
    wanted: Mapping[Name, Sequence[int]],
    keyframes: Vectors,
    closer: Callable[[int], Vectors],
    tagger: Tagger,
    written: Mapping[int, Sequence[Name]],
) -> dict[tuple[int, Name], Vectors]:
    """FEATURES for each name in each of the keyframes where it is wanted, from the view that suits it best.

    `lead` is over the likeliest unrelated name. `adapted` is over the name's usual log-odds in this video's
    other keyframes, far from any mention of it: the subtitles' weak label for "not here". `written` has the
    names that are written on each keyframe.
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
        rival_names = [other for row, other in enumerate(common) if row not in like]
        rival_names += [Name("backdrop", word) for word in BACKDROPS] + [names[k] for k in others]
        for row in wanted[name]:
            views = np.vstack([keyframes[row], closer(row)])
            own = tagger.log_odds(views, text)
            rivals = np.hstack([np.delete(tagger.common(views), like, axis=1), tagger.log_odds(views, texts[others])])
            if here := written.get(row):
                rivals += [_favour(rival, name, here) - _favour(name, rival, here) for rival in rival_names]
            lead = np.minimum(own - rivals.max(axis=1), 4)
            best = np.argmax(own + lead)
            features[row, name] = np.array([1, own[best] / 4 + 1, lead[best] / 2, (own[best] - usual) / 4], np.float32)
    return features


def _favour(name: Name, rival: Name, written: Sequence[Name]) -> float:
    return WRITTEN_LEAD if name.kind == rival.kind and name in written else 0.0
