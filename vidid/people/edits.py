"""Applying the user's names, labels, merges and splits to the people that were found."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from vidid.people.anchors import TrackFinder
from vidid.people.names import joined
from vidid.people.presence import prominence, screen_time
from vidid.records import Ignoring, Labelling, Merging, Naming, Person, PersonEdit, Splitting, Track, Who, portrait_name


def number(person: str) -> int:
    return int(person.removeprefix("PERSON"))


@dataclass
class Edited:
    tracks: list[Track]
    people: list[Person]
    """One whom a split made has an empty label, unless the user gave one."""
    lost: list[PersonEdit]
    """Edits to faces that are no longer found."""


def apply_edits(tracks: Sequence[Track], people: Sequence[Person], edits: Sequence[PersonEdit]) -> Edited:
    replay = _Replay(tracks, people)
    lost = [edit for edit in edits if not replay.apply(edit)]
    own = defaultdict(list)
    for track in replay.tracks:
        own[track.person].append(track)
    left = [
        replace(each, screen_time=screen_time(own[who]), thumbnail=portrait_name(max(own[who], key=prominence).id))
        for who, each in replay.people.items()
        if own[who]
    ]
    for source, weaker in (("user", {"cast", "dialogue"}), ("cast", {"dialogue"})):  # such a name is nobody else's
        given = {each.name.casefold() for each in left if each.name and each.name_source == source}
        for each in left:
            each.suggestions = [other for other in each.suggestions if other.name.casefold() not in given]
            if each.name and each.name_source in weaker and each.name.casefold() in given:
                each.name = each.name_source = each.named_from = None
    return Edited(replay.tracks, sorted(left, key=lambda each: number(each.id)), lost)


def successor(before: Sequence[Track], after: Sequence[Track]) -> Callable[[str], str | None]:
    """What an id from before the edits has become: itself, the one it was merged into, or None if ignored."""
    heirs: dict[str | None, Counter[str | None]] = defaultdict(Counter)
    for old, new in zip(before, after, strict=True):
        heirs[old.person][new.person] += 1
    return lambda who: who if who not in heirs or who in heirs[who] else heirs[who].most_common(1)[0][0]


class _Replay:
    def __init__(self, tracks: Sequence[Track], people: Sequence[Person]) -> None:
        self.tracks = [replace(track) for track in tracks]
        self.people = {each.id: replace(each) for each in people}
        self._finder = TrackFinder(self.tracks)
        self._claimed: dict[str, set[int]] = defaultdict(set)
        """The tracks by which the user has known each person."""

    def apply(self, edit: PersonEdit) -> bool:
        if not (found := self._finder.tracks(edit.who)):
            return False
        if isinstance(edit, Splitting):
            self._claimed[self._new(edit.who, found)] = {track.id for track in found}
        elif isinstance(edit, Ignoring):
            self._move(self._person(edit.who), None)
        elif isinstance(edit, Labelling):
            self.people[self._person(edit.who)].label = edit.label
        elif isinstance(edit, Naming):
            person = self.people[self._person(edit.who)]
            person.name, person.name_source, person.named_from = (
                (edit.name, "user", edit.named_from) if edit.name else (None, None, None)
            )
        elif isinstance(edit, Merging):
            kept = self._person(edit.who)
            for other in filter(self._finder.tracks, edit.others):
                self._merge(self.people[kept], self.people[self._person(other)])
        return True

    def _person(self, who: Who) -> str:
        """Other settings may have made them a passer-by, or one with someone whom the user knew as another."""
        person, found = self._finder.person(who), self._finder.tracks(who)
        ids = {track.id for track in found}
        if person is None or (self._claimed[person] and not self._claimed[person] & ids):
            person = self._new(who, found)
        self._claimed[person] |= ids
        return person

    def _new(self, who: Who, tracks: Sequence[Track]) -> str:
        person = who.id if who.id not in self.people else f"PERSON{max(map(number, self.people)) + 1}"
        self.people[person] = Person(person, None, None, [], "", 0.0, "")
        for track in tracks:
            track.person = person
        return person

    def _merge(self, kept: Person, other: Person) -> None:
        if kept is other:
            return
        if other.name and (not kept.name or other.name_source == "user" != kept.name_source):
            kept.name, kept.name_source, kept.named_from = other.name, other.name_source, other.named_from
        kept.suggestions = joined(kept.suggestions + other.suggestions, kept.name)
        self._claimed[kept.id] |= self._claimed[other.id]
        self._move(other.id, kept.id)

    def _move(self, person: str, to: str | None) -> None:
        for track in self.tracks:
            if track.person == person:
                track.person = to
