"""Saying who someone is, in each `--ids` mode."""

import re
from collections.abc import Mapping

from vidid.english.grammar import article_for, capitalised
from vidid.settings import IdMode

SET_LINES = 5
"""Local ids start again after this many lines, as in Park, Darrell and Rohrbach (2020)."""
BLANK = re.compile(r"\[((?:PERSON|UNSEEN)\d+)\]")


def people_in(template: str) -> list[str]:
    return BLANK.findall(template)


class Wording:
    """Is given a script's lines in order, since what a person is called depends on what was said before."""

    def __init__(self, mode: IdMode, labels: Mapping[str, str]) -> None:
        self._mode, self._labels = mode, labels
        self._introduced: set[str] = set()
        self._local: dict[str, int] = {}
        self._lines = 0

    def preview(self, template: str) -> str:
        """The line as it would be said next."""
        return self._fill(template, set(self._introduced), self._numbers().copy())

    def say(self, template: str) -> str:
        self._local = self._numbers()
        self._lines += 1
        return self._fill(template, self._introduced, self._local)

    def _numbers(self) -> dict[str, int]:
        return self._local if self._lines % SET_LINES else {}

    def _fill(self, template: str, introduced: set[str], local: dict[str, int]) -> str:
        def call(blank: re.Match[str]) -> str:
            person = blank[1]
            if self._mode == "none":
                return "SOMEONE"
            if self._mode == "film":
                return person
            if self._mode == "local":
                return f"PERSON{local.setdefault(person, len(local) + 1)}"
            label = self._labels[person]
            if person not in introduced and label.startswith("the ") and not label.startswith("the first "):
                label = f"{article_for(label[4:])} {label[4:]}"
            introduced.add(person)
            return label

        return capitalised(BLANK.sub(call, template))
