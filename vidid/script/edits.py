"""The lines that the user wrote or approved, worded for the people as they now are."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from vidid.english.grammar import capitalised
from vidid.people.anchors import TrackFinder, anchor
from vidid.records import Called, Description, LineEdit, Person, Provenance, Track
from vidid.script.lines import Line, Worded
from vidid.script.wording import BLANK, Wording, people_in

PRONOUNS = {"he", "she"}
TYPED_ID = re.compile(r"\[?(?:PERSON|UNSEEN)\d+\]?")


class Cast:
    """The people as they now are. It remembers what it has worked out."""

    def __init__(self, people: Sequence[Person], tracks: Sequence[Track]) -> None:
        self.people = {person.id: person for person in people}
        self.tracks = tracks
        self.finder = TrackFinder(tracks)
        self._called: dict[str, Called] = {}

    def called(self, who: str) -> Called:
        if who not in self._called:
            person = self.people[who]
            self._called[who] = Called(anchor(who, self.tracks), person.name, person.label)
        return self._called[who]

    def now(self, then: Called) -> Person | None:
        """Whoever has the same id and is called the same, or else has most of their faces."""
        same = self.people.get(then.who.id)
        if same and (same.name, same.label) == (then.name, then.label):
            return same
        return self.people.get(self.finder.person(then.who) or "")


@dataclass(frozen=True)
class UsersLine:
    edit: LineEdit
    line: Line
    renamed: list[str | None]
    """The `fixed` words of the line if it followed every new name. An approved line does not."""

    def worded(self, wording: Wording) -> Worded:
        line, own, replaces = self.line, self.edit.line, self.edit.replaces
        assert own
        text, words = wording.say(line.template, line.known_at, line.fixed)
        renamed = text if self.renamed == line.fixed else wording.say(line.template, line.known_at, self.renamed)[0]
        description = Description(
            id=line.id,
            start=line.start,
            end=line.end,
            text=text,
            template=line.template,
            people=people_in(line.template),
            confidence=1.0 if own.confidence is None else own.confidence,
            origin="user" if own.confidence is None else "model",
            pause=line.pause,
        )
        occasion = replaces.occasion if replaces and replaces.template == own.template else None
        return Worded(description, Provenance(words, occasion, renamed if renamed != text else None))


def users_lines(edits: Sequence[LineEdit], called: Sequence[Called], cast: Cast, mode: str) -> list[UsersLine]:
    """The user's words stand until the person is called something else. An approved line's stand even then."""
    named = {number for edit in edits if edit.line for number in edit.line.called if 0 <= number < len(called)}
    people = {number: (called[number], cast.now(called[number])) for number in named}
    return [_users_line(edit, people, mode) for edit in edits if edit.line]


def _users_line(edit: LineEdit, people: dict[int, tuple[Called, Person | None]], mode: str) -> UsersLine:
    own = edit.line
    assert own
    known = {people[number][0].who.id: people[number] for number in own.called if number in people}
    has_words = mode == own.ids == "names"
    typed = iter(own.words)
    pinned: list[str | None] = []
    renamed: list[str | None] = []

    def blank(found: re.Match[str]) -> str:
        words = next(typed, found[1])
        then, now = known.get(found[1], (None, None))
        is_id = TYPED_ID.fullmatch(words)
        if now is None and not found[1].startswith("UNSEEN"):
            return (then.name or then.label) if then and is_id else words.strip("[]")
        pinned.append(words if has_words and not is_id else None)
        renamed.append(_still_said(words, then, now) if pinned[-1] else None)
        return f"[{now.id if now else found[1]}]"

    template = BLANK.sub(blank, own.template)
    fixed = renamed if own.confidence is None else pinned
    return UsersLine(edit, Line(own.start, own.end, own.pause, template, own.start, None, fixed, edit.id), renamed)


def _still_said(words: str, then: Called | None, now: Person | None) -> str | None:
    """None where the script must word the person anew."""
    if then is None or now is None or (then.name, then.label) == (now.name, now.label):
        return words
    if words == then.name:
        return now.name
    if then.name and now.name and words == capitalised(then.name):
        return capitalised(now.name)
    is_pronoun = len(words.split()) == 1 and words.casefold() not in {
        then.label.casefold(),
        (then.name or "").casefold(),
    }
    return words if is_pronoun else None
