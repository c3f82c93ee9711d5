"""Applying the user's names, labels, merges and splits to the people that were found."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from vidid.intervals import Interval, overlap
from vidid.people.anchors import ANCHOR_TRACKS, TrackFinder
from vidid.people.names import joined
from vidid.people.presence import is_extra, prominence, screen_time
from vidid.records import (
    Assigning,
    Body,
    Double,
    Ignoring,
    Labelling,
    Merging,
    Naming,
    Parting,
    Person,
    PersonEdit,
    Splitting,
    Track,
    Who,
    all_tracks,
)

OUTGROWN = 3
"""A person whom the user ignored, and who now has this many times the tracks, has been joined to someone else."""


def number(person: str) -> int:
    return int(person.removeprefix("PERSON").removeprefix("UNSEEN"))


OVERRULES = {"user": {"cast", "caption", "dialogue"}, "cast": {"caption", "dialogue"}}
"""For a source of names, the weaker ones."""


@dataclass
class Edited:
    tracks: list[Track]
    bodies: list[Body]
    people: list[Person]
    """One whom a split made has an empty label, unless the user gave one."""
    lost: list[PersonEdit]
    """Edits to faces that are no longer found."""


def apply_edits(
    tracks: Sequence[Track], people: Sequence[Person], edits: Sequence[PersonEdit], bodies: Sequence[Body] = ()
) -> Edited:
    replay = _Replay(tracks, bodies, people)
    lost = [edit for edit in edits if not replay.apply(edit)]
    faces = [track for track in replay.tracks if track.kind == "face"]
    figures = [track for track in replay.tracks if track.kind == "body"]
    own = defaultdict(list)
    for track in faces:
        own[track.person].append(track)
    faced = set(own)
    for track in (each for each in figures if each.person not in faced):
        own[track.person].append(track)
    left = [each for each in replay.people.values() if own[each.id]]
    lead = max((screen_time(own[each.id]) for each in left), default=0)
    now = successor(all_tracks(tracks, bodies), replay.tracks)
    parted = {frozenset(map(replay.finder.person, (e.who, e.other))) for e in edits if isinstance(e, Parting)}
    for each in left:
        each.screen_time, each.extra = screen_time(own[each.id]), is_extra(own[each.id], lead) and not each.name
        each.thumbnail = max(own[each.id], key=prominence).portrait
        doubles = {now(other.person): other.confidence for other in sorted(each.may_be, key=lambda d: d.confidence)}
        each.may_be = [
            Double(who, chance)
            for who, chance in sorted(doubles.items(), key=lambda entry: -entry[1])
            if who and who != each.id and frozenset((who, each.id)) not in parted
        ]
    for source, weaker in OVERRULES.items():  # such a name is nobody else's
        given = {each.name.casefold() for each in left if each.name and each.name_source == source}
        for each in left:
            each.suggestions = [other for other in each.suggestions if other.name.casefold() not in given]
            if each.name and each.name_source in weaker and each.name.casefold() in given:
                each.name = each.name_source = each.named_from = each.role = None
    bodies = [replace(body, person=track.person) for body, track in zip(bodies, figures, strict=True)]
    return Edited(faces, bodies, sorted(left, key=lambda each: (each.id[0], number(each.id))), lost)


def successor(before: Sequence[Track], after: Sequence[Track]) -> Callable[[str], str | None]:
    """What an id from before the edits has become: itself, the one it was merged into, or None if ignored."""
    heirs: dict[str | None, Counter[str | None]] = defaultdict(Counter)
    for old, new in zip(before, after, strict=True):
        heirs[old.person][new.person] += 1
    return lambda who: who if who not in heirs or who in heirs[who] else heirs[who].most_common(1)[0][0]


class Heirs:
    """As `successor`, for a moment of the film: the user may have given only some of a person's tracks to another."""

    def __init__(self, before: Sequence[Track], after: Sequence[Track]) -> None:
        self._overall = successor(before, after)
        self._finder = TrackFinder(before)
        self._owners = {track.id: track.person for track in after}

    def during(self, span: Interval) -> Callable[[str], str | None]:
        """Whoever now has most of their time on screen in the span. A track that is now nobody's has no say."""

        def heir(who: str) -> str | None:
            seconds: dict[str, float] = defaultdict(float)
            for track in self._finder.during(span):
                if track.person == who and (owner := self._owners[track.id]):
                    seconds[owner] += overlap(span, (track.start, track.end))
            return max(seconds, key=seconds.__getitem__) if seconds else self._overall(who)

        return heir


class _Replay:
    def __init__(self, tracks: Sequence[Track], bodies: Sequence[Body], people: Sequence[Person]) -> None:
        figures = [body.as_track() for body in bodies]
        self.tracks = [*map(replace, tracks), *figures]
        self.people = {each.id: replace(each) for each in people}
        self.finder = TrackFinder(self.tracks)
        self._bodies_of = defaultdict(list)
        for body, track in zip(bodies, figures, strict=True):
            self._bodies_of[body.track].append(track)
        self._claimed: dict[str, set[int]] = defaultdict(set)
        """The tracks by which the user has known each person."""

    def apply(self, edit: PersonEdit) -> bool:
        if isinstance(edit, Assigning):
            return self._assign(edit)
        if not (found := self.finder.tracks(edit.who)):
            return False
        if isinstance(edit, Splitting):
            self._claim(self._new(edit.who, found), found)
        elif isinstance(edit, Ignoring):
            who, known = self._person(edit.who), {track.id for track in found}
            now = sum(track.person == who and track.kind == "face" for track in self.tracks)
            is_joined = len(known) < ANCHOR_TRACKS / 2 and now > OUTGROWN * len(known)
            self._move(self._new(edit.who, found) if is_joined else who, None)
        elif isinstance(edit, Labelling):
            self.people[self._person(edit.who)].label = edit.label
        elif isinstance(edit, Naming):
            person = self.people[self._person(edit.who)]
            person.name, person.name_source, person.named_from = (
                (edit.name, "user", edit.named_from) if edit.name else (None, None, None)
            )
        elif isinstance(edit, Merging):
            kept = self._person(edit.who)
            for other in filter(self.finder.tracks, edit.others):
                self._merge(self.people[kept], self.people[self._person(other)])
        return True

    def _assign(self, edit: Assigning) -> bool:
        """Whoever is left with no track is merged, so that their name is not lost."""
        tracks = self.finder.tracks(Who("", edit.tracks))
        if not tracks or (edit.who.spots and not self.finder.tracks(edit.who)):
            return False
        person = self._person(edit.who) if edit.who.spots else None
        losers = dict.fromkeys(track.person for track in tracks)
        self._give(tracks, person)
        self._claim(person, tracks)
        owners = {track.person for track in self.tracks}
        for loser in losers:
            if person and loser and loser not in owners:
                self._merge(self.people[person], self.people[loser])
        return True

    def _claim(self, person: str | None, tracks: Sequence[Track]) -> None:
        ids = {track.id for track in tracks}
        for claimed in self._claimed.values():
            claimed -= ids
        if person:
            self._claimed[person] |= ids

    def _give(self, tracks: Sequence[Track], person: str | None) -> None:
        """A face takes its body with it."""
        for track in tracks:
            for part in (track, *self._bodies_of[track.id]):
                part.person = person

    def _person(self, who: Who) -> str:
        """Other settings may have made them a passer-by, or one with someone whom the user knew as another."""
        person, found = self.finder.person(who), self.finder.tracks(who)
        ids = {track.id for track in found}
        if person is None or (self._claimed[person] and not self._claimed[person] & ids):
            person = self._new(who, found)
        self._claimed[person] |= ids
        return person

    def _new(self, who: Who, tracks: Sequence[Track]) -> str:
        person = who.id if who.id not in self.people else f"PERSON{max(map(number, self.people)) + 1}"
        self.people[person] = Person(person, None, None, [], "", 0.0, "")
        self._give(tracks, person)
        return person

    def _merge(self, kept: Person, other: Person) -> None:
        if kept is other:
            return
        if other.name and (not kept.name or other.name_source == "user" != kept.name_source):
            kept.name, kept.name_source, kept.named_from = other.name, other.name_source, other.named_from
        kept.role = kept.role or other.role
        kept.suggestions = joined(kept.suggestions + other.suggestions, kept.name)
        kept.may_be = kept.may_be + other.may_be
        self._claimed[kept.id] |= self._claimed[other.id]
        self._move(other.id, kept.id)

    def _move(self, person: str, to: str | None) -> None:
        for track in self.tracks:
            if track.person == person:
                track.person = to
