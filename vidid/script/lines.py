"""A line that has its time, and the script that such lines become."""

from bisect import bisect_left, insort
from dataclasses import dataclass, field
from typing import NamedTuple

from vidid.records import Description, Draft, Occasion, Omitted, Provenance, Replaced, ReserveLine


@dataclass
class Line:
    """Its people are not yet worded."""

    start: float
    end: float
    pause: float
    template: str
    known_at: float
    """A name is used only if the film has given it by this time."""
    draft: Draft | None
    """None for a line that the user wrote or approved."""
    fixed: list[str | None] = field(default_factory=list)
    """For each blank, words that must be used."""
    id: int = 0

    @property
    def occasion(self) -> Occasion | None:
        return occasion_of(self.draft) if self.draft else None


def occasion_of(draft: Draft) -> Occasion:
    if draft.kind != "picture":
        return Occasion(draft.time, round(draft.time + 0.001, 3), draft.kind)
    return Occasion(min(draft.start, draft.time), max(draft.end, draft.time + 0.001), "picture")


class Worded(NamedTuple):
    description: Description
    provenance: Provenance

    @property
    def as_replaced(self) -> Replaced | None:
        occasion = self.provenance.occasion
        return Replaced(occasion, self.description.template) if occasion else None


def script_order(line: Description) -> tuple[float, int]:
    return line.start, line.id


@dataclass
class Script:
    lines: list[Description] = field(default_factory=list)
    provenances: list[Provenance] = field(default_factory=list)
    reserve: list[ReserveLine] = field(default_factory=list)
    """In order of id."""

    @property
    def without_room(self) -> list[Description]:
        return sorted((line.description for line in self.reserve if line.reason == "no room"), key=script_order)

    @property
    def omitted(self) -> list[Omitted]:
        return [Omitted(line.start, line.text) for line in self.without_room]

    @property
    def last_id(self) -> int:
        return max([0, *(line.id for line in self.lines), *(line.description.id for line in self.reserve)])

    def place_of(self, line_id: int) -> int | None:
        return next((place for place, line in enumerate(self.lines) if line.id == line_id), None)

    def find(self, line_id: int) -> Worded | None:
        """Among the lines that are spoken, and those that found no room."""
        if (place := self.place_of(line_id)) is not None:
            return Worded(self.lines[place], self.provenances[place])
        kept = self._in_reserve(line_id)
        return Worded(kept.description, kept.provenance) if kept and kept.reason == "no room" else None

    def insert(self, line: Worded) -> None:
        place = bisect_left(self.lines, script_order(line.description), key=script_order)
        self.lines.insert(place, line.description)
        self.provenances.insert(place, line.provenance)

    def remove(self, line_id: int) -> Worded | None:
        place = self.place_of(line_id)
        return None if place is None else Worded(self.lines.pop(place), self.provenances.pop(place))

    def set_aside(self, line_id: int) -> bool:
        """Put a model's line in reserve, since the user has edited it. False if there is no such line."""
        if spoken := self.remove(line_id):
            insort(self.reserve, ReserveLine(*spoken, "edited", True), key=lambda line: line.description.id)
        elif (kept := self._in_reserve(line_id)) and kept.reason == "no room":
            kept.reason = "edited"
        else:
            return False
        return True

    def bring_back(self, line_id: int) -> bool:
        """The reverse of `set_aside`. False if the model has since drafted other lines in its place."""
        kept = self._in_reserve(line_id)
        if kept is None or kept.reason != "edited":
            return False
        if kept.has_room:
            self.reserve.remove(kept)
            self.insert(Worded(kept.description, kept.provenance))
        else:
            kept.reason = "no room"
        return True

    def _in_reserve(self, line_id: int) -> ReserveLine | None:
        return next((line for line in self.reserve if line.description.id == line_id), None)
