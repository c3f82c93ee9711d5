"""What a draft says, given what has been said: a new place is established, and nothing is told twice."""

import re

from vidid.english.common_nouns import COMMON
from vidid.english.grammar import capitalised
from vidid.records import Draft

REPEAT_SECONDS = 20.0
"""The same thing is not said again this soon."""
KNOWN_SECONDS = 30.0
"""For this long after a line about a rabbit, a rabbit is "the rabbit"."""
WRITING = "There is writing."
"""Not said where the writing is read out."""
POSTURES = {"stand", "sit", "lie", "walk"}


class Continuity:
    def __init__(self, extended: bool) -> None:
        self._extended = extended
        self._last: Draft | None = None
        self._place: str | None = None
        self._things: dict[str, Draft] = {}

    def templates(self, draft: Draft) -> list[str]:
        """Long to short; none if the draft has nothing new."""
        must_speak = self._extended and (self._last is None or draft.shot != self._last.shot)
        templates = _templates(draft)
        if draft.kind == "text":
            return templates
        place = draft.place if draft.place != self._place else None
        if self._repeats(draft) and not must_speak:
            return []
        if draft.thing and self._is_known(draft.thing, draft):
            known = f"The {_noun(draft.thing)}"
            if templates[0].startswith("There is"):
                return [f"{known} is {place or 'in view'}."] if place or must_speak else []
            templates = [known + each[len(draft.thing) :] for each in templates]
        if place and not _says_where(templates[0], place):
            templates.insert(0, f"{capitalised(place)}, {templates[0][0].lower()}{templates[0][1:]}")
        return templates

    def told(self, draft: Draft, template: str) -> None:
        if draft.kind == "picture":
            self._last = draft
            self._place = draft.place if draft.place and _says_where(template, draft.place) else self._place
            self._things |= {_noun(draft.thing): draft} if draft.thing else {}

    def _is_known(self, thing: str, draft: Draft) -> bool:
        """A film follows an animal from shot to shot, but the next shot's bicycle is as often another."""
        before = self._things.get(_noun(thing))
        is_followed = before is not None and (before.shot == draft.shot or _noun(thing) in COMMON["animal"])
        return before is not None and is_followed and draft.time - before.time < KNOWN_SECONDS

    def _repeats(self, draft: Draft) -> bool:
        last = self._last
        if last is None:
            return False
        return _templates(draft) == _templates(last) or (
            _gist(draft) == _gist(last) and draft.time - last.time < REPEAT_SECONDS
        )


def _templates(draft: Draft) -> list[str]:
    return [wording.format(*(f"[{blank.person}]" for blank in draft.blanks)) for wording in draft.wordings]


def _noun(phrase: str) -> str:
    return phrase.partition(" of ")[0].split()[-1]


def _says_where(template: str, place: str) -> bool:
    """ "stands in a field" needs no "In a meadow" before it."""
    preposition, noun = place.split()[0], place.split()[-1]
    return bool(re.search(rf"\b{noun}\b", template) or (preposition == "in" and re.search(r"\bin an? ", template)))


def _gist(draft: Draft) -> list[str]:
    """Who, and the verb. Standing in a room is no news after standing by a wall, but holding a new thing is."""
    line = _templates(draft)[-1].lower()
    words = (line.replace(draft.thing, _noun(draft.thing)) if draft.thing else line).rstrip(".").split()
    posture = next((k for k, word in enumerate(words) if word.removesuffix("s") in POSTURES), len(words))
    return words[: posture + 1]
