"""What a film has in it, found before any of it is described.

SigLIP's best word for one keyframe is often a near miss: one animal gets several names. So each word's share of
the whole film is estimated, as a topic model does, and tips the balance in every keyframe.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.special import softmax

from vidid.describe.phrasing import UNSAID, WRITING
from vidid.english import nouns, wordnet
from vidid.english.common_nouns import COMMON
from vidid.link.species import Name
from vidid.link.tagger import NAMES, Tagger
from vidid.records import Surveyed
from vidid.vectors import Vectors

SPOKEN_NOUNS, SPOKEN_BONUS = 100, 0.7
"""The film's own nouns that are looked for, and the log-odds that being said or written adds."""
MAX_PULL = 4.5
"""The log-odds that recurring can add. A clear sight of a rare animal still wins."""
MIN_LOG_ODDS, MIN_CHANCE = -7.5, 0.3
SURE_CHANCE, SURE_LOG_ODDS = 0.6, -4.5
"""A name counts anywhere only if some keyframe shows it this plainly."""
ONLY_SIGHT = 0.9
"""The chance that an animal needs if no other keyframe has it."""
MOSTLY_NOUN = 0.6
"""The share of a word's uses that must be as a noun: "can" and "well" are seldom things."""


def own_names(words: Iterable[str]) -> list[Name]:
    """The animals, places and things among the film's words, in the same order."""
    singulars = (noun for noun in dict.fromkeys(map(nouns.singular, words)) if noun not in UNSAID | WRITING)
    plain = (noun for noun in singulars if wordnet.share_of_uses(noun, "entity") > MOSTLY_NOUN)
    return [Name(kind, noun) for noun in plain if (kind := nouns.entity_kind(noun))][:SPOKEN_NOUNS]


def weigh(pictures: Vectors, own: Sequence[Name], tagger: Tagger) -> tuple[list[Name], Vectors]:
    """The common names and the film's own, with each keyframe's log-odds for them and then for the backdrops."""
    common = tagger.common(pictures)
    animals = len(COMMON["animal"])
    common[:, :animals] = np.maximum(common, tagger.drawn(pictures))[:, :animals]
    names = [Name(kind, name) for kind, listed in COMMON.items() for name in listed]
    added = [name for name in own if name.name not in NAMES]
    more = [tagger.log_odds(pictures, tagger.read([name.name])) for name in added]
    log_odds = np.hstack([common[:, : len(names)], *more, common[:, len(names) :]])
    names += added
    log_odds[:, : len(names)] += [SPOKEN_BONUS * (name in own) for name in names]
    return names, log_odds


def survey(times: Sequence[float], names: Sequence[Name], log_odds: Vectors) -> list[Surveyed]:
    is_animal = np.zeros(log_odds.shape[1], bool)
    is_animal[: len(names)] = [name.kind == "animal" for name in names]
    chances = softmax(log_odds, axis=1)
    # The animals share out again, by their share of the film, whatever chance they have between them.
    of_animal, pull = chances[:, is_animal].sum(axis=1, keepdims=True), np.zeros(is_animal.sum())
    for _ in range(5):
        chances[:, is_animal] = of_animal * softmax(log_odds[:, is_animal] + pull, axis=1)
        pull = np.minimum(MAX_PULL, 1.3 * np.log1p((chances * (log_odds >= MIN_LOG_ODDS))[:, is_animal].sum(axis=0)))
    is_shown = ((chances >= SURE_CHANCE) & (log_odds >= SURE_LOG_ODDS)).any(axis=0)
    present = (chances >= MIN_CHANCE) & (log_odds >= MIN_LOG_ODDS) & is_shown
    best_other = log_odds[:, ~is_animal].max(axis=1, keepdims=True)
    present &= ~is_animal | (log_odds[:, is_animal].max(axis=1, keepdims=True) >= best_other)
    present &= ~is_animal | (present.sum(axis=0) > 1) | (chances >= ONLY_SIGHT)
    surveyed = []
    for time, own, shown in zip(times, chances, present[:, : len(names)], strict=True):
        columns = np.flatnonzero(shown).tolist()
        surveyed.append(Surveyed(time, {names[k].id: round(float(own[k]), 3) for k in columns}))
    return surveyed
