"""What SigLIP says of a line's words, in its keyframe and in the keyframes of the same scene on either side."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, log_softmax

from vidid.describe.survey import SAME_SCENE, Vocabulary
from vidid.english.film_words import ACTIONS
from vidid.english.grammar import plural_of
from vidid.link.tagger import caption
from vidid.models.siglip import Siglip
from vidid.vectors import Vectors

IDLE = ("standing", "looking", "talking")
SIZES = {"small": "a tiny baby {}", "large": "a huge adult {}"}
CLEAR_SIZE, SIZE_SIGHTS = 1.2, 3
"""A creature is called small or large if it leads by this much, and the film shows both kinds this often."""
CLEAR_HERD = 1.5
WEIGHTS = {"verb": 1.6, "nouns": 0.8, "words": 0.6, "fit": 0.15, "agreed": 0.3, "seen": 0.7}
BIAS, MAX_FIT = 2.3, 4.0
"""The log-odds that a line is true, set by reading development footage beside its lines. `verb` and `words` are the
captioner's log-probabilities, `nouns` falls with the worst noun's rank, and `agreed` is for the last line's verb."""


@dataclass(frozen=True)
class Grounding:
    siglip: Siglip
    vocabulary: Vocabulary
    pictures: Vectors

    @cached_property
    def _rivals(self) -> Vectors:
        return self.vocabulary.log_odds(self.pictures)

    @cached_property
    def _actions(self) -> dict[bool, Vectors]:
        texts = {animal: self.siglip.phrases([_doing(each, animal) for each in ACTIONS]) for animal in (False, True)}
        return {animal: self.siglip.logits(self.pictures, own) for animal, own in texts.items()}

    def _log_odds(self, text: str, rows: int | list[int]) -> Vectors:
        return self.siglip.logits(self.pictures[rows], self.vocabulary.text(text))

    def activity(self, row: int) -> float:
        """The chance that someone does more than stand, look or talk."""
        chances = np.exp(log_softmax(self._actions[False][row]))
        return 1 - float(sum(chances[ACTIONS.index(each)] for each in IDLE))

    def verb_fit(self, row: int, is_animal: bool, participle: str) -> float:
        """Its log-probability among the usual actions."""
        usual = self._actions[is_animal][row]
        own = (
            usual[ACTIONS.index(participle)]
            if participle in ACTIONS
            else self._log_odds(_doing(participle, is_animal), row)
        )
        return min(0.0, float(own - np.logaddexp.reduce(usual)))

    def rank(self, row: int, noun: str, is_alive: bool = True) -> float:
        """How many of the vocabulary's words fit better. What is there is there in the next frame too.

        A flower beside a rabbit is not weighed against the animals, all of which the rabbit makes fit.
        """
        rivals = self._rivals if is_alive else self._rivals[:, ~self.vocabulary.is_animal]
        near = [k for k in (row - 1, row + 1) if 0 <= k < len(self.pictures)]
        rows = [row, *(k for k in near if self.pictures[k] @ self.pictures[row] >= SAME_SCENE)]
        ranks = np.log1p((rivals[rows] > self._log_odds(caption(noun), rows)[:, None] + 1e-4).sum(axis=1))
        return float(np.expm1((2 * ranks[0] + ranks[1:].min(initial=ranks[0] + 0.7)) / 3))

    def fit(self, row: int, sentence: str) -> float:
        """By how much the sentence beats the best single word as the keyframe's caption."""
        return float(np.clip(self._log_odds(sentence, row) - self._rivals[row].max(), -MAX_FIT, MAX_FIT))

    def herd(self, creature: str, row: int) -> str | None:
        """Its plural, if the keyframe plainly has several."""
        several = plural_of(creature)
        lead = self._log_odds(f"a group of {several}", row) - self._log_odds(f"a single {creature}", row)
        return several if lead > CLEAR_HERD and several.endswith("s") else None

    def size(self, creature: str, row: int, rows: list[int]) -> str | None:
        """`rows` are all the keyframes that show it."""
        small, large = (self._log_odds(text.format(creature), rows) for text in SIZES.values())
        lead = small - large
        if min((lead > CLEAR_SIZE).sum(), (lead < -CLEAR_SIZE).sum()) < SIZE_SIGHTS:
            return None
        own = lead[np.abs(np.array(rows) - row).argmin()]
        return "small" if own > CLEAR_SIZE else "large" if own < -CLEAR_SIZE else None


def confidence(signs: dict[str, float]) -> float:
    return round(float(expit(BIAS + sum(WEIGHTS[name] * sign for name, sign in signs.items()))), 3)


def _doing(participle: str, is_animal: bool) -> str:
    return f"{'an animal' if is_animal else 'a person'} {participle}"
