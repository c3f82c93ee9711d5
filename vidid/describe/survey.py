"""What a film has in it, found before any of it is described.

SigLIP's best word for one keyframe is often a near miss: a dragon is now a bat, now a dinosaur. So each word's share
of the whole film is estimated, as a topic model does, and tips the balance in every keyframe.
"""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property

import numpy as np
from scipy.special import softmax

from vidid.english import wordnet
from vidid.english.common_nouns import BACKDROPS, COMMON
from vidid.english.film_words import DISTRACTORS, MORE, NOWHERE, PLACES
from vidid.link.species import Name, sense
from vidid.link.tagger import NAMES, Tagger, caption
from vidid.models.siglip import Siglip
from vidid.records import Surveyed
from vidid.vectors import Vectors

SPOKEN_NOUNS, SPOKEN_BONUS = 100, 0.7
"""The dialogue's nouns that are looked for, and the log-odds that being said adds."""
MAX_PULL = 4.5
"""The log-odds that recurring can add. A clear sight of a rare animal still wins."""
MIN_LOG_ODDS, MIN_CHANCE = -7.5, 0.3
SURE_CHANCE, SURE_LOG_ODDS = 0.6, -4.5
"""A name counts anywhere only if some keyframe shows it this plainly."""
ONLY_SIGHT = 0.9
"""The chance that an animal needs if no other keyframe has it."""
SAME_SCENE, SCENE_REACH = 0.72, 8
"""Keyframes with this cosine, and this near in order, are of one place."""
SURE_PLACE, PLACE_LOG_ODDS = 0.55, -6.0
SPOKEN_PLACE = 0.75
"""A less likely place can be searched for, and is not said."""


class Vocabulary:
    """Every name that is looked for, and then the backdrops that they must beat."""

    def __init__(self, siglip: Siglip, spoken: Iterable[str] = ()) -> None:
        self._siglip, self._tagger = siglip, Tagger(siglip)
        self._more = [Name(kind, name) for kind, names in MORE.items() for name in names]
        known = {*NAMES, *BACKDROPS, *(each.name for each in self._more)}
        self.spoken = list(dict.fromkeys(filter(None, map(_concrete, spoken))))[:SPOKEN_NOUNS]
        self._own = [each for each in self.spoken if each.name not in known]
        self.names = [*(Name(kind, name) for kind, names in COMMON.items() for name in names), *self._more, *self._own]
        self.is_animal = np.array([x.kind == "animal" for x in self.names] + [False] * len((*DISTRACTORS, *BACKDROPS)))
        self.text = cache(lambda text: siglip.texts([text])[0])

    @cached_property
    def _vectors(self) -> Vectors:
        more, distractors = ([caption(each) for each in own] for own in ([n.name for n in self._more], DISTRACTORS))
        own = [self.text(caption(each.name))[None] for each in self._own]
        return np.vstack([self._siglip.phrases(more), *own, self._siglip.phrases(distractors)])

    def log_odds(self, pictures: Vectors) -> Vectors:
        common, more = self._tagger.common(pictures), self._siglip.logits(pictures, self._vectors)
        animals = len(COMMON["animal"])
        common[:, :animals] = np.maximum(common, self._tagger.drawn(pictures))[:, :animals]
        return np.hstack([common[:, : len(NAMES)], more, common[:, len(NAMES) :]])

    def place_odds(self, pictures: Vectors) -> Vectors:
        return self._siglip.logits(pictures, self._siglip.phrases([f"a photo taken {x}" for x in (*PLACES, *NOWHERE)]))


def survey(times: Sequence[float], pictures: Vectors, vocabulary: Vocabulary) -> list[Surveyed]:
    names, log_odds = vocabulary.names, vocabulary.log_odds(pictures)
    log_odds[:, : len(names)] += [SPOKEN_BONUS * (name in vocabulary.spoken) for name in names]
    is_animal = vocabulary.is_animal
    chances = softmax(log_odds, axis=1)
    # The animals share out again, by their share of the film, whatever chance they have between them.
    of_animal, pull = chances[:, is_animal].sum(axis=1, keepdims=True), np.zeros(is_animal.sum())
    for _ in range(5):
        chances[:, is_animal] = of_animal * softmax(log_odds[:, is_animal] + pull, axis=1)
        pull = np.minimum(MAX_PULL, 1.3 * np.log1p((chances * (log_odds >= MIN_LOG_ODDS))[:, is_animal].sum(axis=0)))
    is_shown = ((chances >= SURE_CHANCE) & (log_odds >= SURE_LOG_ODDS)).any(axis=0)
    present = (chances >= MIN_CHANCE) & (log_odds >= MIN_LOG_ODDS) & is_shown
    best_other = log_odds[:, ~is_animal].max(axis=1, keepdims=True)
    present &= ~is_animal | (
        log_odds[:, is_animal].max(axis=1, keepdims=True) >= best_other
    )  # many small chances are none
    for row, column in zip(*np.nonzero(present & is_animal & (present.sum(axis=0) == 1)), strict=True):
        # An animal seen once, between two sights of another, is that other from an odd side.
        before, after = (present[near].any(axis=0) for near in (slice(max(0, row - 2), row), slice(row + 1, row + 3)))
        present[row, column] = chances[row, column] >= ONLY_SIGHT and not (before & after & is_animal).any()
    surveyed = []
    for row, (time, place) in enumerate(zip(times, _places(pictures, vocabulary), strict=True)):
        seen = {names[k].id: round(float(chances[row, k]), 3) for k in np.flatnonzero(present[row, : len(names)])}
        seen |= {place_id(place[0]): place[1]} if place else {}
        surveyed.append(Surveyed(time, seen, place[0] if place and place[1] >= SPOKEN_PLACE else None))
    return surveyed


def place_id(place: str) -> str:
    words = [word for word in place.split()[1:] if word not in {"a", "an", "the"}]
    return Name("place", " ".join(words)).id


def scene_rows(row: int, pictures: Vectors) -> list[int]:
    near = range(max(0, row - SCENE_REACH), min(len(pictures), row + SCENE_REACH + 1))
    return [k for k in near if pictures[k] @ pictures[row] >= SAME_SCENE]


def _places(pictures: Vectors, vocabulary: Vocabulary) -> list[tuple[str, float] | None]:
    """A keyframe and the scene around it must agree."""
    log_odds, places = vocabulary.place_odds(pictures), []
    for row in range(len(pictures)):
        scene = log_odds[scene_rows(row, pictures)]
        chances = softmax(0.5 * log_odds[row] + min(1.5, 0.5 * len(scene) ** 0.5) * scene.mean(axis=0))
        best = int(chances.argmax())
        is_sure = best < len(PLACES) and chances[best] >= SURE_PLACE and log_odds[row, best] >= PLACE_LOG_ODDS
        places.append((PLACES[best], round(float(chances[best]), 3)) if is_sure else None)
    return places


def _concrete(word: str) -> Name | None:
    for noun in wordnet.singulars(word):
        if wordnet.share_of_uses(noun, "animal") > 0.2 and sense(noun, "animal") is not None:
            return Name("animal", noun)
        if wordnet.share_of_uses(noun, "instrumentation") + wordnet.share_of_uses(noun, "solid food") > 0.6:
            return Name("thing", noun)
    return None
