"""Saying who someone is, in each `--ids` mode."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from vidid.english.grammar import article_for, capitalised
from vidid.records import SET_LINES, Draft, Person, Role
from vidid.settings import IdMode

BLANK = re.compile(r"\[((?:PERSON|UNSEEN)\d+)\]")
SENTENCE_START = re.compile(r"(?:^|[.!?…][\"'”’)]*\s)[\s\"'“‘(–—-]*$")


@dataclass(frozen=True)
class Calling:
    """What one person is called: by their label until the film has given their name."""

    label: str
    name: str | None = None
    named_from: float = 0.0
    introduction: str | None = None
    """The label as it is first said, if a describer has worded that."""


def callings(people: Iterable[Person], roles: Sequence[Role] = ()) -> dict[str, Calling]:
    introductions = {role.label: role.introduction for role in roles}
    called = {role.id: Calling(role.label, introduction=role.introduction) for role in roles}
    for person in people:
        called[person.id] = Calling(
            person.label, person.name, person.named_from or 0.0, introductions.get(person.label)
        )
    return called


def strangers(drafts: Sequence[Draft]) -> dict[str, Calling]:
    """Each person as the describer first saw them, for those whom nothing else has a label for."""
    return {
        blank.person: Calling(f"the {blank.seen}") for draft in drafts[::-1] for blank in draft.blanks if blank.person
    }


def people_in(template: str) -> list[str]:
    return BLANK.findall(template)


def introduction(label: str) -> str:
    """ "a man in red" for "the man in red"."""
    plain = label.removeprefix("the ").removeprefix("first ")
    return f"{article_for(plain)} {plain}" if label.startswith("the ") else label


class Wording:
    """Is given a script's lines in order, since what a person is called depends on what was said before."""

    def __init__(self, mode: IdMode, people: Mapping[str, Calling]) -> None:
        self._mode, self._people = mode, people
        self._introduced: set[str] = set()
        self._local: dict[str, int] = {}
        self._lines = 0

    def say(self, template: str, time: float, fixed: Sequence[str | None] = ()) -> tuple[str, list[str]]:
        """The line, and the words used for each blank. `fixed` words take the place of ours."""
        said: list[str] = []

        def words(blank: re.Match[str]) -> str:
            ours = self.call(blank[1], template[: blank.start()], time)
            said.append((fixed[len(said)] if len(said) < len(fixed) else None) or ours)
            return said[-1]

        text = BLANK.sub(words, template)
        self.end_line()
        return text, said

    def call(self, person: str, before: str, time: float) -> str:
        """The words for a person who comes after the text `before`. One who has no label keeps their id."""
        if self._mode == "none":
            return "SOMEONE"
        if self._mode == "local":
            return f"PERSON{self._local.setdefault(person, len(self._local) + 1)}"
        if self._mode == "film" or (calling := self._people.get(person)) is None:
            return person
        words, is_new = calling.label, person not in self._introduced
        self._introduced.add(person)
        if calling.name and time >= calling.named_from:
            words = calling.name
        elif is_new:
            words = calling.introduction or introduction(words)
        return capitalised(words) if SENTENCE_START.search(before) else words

    def introduce(self, people: Iterable[str]) -> None:
        """Take it that earlier lines have spoken of them."""
        self._introduced.update(people)

    def end_line(self) -> None:
        self._lines += 1
        if self._lines % SET_LINES == 0:
            self.end_set()

    def end_set(self) -> None:
        self._lines, self._local = 0, {}
