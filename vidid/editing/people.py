"""Recording what the user says of the people, once it has been checked against who is there."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from vidid.clock import tenths_clock
from vidid.errors import UsageError
from vidid.people.anchors import anchor, spots
from vidid.people.edits import number
from vidid.people.names import first_said
from vidid.people.presence import seen_together
from vidid.records import (
    Assigning,
    Edits,
    Ignoring,
    Labelling,
    Merging,
    Naming,
    Parting,
    Person,
    Speech,
    Splitting,
    Track,
    Who,
)

NOBODY = "nobody"
NEW = "new"


def find_person(given: str, people: Sequence[Person]) -> str:
    """By id in any case, by number, or by name."""
    wanted = f"person{given}" if given.isdigit() else given.casefold()
    found = [each.id for each in people if each.id.casefold() == wanted]
    found = found or [each.id for each in people if each.name and each.name.casefold() == wanted]
    if len(found) != 1:
        known = ", ".join(each.id for each in people) or "nobody"
        raise UsageError(f"{given}: {'is more than one person' if found else 'no such person'}. The video has {known}.")
    return found[0]


@dataclass
class PeopleEditor:
    """Each verb adds to `edits`, and returns what it did."""

    edits: Edits
    people: Sequence[Person]
    tracks: Sequence[Track]
    """Of faces and bodies."""
    speech: Sequence[Speech]
    found: int
    """How many people there were before any edit."""
    warnings: list[str] = field(default_factory=list)

    def name(self, person: str, name: str, since: float | None) -> str:
        who, name = self._who(person), one_line(name)
        since = first_said(name, self.speech) if since is None else since
        self.edits.people.append(Naming(who, name or None, since))
        if not name:
            return f"{who.id} has no name"
        twin = next((each.id for each in self.people if each.name == name and each.id != who.id), None)
        done = f"{who.id} is {name}" + (f" from {tenths_clock(since)}" if since else "")
        return f"{done}. So is {twin}: merge them if they are one" if twin else done

    def label(self, person: str, text: str) -> str:
        """Stored with "the", which the script makes "a" when it introduces the person."""
        text = one_line(text)
        who, label = self._who(person), re.sub(r"(?i)^(?:the|an?) ", "", text)
        if not label:
            raise UsageError('a label cannot be empty. Give one such as "the pilot".')
        label = label if label == text and re.match(r"[A-Z]|(?:his|her|their) ", text) else f"the {label}"
        if twin := next((each.id for each in self.people if each.label == label and each.id != who.id), None):
            raise UsageError(f'"{label}" is what {twin} is called, and a listener could not tell them apart.')
        self.edits.people.append(Labelling(who, label))
        return f"{who.id} is {label}"

    def merge(self, people: Sequence[str]) -> str:
        kept, *others = {who.id: who for who in map(self._who, people)}.values()
        if not others:
            raise UsageError("merge needs two different people.")
        self.edits.people.append(Merging(kept, others))
        ids = {kept.id, *(each.id for each in others)}
        self._warn_if_together([track for track in self.tracks if track.person in ids])
        return f"{', '.join(each.id for each in others)} merged into {kept.id}"

    def differ(self, first: str, second: str) -> str:
        self.edits.people.append(edit := Parting(self._who(first), self._who(second)))
        return f"{edit.who.id} is not {edit.other.id}"

    def assign(self, person: str, track_ids: Sequence[int]) -> str:
        """`person` may be "new" or "nobody"."""
        if person.casefold() == NEW:
            return self.split(track_ids)
        tracks = self._tracks(track_ids)
        who = Who(NOBODY, []) if person.casefold() == NOBODY else self._who(person)
        self.edits.people.append(Assigning(who, spots(tracks)))
        if who.spots:
            self._warn_if_together([track for track in self.tracks if track.person == who.id or track.id in track_ids])
        return f"Gave {_counted(tracks)} to {who.id}"

    def split(self, track_ids: Sequence[int]) -> str:
        tracks = self._tracks(track_ids)
        self.edits.last_id = 1 + max(
            self.edits.last_id, self.found, *(number(each.id) for each in self.people if each.id[0] == "P"), 0
        )
        who = Who(f"PERSON{self.edits.last_id}", spots(tracks))
        self.edits.people.append(Splitting(who))
        return f"They are now {who.id}"

    def ignore(self, person: str) -> str:
        who = self._who(person)
        self.edits.people.append(Ignoring(who))
        return f"{who.id} is ignored"

    def undo(self) -> str:
        if not self.edits.people:
            raise UsageError("there is no edit to undo.")
        edit = self.edits.people.pop()
        return f"Undid {edit.__struct_config__.tag} {edit.who.id}"

    def _tracks(self, ids: Sequence[int]) -> list[Track]:
        if not ids:
            raise UsageError("give at least one track.")
        by_id = {track.id: track for track in self.tracks}
        if unknown := [each for each in ids if each not in by_id]:
            raise UsageError(f"{unknown[0]}: no such track. `vidid people tracks` lists a person's.")
        return [by_id[each] for each in sorted(set(ids))]

    def _warn_if_together(self, joined: Sequence[Track]) -> None:
        for kind in ("face", "body"):
            tracks = [track for track in joined if track.kind == kind]
            for first, second in ((tracks[a], tracks[b]) for a, b in seen_together(tracks)):
                if first.person != second.person and not self.warnings:
                    both = " and ".join(track.person or f"track {track.id}" for track in (first, second))
                    when = tenths_clock(second.faces[0].time)
                    self.warnings.append(f"{both} are seen together at {when}. Undo this if they are two people.")

    def _who(self, person: str) -> Who:
        return anchor(find_person(person, self.people), self.tracks)


def _counted(tracks: Sequence[Track]) -> str:
    return "1 track" if len(tracks) == 1 else f"{len(tracks)} tracks"


def one_line(text: str) -> str:
    text = " ".join(text.split())
    if re.search(r"[\x00-\x1f\ud800-\udfff]", text):
        raise UsageError("a name or label must be plain UTF-8 text")
    return text
