"""When a pronoun may be said for a person."""

from collections.abc import Mapping

from vidid.english.grammar import FEMALE_NOUNS, MALE_NOUNS
from vidid.records import Draft
from vidid.script.lines import Line
from vidid.script.wording import Calling, people_in

FORGOTTEN_SECONDS = 10.0
"""After a longer silence than this, a listener has forgotten who "she" would be."""
LONGEST_RUN = 3
"""After so many of the small describer's lines with a pronoun, the person is called by name or label again."""
SUBJECTS = dict.fromkeys(MALE_NOUNS, "He") | dict.fromkeys(FEMALE_NOUNS, "She")


class Pronouns:
    """Is given a script's lines in order."""

    def __init__(self, people: Mapping[str, Calling]) -> None:
        self._people = people
        self._before: Line | None = None
        self._run = 0
        self._in_mind: dict[str, float] = {}
        """Those mentioned since the thread was last broken, each with the time of that line."""

    def of(self, line: Line) -> list[str | None]:
        """For each blank, its pronoun or None."""
        people, draft = people_in(line.template), line.draft
        offered: list[str | None] = []
        if draft is None or not self._goes_on(draft):
            self._in_mind = {}
        elif draft.pronouns:
            offered = draft.pronouns[draft.templates.index(line.template)]
        elif not draft.events:
            offered = [self._subject(line)]
        said = [word if self._is_in_mind(who, line) else None for who, word in zip(people, offered, strict=False)]
        self._run = self._run + 1 if any(said) else 0
        self._in_mind |= dict.fromkeys(people, line.known_at)
        self._before = line
        return said

    def _goes_on(self, draft: Draft) -> bool:
        before = self._before.draft if self._before else None
        if before is None or draft.start - before.end > FORGOTTEN_SECONDS:
            return False
        return draft.follows == before.time or not draft.events

    def _is_in_mind(self, who: str, line: Line) -> bool:
        """Not if the film has named them since: the listener has yet to hear whose name that was."""
        calling = self._people[who]
        return who in self._in_mind and not (calling.name and self._in_mind[who] < calling.named_from <= line.known_at)

    def _subject(self, line: Line) -> str | None:
        """For the one person of this line and the last, if their label calls them a man or a woman."""
        people = people_in(line.template)
        is_same = self._before and len(people) == 1 and people_in(self._before.template) == people
        if not is_same or self._run >= LONGEST_RUN or not line.template.startswith(f"[{people[0]}] "):
            return None
        return next((SUBJECTS[word] for word in self._people[people[0]].label.split() if word in SUBJECTS), None)
