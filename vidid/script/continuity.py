"""What a draft says, given what has been said: a new place is established, and nothing is told twice."""

import re

from vidid.english.grammar import capitalised
from vidid.english.nouns import kind_of
from vidid.records import Draft

REPEAT_SECONDS, REPEAT_LINES = 25.0, 3
"""The same thing is not said again this soon, within so many lines."""
KNOWN_SECONDS = 120.0
"""For this long after a line about a rabbit, a rabbit is "the rabbit"."""
POSTURES = {"stand", "sit", "lie", "walk"}
SIZES = ("small", "large")


class Continuity:
    def __init__(self, extended: bool) -> None:
        self._extended = extended
        self._told: list[Draft] = []
        self._place: str | None = None

    def templates(self, draft: Draft) -> list[str]:
        """Long to short; none if the draft has nothing new. The first is taken to be said."""
        templates = draft.templates
        if draft.kind == "text" or draft.events:
            return templates
        place = draft.place if draft.place != self._place else None
        must_speak = self._extended and (not self._told or draft.shot != self._told[-1].shot)
        if self._repeats(draft) and not (must_speak or place):
            return []
        if draft.thing and self._is_known(draft.thing, draft):
            known = f"the {_noun(draft.thing)}"
            templates = [
                capitalised(re.sub(f"(?i)(?<!is ){re.escape(draft.thing)}", known, each)) for each in templates
            ]
        if place and not _says_where(templates[0], place):
            placed = [f"{capitalised(place)}, {each[0].lower()}{each[1:]}" for each in templates]
            templates = [*placed, *templates]
        self._told.append(draft)
        self._place = draft.place or self._place
        return templates

    def _is_known(self, thing: str, draft: Draft) -> bool:
        """A film follows an animal from shot to shot, but the next shot's bicycle is as often another."""
        before = next((each for each in reversed(self._told) if each.thing and _noun(thing) in _noun(each.thing)), None)
        is_animal = kind_of(thing.split()[-1]) == "animal"
        return (
            before is not None and (before.shot == draft.shot or is_animal) and draft.time - before.time < KNOWN_SECONDS
        )

    def _repeats(self, draft: Draft) -> bool:
        lately = (each for each in self._told[-REPEAT_LINES:] if draft.time - each.time < REPEAT_SECONDS)
        is_last = bool(self._told) and draft.templates == self._told[-1].templates
        return is_last or any(_gist(draft) == _gist(each) for each in lately)


def _noun(phrase: str) -> str:
    """With its size, by which a film's two dragons are told apart."""
    *before, noun = phrase.partition(" of ")[0].split()
    return " ".join([*(word for word in before if word in SIZES), noun])


def _says_where(template: str, place: str) -> bool:
    """ "stands in a field" needs no "In a meadow" before it."""
    preposition, noun = place.split()[0], place.split()[-1]
    return bool(
        re.search(rf"(?i)\b{noun}", template)
        or (preposition == "in" and re.search(r"\b(?:in|through|across) an? ", template))
    )


def _gist(draft: Draft) -> list[str]:
    """Who, and the verb. Standing in a room is no news after standing by a wall, but holding a new thing is."""
    line = draft.templates[-1].lower()
    words = (line.replace(draft.thing, draft.thing.split()[-1]) if draft.thing else line).rstrip(".").split()
    posture = next((k for k, word in enumerate(words) if word.removesuffix("s") in POSTURES), len(words))
    return words[: posture + 1]
