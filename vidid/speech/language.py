"""The language of a film's speech, and of each stretch of it."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

import numpy as np
from msgspec import Struct

from vidid.english.content_words import is_english
from vidid.media.sidecars import language_code
from vidid.records import HeardWord, Turn, Utterance, Word
from vidid.settings import Settings
from vidid.speech.captions import transcribed
from vidid.speech.viterbi import best_path

DISCOUNTS = {"cy": 0.05}
"""Whisper takes accented English for Welsh: most of the "Welsh" that it learnt to translate was English (Radford et
al. 2022)."""
LEAST_CHANCE = 0.02
"""Whisper is sometimes sure and wrong, so no language counts as less likely than this."""
VOTE_SECONDS = 3.0
"""So much speech counts as one vote on its language."""
MAIN_LEAD, SWITCH_COST = 0.7, 1.5
"""In natural logarithms of the odds: what the main language gains in each vote, and what a change must outweigh."""


class Guess(Struct):
    """At the language of a piece of speech."""

    chances: dict[str, float]
    seconds: float


def likeliest(chances: dict[str, float]) -> dict[str, float]:
    weights = {language: chance * DISCOUNTS.get(language, 1.0) for language, chance in chances.items()}
    whole, best = sum(weights.values()), max(weights.values())
    return {code: weight / whole for code, weight in weights.items() if weight >= min(best, LEAST_CHANCE * whole)}


def languages_of(guesses: Sequence[Guess]) -> list[str]:
    """For pieces of speech in order. A short or doubtful one has its neighbours' language."""
    languages = sorted({language for guess in guesses for language in guess.chances})
    chances = np.array([[guess.chances.get(language, 0.0) for language in languages] for guess in guesses])
    votes = np.array([guess.seconds for guess in guesses]) / VOTE_SECONDS
    fits = np.log(chances + LEAST_CHANCE)
    fits[:, (votes @ chances).argmax()] += MAIN_LEAD
    return [languages[k] for k in best_path(fits * votes[:, None], SWITCH_COST)]


def utterances_of(words: Sequence[HeardWord], turns: Sequence[Turn]) -> list[Utterance]:
    """One for each caption, which has one language."""
    utterances = []
    for language, run in groupby(words, key=lambda word: word.language):
        for said in transcribed([Word(word.start, word.end, word.text, word.confidence) for word in run], turns):
            said.language = language
            utterances.append(said)
    return utterances


def main_language(utterances: Sequence[Utterance], settings: Settings, is_subtitled: bool) -> str | None:
    """As the user gave it, or else that which is heard for longest.

    English is only the default for subtitles, so it must show in their words.
    """
    if settings.language:
        return settings.language
    seconds: dict[str, float] = defaultdict(float)
    for said in utterances:
        if said.language:
            seconds[said.language] += said.end - said.start
    if seconds:
        return max(seconds, key=seconds.__getitem__)
    if is_english(" ".join(said.text for said in utterances)):
        return "en"
    asked_for = language_code(settings.subs_lang)
    return asked_for if is_subtitled and asked_for != "en" else None
