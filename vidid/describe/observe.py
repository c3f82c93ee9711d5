"""The second round: a chat model sees each passage, notes its events, and corrects our guess at who is where."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal

from msgspec import Struct
from PIL import Image

from vidid.chat.requests import Picture, Request
from vidid.chat.sheets import Cell, Mark, fitted, sheets
from vidid.chat.texts import dialogue_in, section, timed
from vidid.clock import clock
from vidid.describe.briefing import Briefing
from vidid.describe.storyboard import Passage
from vidid.describe.tags import tag_fault, template_of
from vidid.intervals import overlap
from vidid.people.corrections import corrected
from vidid.people.edits import successor
from vidid.people.presence import prominence
from vidid.records import Correction, Event, EventKind, Role, ScreenText, Speech, Track, Utterance
from vidid.script.wording import BLANK, people_in

PORTRAIT_SIZE = (156, 156)
MARKS = 6
"""Under one frame, for the largest figures."""
LEAD_IN_SECONDS = 2.0
"""Of the passage before, by which a person can be followed across the join."""
HEIGHTS = ("top", "middle", "bottom")
CONTEXT_SECONDS = 10.0
"""Of dialogue on either side."""
WRITINGS = 12
SLACK_SECONDS = 1.5
"""How far outside its passage an event's time may be."""
SURE, UNSURE = 0.9, 0.5
"""An event's confidence, by what the model says of it."""


class Noted(Struct):
    start: float
    end: float
    text: str
    kind: EventKind
    importance: Literal[1, 2, 3]
    said: bool
    sure: bool


class Corrected(Struct):
    figure: int
    person: str | None


class Observation(Struct):
    events: list[Noted]
    corrections: list[Corrected]


@dataclass(frozen=True)
class Observer:
    film: str
    """Differs for every video."""
    picture_size: tuple[int, int]
    still: Callable[[float], Image.Image]
    load: Callable[[str], Image.Image]
    roles: Sequence[Role]
    tracks: Sequence[Track]
    dialogue: Sequence[Utterance | Speech]
    writing: Sequence[ScreenText]
    briefing: Briefing

    def request(self, passage: Passage, before: Passage | None) -> Request[Observation]:
        span, portion = (passage.start, passage.end), self.briefing.portion
        near = [track for track in self.tracks if overlap(span, (track.start, track.end)) > 0]
        marks = {time: _marks(near, time) for time, _ in passage.frames}
        marked = [track for track in near if any(track.id in own for own in marks.values())]
        present = {track.person for track in marked}
        roles = sorted(self.roles, key=lambda role: role.id not in present)[: portion.roles]
        cast = {role.id for role in roles}
        portraits = [cell for role in roles for cell in self._portraits[role.id]]
        lead_in = before.frames[-round(LEAD_IN_SECONDS / portion.frame_seconds) :] if before else []
        cells = [Cell(f"{time:.1f} s   shot {shot}   (before)", partial(self.still, time)) for time, shot in lead_in]
        cells += (
            Cell(f"{time:.1f} s   shot {shot}", partial(self.still, time), list(marks[time].values()))
            for time, shot in passage.frames
        )
        guesses = (f"#{track.id}: {f'[{track.person}]' if track.person in cast else 'unknown'}" for track in marked)
        writing = [block for block in self.writing if overlap(span, (block.start, block.end)) > 0][:WRITINGS]
        parts: list[str | Picture] = [
            section("The cast", (f"[{role.id}] {role.label} ({self._seen(role)})" for role in roles)),
            *sheets(self.film, portraits, PORTRAIT_SIZE, portion=portion),
            f"The stretch runs from {passage.start:.1f} to {passage.end:.1f} s. Its frames:",
            *sheets(self.film, cells, fitted(self.picture_size, portion.frame_side), strip_rows=3, portion=portion),
            section("The program's guesses", guesses),
            section("Dialogue", dialogue_in((span[0] - CONTEXT_SECONDS, span[1] + CONTEXT_SECONDS), self.dialogue)),
            section("Writing", (timed(block.start, block.end, block.text) for block in writing)),
        ]
        name = f"observe-{round(passage.start):05}"
        about = f"{clock(passage.start)} to {clock(passage.end)}"
        fault = partial(_fault, passage, cast, {track.id for track in marked})
        return Request(name, about, self.briefing.instructions("observe"), parts, Observation, fault)

    def _seen(self, role: Role) -> str:
        shots = {track.shot for track in self.tracks if track.person == role.id}
        return "found in one shot only" if len(shots) == 1 else "found in several shots"

    @cached_property
    def _portraits(self) -> dict[str | None, list[Cell]]:
        """Each person's clearest views, faces before figures."""
        cells: dict[str | None, list[Cell]] = defaultdict(list)
        for track in sorted(self.tracks, key=lambda track: (track.kind != "face", -prominence(track))):
            if len(cells[track.person]) < self.briefing.portion.views:
                cells[track.person].append(
                    Cell(f"[{track.person}]", partial(self.load, track.portrait), key=track.portrait)
                )
        return cells


def _marks(tracks: Sequence[Track], time: float) -> dict[int, Mark]:
    seen = [(box, track) for track in tracks if (box := track.box_at(time))]
    marks = {}
    for (left, top, right, bottom), track in sorted(seen, key=lambda entry: entry[0][0] - entry[0][2])[:MARKS]:
        height = HEIGHTS[min(2, int(3 * (top + bottom) / 2))]
        kind = "face" if track.kind == "face" else "figure"
        marks[track.id] = Mark(f"#{track.id} {kind}, {height}", round(left, 2), round(right, 2))
    return marks


def _fault(passage: Passage, cast: set[str], marked: set[int], answer: Observation) -> str | None:
    for event in answer.events:
        if not passage.start - SLACK_SECONDS <= event.start <= event.end <= passage.end + SLACK_SECONDS:
            return f"{event.start} to {event.end} s is not within {passage.start:.1f} to {passage.end:.1f} s"
    for correction in answer.corrections:
        if correction.figure not in marked:
            return f"no figure is numbered #{correction.figure}"
        if correction.person and correction.person.strip("[]") not in cast:
            return f"{correction.person} is not a tag of the cast"
    return tag_fault((event.text for event in answer.events), cast)


def findings(
    observed: Sequence[tuple[Passage, Observation]], tracks: Sequence[Track]
) -> tuple[list[Event], list[Correction]]:
    """The events, and the corrections to these tracks. A person whose tracks all go to another is that other."""
    corrections = [
        Correction(correction.figure, correction.person and correction.person.strip("[]"))
        for _, answer in observed
        for correction in answer.corrections
    ]
    noted = [(passage, event, template_of(event.text)) for passage, answer in observed for event in answer.events]
    tagged = {who for _, _, template in noted for who in people_in(template)}
    now = successor(tracks, corrected(tracks, corrections))
    needed = {track.id for track in tracks if track.person in tagged and now(track.person or "") is None}
    corrections = [correction for correction in corrections if correction.track not in needed]
    events = []
    for number, (passage, event, template) in enumerate(sorted(noted, key=lambda entry: entry[1].start), 1):
        template = BLANK.sub(lambda tag: f"[{now(tag[1]) or tag[1]}]", template)
        start, end = (min(max(time, passage.start), passage.end) for time in (event.start, event.end))
        confidence = SURE if event.sure else UNSURE
        facts = (event.kind, event.importance, event.said, confidence)
        events.append(Event(number, start, end, template, template, people_in(template), *facts))
    return events, corrections
