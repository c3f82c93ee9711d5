"""Recording what the user does to one line of the script. No verb changes any line but the one that it names."""

import math
from bisect import bisect_left, insort
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from vidid.clock import tenths_clock
from vidid.editing.blanks import blanked
from vidid.english.grammar import count_words
from vidid.errors import Conflict, UsageError
from vidid.intervals import Interval, complement, intersection, overlap, spans, touching
from vidid.media.subtitles import plain_lines
from vidid.records import Description, Draft, Edits, LineChange, LineEdit, Occasion, OwnLine, Replaced, Speech
from vidid.script.check import TOLERANCE_SECONDS
from vidid.script.edits import Cast, users_lines
from vidid.script.gaps import MARGIN_SECONDS, room_of
from vidid.script.lines import Script, Worded
from vidid.script.placement import seconds_for
from vidid.script.render import amend
from vidid.script.wording import Calling, callings, people_in
from vidid.store import layout
from vidid.view import Index

LONGEST_PAUSE_SECONDS = 3600
SHORTEST_SECONDS = 0.3
"""Of a line whose end is left to its words."""
SEARCHED_SECONDS = 10.0
"""How far from a line's start room is looked for."""


class Wanted(Struct, frozen=True):
    """A line as the user sees it or wants it. With no end, it takes what its words need."""

    start: float
    end: float | None
    text: str
    pause: float = 0.0

    @classmethod
    def of(cls, line: Description) -> "Wanted":
        return cls(line.start, line.end, line.text, line.pause)


def grown(place: int, lines: Sequence[Description], gaps: Sequence[Interval], wpm: int) -> Description:
    """A line that was reworded and not retimed takes what it needs from the free time after it, then before."""
    line = lines[place]
    needed = seconds_for(count_words(line.text), wpm) - line.pause
    if needed <= line.end - line.start:
        return line
    first, last = room_of(place, lines, gaps)
    end = min(last, line.start + needed)
    return replace(line, start=round(max(first, end - needed), 3), end=round(end, 3))


class Surroundings:
    """What an index says that no edit to a line changes. Each part is read once."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self.settings = index.settings

    @cached_property
    def cast(self) -> Cast:
        return Cast(self._index.everyone, self._index.all_tracks)

    @cached_property
    def callings(self) -> dict[str, Calling]:
        return callings(self.cast.people.values(), self._index.folder.optional(layout.ROLES) or [])

    @cached_property
    def speech(self) -> list[Speech]:
        return self._index.dialogue

    @cached_property
    def drafts(self) -> list[Draft]:
        return self._index.folder.optional(layout.FILLED_DRAFTS) or []

    @cached_property
    def gaps(self) -> list[Interval]:
        return self._index.gaps

    @cached_property
    def duration(self) -> float:
        return max(self._index.manifest.source.duration, self._index.duration)


@dataclass
class LineEditor:
    """Each verb changes `edits`, and returns what it did. `seen` is the line as the user last saw it."""

    edits: Edits
    script: Script
    film: Surroundings
    changes: list[LineChange] = field(default_factory=list)

    def write(self, line_id: int | None, wanted: Wanted, seen: Wanted | None = None) -> str:
        """Change a line, give one that found no room a place, or with no id add one."""
        before = None if line_id is None else self.line(line_id, seen)
        line, _ = self.timed(line_id, wanted)
        if not count_words(line.text):
            raise UsageError("A line needs words.")
        if clash := self.clash(line):
            raise UsageError(clash)
        self.put(replace(line, id=line_id or self.new_id()), before)
        if before is None or self.script.place_of(before.description.id) is None:
            verb = "Added"
        else:
            verb = "Retimed" if line.text == before.description.text else "Reworded"
        return f"{verb} the line at {tenths_clock(line.start)}"

    def delete(self, line_id: int, seen: Wanted | None = None) -> str:
        self.drop(line := self.line(line_id, seen))
        return f"Deleted the line at {tenths_clock(line.description.start)}"

    def approve(self, line_id: int, is_approved: bool, seen: Wanted | None = None) -> str:
        """An approved line keeps its words and its time, whatever is renamed or drafted again."""
        line = self.line(line_id, seen)
        name = f"the line at {tenths_clock(line.description.start)}"
        if self.script.place_of(line_id) is None:
            raise UsageError(f"Give {name} a place first: it found no room.")
        if line.description.origin == "user":
            raise UsageError(f"You wrote {name}, so it counts as approved.")
        if not is_approved:
            self.change(line_id, None)
            return f"Withdrew the approval of {name}"
        if self.edit_of(line_id) is None:
            self._store(line.description, line.provenance.words, line.as_replaced, is_approved=True)
        return f"Approved {name}"

    def follow_names(self) -> str:
        """Have the approved lines call people what they are now called."""
        lines = [line for line in map(Worded, self.script.lines, self.script.provenances) if line.provenance.renamed]
        for line in lines:
            self.put(replace(line.description, text=line.provenance.renamed or ""), line)
        return f"Put the new names into {len(lines)} approved {'line' if len(lines) == 1 else 'lines'}"

    def line(self, line_id: int, seen: Wanted | None = None) -> Worded:
        line = self.script.find(line_id)
        name = f"The line at {tenths_clock(seen.start)}" if seen else "That line"
        if line is None:
            raise Conflict(f"{name} is no longer in the script.")
        if seen and seen != Wanted.of(line.description):
            raise Conflict(f'{name} was changed elsewhere, and now says "{line.description.text}"')
        return line

    def timed(self, line_id: int | None, wanted: Wanted) -> tuple[Description, float]:
        """The line as it would be saved, and the seconds that there are for it without another choice of times."""
        self._check(wanted)
        text = plain_lines(wanted.text)
        start = round(wanted.start, 3)
        line = Description(line_id or 0, start, round(wanted.end or start, 3), text, text, [], 1, "user", wanted.pause)
        place = None if line_id is None else self.script.place_of(line_id)
        if wanted.end is None:
            holding = [room for room in self.free_time(line_id, start) if room[0] - MARGIN_SECONDS <= start < room[1]]
            seconds = holding[0][1] - start if holding else 0.0
            needed = max(self._needed(line), SHORTEST_SECONDS)
            end = start + (min(needed, seconds) if seconds >= SHORTEST_SECONDS else needed)
            return replace(line, end=round(min(end, self.film.duration), 3)), seconds
        if place is None or spans([self.script.lines[place]]) != spans([line]):
            return line, line.end - line.start
        first = max(0, place - 1)
        around = [*self.script.lines[first:place], line, *self.script.lines[place + 1 : place + 2]]
        room = room_of(place - first, around, self.film.gaps)
        if text != self.script.lines[place].text:
            line = grown(place - first, around, self.film.gaps, self.film.settings.wpm)
        return line, room[1] - room[0]

    def clash(self, line: Description) -> str | None:
        """What to say if it would run into another line. An overlap that an import made may stay as it is."""
        place = self.script.place_of(line.id)
        stored = None if place is None else self.script.lines[place]
        for other in self.script.lines:
            if other.start < line.end and other.end > line.start and other is not stored:
                span = (other.start, other.end)
                allowed = max(0.0, overlap(span, (stored.start, stored.end))) if stored else 0.0
                if overlap(span, (line.start, line.end)) > allowed + TOLERANCE_SECONDS:
                    return f"It runs into the line from {tenths_clock(other.start)} to {tenths_clock(other.end)}."
        return None

    def free_time(self, line_id: int | None, time: float) -> list[Interval]:
        """The parts of the gaps around this time that no other line has."""
        gaps = touching(self.film.gaps, (time - SEARCHED_SECONDS, time + SEARCHED_SECONDS))
        if not gaps:
            return []
        whole = (gaps[0][0], gaps[-1][1])
        others = (line for line in self.script.lines if line.end > whole[0] and line.start < whole[1])
        taken = [(line.start - MARGIN_SECONDS, line.end + MARGIN_SECONDS) for line in others if line.id != line_id]
        return intersection(gaps, complement(taken, whole))

    def nearest_room(self, line: Description) -> float | None:
        """The nearest start at which the line's words fit, or else that of the most room near it."""
        needed = max(self._needed(line), SHORTEST_SECONDS)
        near = (line.start - SEARCHED_SECONDS, line.start + SEARCHED_SECONDS)
        choices = []
        for first, last in touching(self.free_time(line.id, line.start), near):
            start = round(max(first, min(line.start, last - needed)), 3)
            if last - first >= SHORTEST_SECONDS:
                choices.append((max(0.0, needed - (last - first)), abs(start - line.start), start))
        return min(choices)[2] if choices else None

    def new_id(self) -> int:
        if not self.changes:
            self.edits.last_line = max(self.edits.last_line, self.script.last_id)
        self.edits.last_line += 1
        return self.edits.last_line

    def put(self, line: Description, before: Worded | None) -> None:
        """Store the user's line unchecked. `before` is the one that it was made from, which may have another id."""
        template, words = blanked(line, before, self.script, self.film.cast, self.film.settings.ids)
        replaces = self._replaced_by(before) if before and before.description.id == line.id else None
        self._store(replace(line, template=template), words, replaces, is_approved=False)

    def drop(self, line: Worded) -> None:
        replaces = self._replaced_by(line)
        self.change(line.description.id, LineEdit(line.description.id, None, replaces) if replaces else None)

    def forbid(self, occasion: Occasion) -> None:
        """The model is to have no line about this."""
        line_id = self.new_id()
        self.change(line_id, LineEdit(line_id, None, Replaced(occasion, None)))

    def edit_of(self, line_id: int) -> LineEdit | None:
        edits = self.edits.script
        place = bisect_left(edits, line_id, key=lambda edit: edit.id)
        return edits[place] if place < len(edits) and edits[place].id == line_id else None

    def change(self, line_id: int, after: LineEdit | None) -> None:
        before = self.edit_of(line_id)
        if before == after:
            return
        if not self.changes:
            self.edits.last_line = max(self.edits.last_line, self.script.last_id)
        if before:
            self.edits.script.remove(before)
        if after:
            insort(self.edits.script, after, key=lambda edit: edit.id)
        self.changes.append(LineChange(line_id, before, after))

    def amended(self) -> Script | None:
        """The script with the changes in it, or None if only rendering can tell."""
        mode = self.film.settings.ids
        for change in self.changes:
            own = users_lines([change.after] if change.after else [], self.edits.called, self.film.cast, mode)
            if not amend(self.script, change, own[0] if own else None, self.film.callings, mode):
                return None
        return self.script

    def _replaced_by(self, line: Worded) -> Replaced | None:
        edit = self.edit_of(line.description.id)
        return edit.replaces if edit else line.as_replaced

    def _store(self, line: Description, words: list[str], replaces: Replaced | None, is_approved: bool) -> None:
        cast = self.film.cast
        called = [cast.called(who) for who in dict.fromkeys(people_in(line.template)) if who in cast.people]
        self.edits.called += [person for person in called if person not in self.edits.called]
        own = OwnLine(
            start=line.start,
            end=line.end,
            pause=line.pause,
            template=line.template,
            words=words,
            ids=self.film.settings.ids,
            called=[self.edits.called.index(person) for person in called],
            confidence=line.confidence if is_approved else None,
        )
        self.change(line.id, LineEdit(line.id, own, replaces))

    def _needed(self, line: Description) -> float:
        return seconds_for(count_words(line.text), self.film.settings.wpm) - line.pause

    def _check(self, wanted: Wanted) -> None:
        duration = self.film.duration
        end = math.inf if wanted.end is None else round(wanted.end, 3)
        if not 0 <= wanted.start < duration - 0.001 or (wanted.end is not None and end > duration + TOLERANCE_SECONDS):
            raise UsageError(f"A line must lie within the film, which ends at {tenths_clock(duration)}.")
        if end <= round(wanted.start, 3):
            raise UsageError(f"The line must end after it starts, at {tenths_clock(wanted.start)}.")
        if not 0 <= wanted.pause < LONGEST_PAUSE_SECONDS:
            raise UsageError("A pause is a number of seconds, and less than an hour.")
        for who in people_in(wanted.text):
            if who.startswith("PERSON") and who not in self.film.cast.people:
                raise UsageError(f"The film has no {who}.")
