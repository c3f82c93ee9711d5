"""The text's evidence: which phrases are mentions, and of which names they may be."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from vidid.english import wordnet
from vidid.english.grammar import PREPOSITIONS
from vidid.link.cloze import Cloze
from vidid.link.dialogue import Dialogue
from vidid.link.mentions import AUXILIARIES, OPENERS, PERSONAL, POSSESSIVES, PRONOUN_FORMS, Phrase
from vidid.link.species import Name, related
from vidid.records import Mention
from vidid.vectors import Vectors

REACH_SECONDS = 45.0
"""How far from a mention its name may be said. The paper's five cues lose the name in a long run of "she"."""
PLAIN_SHARE, NOUN_SHARE = 0.85, 0.3
"""A word is a name, without asking the language model, if this share of its uses is in the class; or, after
a determiner, this share of its uses as a noun."""
MIN_NAME_FIT, MIN_THING_FIT = 0.12, 0.2
"""Shares of the language model's guesses that must be of the kind: for a doubtful name, and for "it" or "they"."""

MIN_FIT_AFTER_NAME = 0.04
"""Less will do when a name of the same number is in this sentence or the last."""
HUMAN_ODDS = 6.0
"""A phrase is about a person if the guesses favour people over animals by this much, as in a drama with a dog."""

FEATURES = ("sentences", "seconds", "ahead", "number", "subject", "same_clause", "cloze")


@dataclass(frozen=True)
class Doubt:
    """A mention that names no species, and the features of each name that it may stand for."""

    phrase: Phrase
    time: float
    names: list[Name]
    owners: np.ndarray
    """For each antecedent, its place in `names`."""
    features: Vectors
    """(antecedents, FEATURES)"""
    continues: bool
    """Whether it is a pronoun that agrees with the doubt just before it, with no name said in between."""


class Reader:
    def __init__(self, dialogue: Dialogue, cloze: Cloze, people: Sequence[Mention] = ()) -> None:
        self._dialogue, self._cloze = dialogue, cloze
        ends = {(each.cue, each.span[1]) for each in people}
        named = (token.sentence for token in dialogue.tokens if (dialogue.cue(token), token.end) in ends)
        self._about_people = {sentence + later for sentence in named for later in range(3)}

    def true_names(self, phrases: Sequence[Phrase]) -> list[Phrase]:
        """Less "bear with me" and "seal the deal". A wider name near a narrower one ("the bear") is a noun."""
        kept = [phrase for phrase in phrases if not phrase.name or self._is_name(phrase)]
        named = [phrase for phrase in kept if phrase.name]
        times = [self._dialogue.time(phrase.last) for phrase in named]

        def stands_for_another(phrase: Phrase) -> bool:
            if not phrase.name or self._dialogue.word(phrase.first) not in {"the", "this", "these", "that", "those"}:
                return False
            near = named[self._near(times, phrase)]
            return any(other.name and related(other.name, phrase.name) for other in near)

        return [replace(phrase, form="noun") if stands_for_another(phrase) else phrase for phrase in kept]

    def _is_name(self, phrase: Phrase) -> bool:
        assert phrase.name
        dialogue, kind = self._dialogue, phrase.name.kind
        before, after = dialogue.word(phrase.first - 1), dialogue.word(phrase.last + 1)
        determined = dialogue.word(phrase.first) in OPENERS or before in POSSESSIVES
        bare = not determined and " " not in phrase.name.name
        if bare and (before in AUXILIARIES - {"is", "are"} or before in {"i", "we", "you", "they", "'t", "'ll"}):
            return False
        if kind == "thing":
            return determined and phrase.share >= 0.5
        as_verb = bare and (before == "to" or after in OPENERS | POSSESSIVES)
        if phrase.share >= PLAIN_SHARE and not as_verb:
            return True
        if determined and after != "of" and wordnet.share_of_uses(phrase.name.name, kind, as_noun=True) >= NOUN_SHARE:
            return True
        guesses = self._cloze.guesses(phrase)
        return self._cloze.of_kind(guesses, kind, roles=kind == "animal", besides=phrase.name.name) >= MIN_NAME_FIT

    def doubts(
        self,
        phrases: Sequence[Phrase],
        shown: Callable[[float], Collection[Name]] = lambda time: (),
        given: bool = False,
    ) -> list[Doubt]:
        """The pronouns and nouns that a name could answer. With `given`, all count as mentions.

        A name is a candidate if it is said nearby or, said anywhere, is among those `shown` at the time.
        """
        dialogue = self._dialogue
        named = [phrase for phrase in phrases if phrase.form == "name" and phrase.name and phrase.name.kind != "thing"]
        times = [dialogue.time(phrase.last) for phrase in named]
        first_said = {phrase.name: phrase for phrase in reversed(named)}
        doubts: list[Doubt] = []
        human, last_name = None, -1
        for phrase in phrases:
            if phrase.form in {"name", "human"}:
                human, last_name = (phrase, last_name) if phrase.form == "human" else (human, phrase.last)
                continue
            time, near = dialogue.time(phrase.last), named[self._near(times, phrase)]
            near += [first_said[name] for name in shown(time) if all(each.name != name for each in near)]
            if not near or (
                not given and phrase.form == "pronoun" and human and self._is_the_human(phrase, human, near)
            ):
                continue
            guesses = self._cloze.guesses(phrase)
            if names := self._possible(phrase, near, guesses, given):
                antecedents = [(names.index(each.name), each) for each in near if each.name in names]
                cloze = [self._cloze.of_name(guesses, name) for name in names]
                features = np.array([self._features(phrase, each, cloze[k]) for k, each in antecedents], np.float32)
                before = doubts[-1].phrase if doubts else None
                continues = before is not None and before.last > last_name and self._continues(phrase, before)
                doubts.append(Doubt(phrase, time, names, np.array([k for k, _ in antecedents]), features, continues))
        return doubts

    def _possible(self, phrase: Phrase, near: Sequence[Phrase], guesses: Vectors, given: bool) -> list[Name]:
        tokens, cloze = self._dialogue.tokens, self._cloze
        names = list(dict.fromkeys(each.name for each in near if each.name))
        if phrase.name:  # "the bird" is one of the birds
            return [name for name in names if related(name, phrase.name)]
        if tokens[phrase.last].word in PERSONAL:
            if not given and tokens[phrase.last].sentence in self._about_people:
                return []
            names = [name for name in names if name.kind == "animal"]
        nouns = wordnet.singulars(tokens[phrase.last].word) if phrase.form == "noun" else []
        if given or any(wordnet.share_of_uses(noun, "animal") >= NOUN_SHARE for noun in nouns):
            return names
        if cloze.of_kind(guesses, "person") > max(0.3, HUMAN_ODDS * cloze.of_kind(guesses, "animal")):
            return []
        if phrase.form != "pronoun" or tokens[phrase.last].word in PERSONAL:
            return names
        just_named = any(
            0 <= tokens[phrase.last].sentence - tokens[each.last].sentence <= 1 and bool(each.plural) == phrase.plural
            for each in near
            if each.last < phrase.last
        )
        needed = MIN_FIT_AFTER_NAME if just_named else MIN_THING_FIT
        return [name for name in names if cloze.of_kind(guesses, name.kind, roles=name.kind == "animal") >= needed]

    def _continues(self, phrase: Phrase, before: Phrase) -> bool:
        tokens = self._dialogue.tokens
        if phrase.form != "pronoun" or tokens[phrase.last].sentence - tokens[before.last].sentence > 1:
            return False
        if before.form == "pronoun":
            return any({tokens[phrase.last].word, tokens[before.last].word} <= forms for forms in PRONOUN_FORMS)
        return before.plural in (None, phrase.plural)

    def _near(self, times: Sequence[float], phrase: Phrase) -> slice:
        time = self._dialogue.time(phrase.last)
        return slice(bisect_left(times, time - REACH_SECONDS), bisect_right(times, time + REACH_SECONDS))

    def _is_the_human(self, pronoun: Phrase, human: Phrase, names: Sequence[Phrase]) -> bool:
        """Whether a person of the same number is the subject of this sentence or the last, with no name since."""
        tokens = self._dialogue.tokens
        recent = tokens[pronoun.last].sentence - tokens[human.last].sentence <= 1
        subject = human.first == self._dialogue.sentence_start(human.last)
        named_since = any(
            tokens[each.last].sentence > tokens[human.last].sentence and each.last < pronoun.last for each in names
        )
        return recent and subject and not named_since and human.plural == pronoun.plural

    def _features(self, phrase: Phrase, antecedent: Phrase, cloze: float) -> list[float]:
        dialogue = self._dialogue
        apart = dialogue.tokens[phrase.last].sentence - dialogue.tokens[antecedent.last].sentence
        low, high = sorted((phrase.last, antecedent.last))
        between = set(map(dialogue.word, range(low + 1, high)))
        one_clause = apart == 0 and not between & {",", "and", "but", "when", "as", "that", ";"}
        owned = dialogue.word(phrase.last) in POSSESSIVES or dialogue.word(phrase.first - 1) in POSSESSIVES
        subject = antecedent.first - dialogue.sentence_start(antecedent.last) <= 1
        values = {
            "sentences": np.log1p(min(abs(apart), 12)),
            "seconds": min(1, abs(dialogue.time(phrase.last) - dialogue.time(antecedent.last)) / REACH_SECONDS),
            "ahead": antecedent.last > phrase.last,
            "number": phrase.form == "pronoun"
            and phrase.plural is not None
            and bool(antecedent.plural) != phrase.plural,
            "subject": subject and dialogue.word(antecedent.first - 1) not in PREPOSITIONS,
            "same_clause": one_clause and not owned,  # "targets for the crocodiles" are not crocodiles
            "cloze": max(cloze, -10.0) / 4,
        }
        return [float(values[name]) for name in FEATURES]


def text_potentials(doubt: Doubt, weights: Sequence[float]) -> np.ndarray:
    """Equation 1: each name takes the best probability among the antecedents that have it as their head.

    Antecedents lie on both sides of the mention, which is the paper's mirroring. Normalised over the names.
    """
    scores = doubt.features @ np.asarray(weights)
    best = np.zeros(len(doubt.names))
    np.maximum.at(best, doubt.owners, np.exp(scores - scores.max()))
    return best / best.sum()
