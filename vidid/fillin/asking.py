"""Asking a chat model who the blanks are. Where it gives no usable answer, the fill-in model's stands."""

import re
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import resources
from itertools import accumulate

from msgspec import Struct
from PIL import Image

from vidid.chat.asking import Asker
from vidid.chat.portion import Portion
from vidid.chat.requests import Picture, Request
from vidid.chat.sheets import Cell, Mark, fitted, sheets
from vidid.chat.texts import dialogue_in, section, timed
from vidid.fillin.blanks import PRONOUNS, Line
from vidid.fillin.filling import Answer, numbered
from vidid.people.presence import prominence
from vidid.records import Person, Speech, Track, Utterance

LEAD_IN_LINES = 3
"""With blanks, from the request before. They are asked again, which carries strangers from one request to the next."""
FRAMES_TO_A_LINE = 3
"""At most, while it is spoken."""
AHEAD_SECONDS = 2.5
"""One more frame is this long after a line, since a line may come just before what it describes."""
PORTRAIT_SIZE = (156, 156)
MARKS = 4
"""Under one frame, for the largest figures."""
CONTEXT_SECONDS = 10.0
"""Of dialogue on either side."""
SURE, UNSURE = 0.9, 0.5
"""A blank's confidence, by what the model says of it."""
STATED = {gender: f": {pronoun}" for pronoun, gender in PRONOUNS.items()}
OTHER = re.compile(r"OTHER\d+")


class Identified(Struct):
    blank: int
    person: str
    sure: bool

    @property
    def tag(self) -> str:
        return self.person.strip("[] ")


class Identities(Struct):
    blanks: list[Identified]


@dataclass(frozen=True)
class Part:
    """The lines of one request, by their rows in the script."""

    lead_in: range
    own: range


Asked = list[tuple[Part, Identities | None]]


@dataclass(frozen=True)
class Footage:
    film: str
    """Differs for every video."""
    seconds: float
    picture_size: tuple[int, int]
    still: Callable[[float], Image.Image]
    load: Callable[[str], Image.Image]
    people: Sequence[Person]
    tracks: Sequence[Track]
    dialogue: Sequence[Utterance | Speech]

    def shown(self, lines: Sequence[Line], portion: Portion) -> tuple[list[str | Picture], set[str]]:
        """The cast, frames and dialogue for these lines, and the tags of that cast."""
        times = sorted(
            {min(time, self.seconds) for line in lines if line.spans for time in _frame_times(line, portion)}
        )
        marks = {time: self._marks(time) for time in times}
        present = {mark.text for own in marks.values() for mark in own}
        tracked = {track.person for track in self.tracks}
        by_time = sorted(
            (person for person in self.people if person.id in tracked), key=lambda person: -person.screen_time
        )
        chosen = {person.id for person in sorted(by_time, key=lambda person: person.id not in present)[: portion.roles]}
        cast = [person for person in by_time if person.id in chosen]
        portraits = [cell for person in cast for cell in self._portraits(person)[: portion.views]]
        frames = [
            Cell(f"{time:.1f} s", partial(self.still, time), [mark for mark in marks[time] if mark.text in chosen])
            for time in times
        ]
        parts: list[str | Picture] = [
            section("The cast", map(_introduced, cast)),
            *sheets(self.film, portraits, PORTRAIT_SIZE, portion=portion),
            "The frames:",
            *sheets(self.film, frames, fitted(self.picture_size, portion.frame_side), strip_rows=3, portion=portion),
            section("Dialogue", dialogue_in((times[0] - CONTEXT_SECONDS, times[-1] + CONTEXT_SECONDS), self.dialogue)),
        ]
        return parts, chosen

    def _marks(self, time: float) -> list[Mark]:
        boxes = ((track.person, track.box_at(time)) for track in self.tracks)
        marks = [Mark(person, round(box[0], 2), round(box[2], 2)) for person, box in boxes if person and box]
        return sorted(marks, key=lambda mark: mark.left - mark.right)[:MARKS]

    def _portraits(self, person: Person) -> list[Cell]:
        """The clearest first, and faces before figures."""
        own = [track for track in self.tracks if track.person == person.id]
        own.sort(key=lambda track: (track.kind != "face", -prominence(track)))
        return [Cell(person.id, partial(self.load, track.portrait), key=track.portrait) for track in own]


def ask(scripts: Sequence[Sequence[Line]], footage: Footage | None, asker: Asker) -> list[Asked]:
    """For each film's script, its parts with their answers. They go in one round, so a batch is one file."""
    portion = asker.chat.portion
    planned = [list(_parts(lines, portion, has_frames=footage is not None)) for lines in scripts]
    requests = [
        _request(f"fillin-{film}-{part.own.start:05}", lines, part, footage, portion)
        for film, (lines, parts) in enumerate(zip(scripts, planned, strict=True))
        for part in parts
    ]
    answers = iter(asker.ask("fillin", "Asking who is who", requests))
    return [[(part, next(answers)) for part in parts] for parts in planned]


def overruled(
    lines: Sequence[Line], answers: Sequence[Sequence[Answer]], asked: Asked, known: Sequence[Person] | None
) -> list[list[Answer]]:
    """The fill-in model's `answers`, with the chat model's in their place wherever it gave them."""
    first = [0, *accumulate(len(line.spans) for line in lines)]
    keys: list[Hashable] = [answer.person for line in answers for answer in line]
    confidences = [answer.confidence for line in answers for answer in line]
    cast = {person.id for person in known or ()}
    for part, identities in asked:
        strangers: dict[str, Hashable] = {}
        for said in sorted(identities.blanks if identities else (), key=lambda said: said.blank):
            row = first[part.lead_in.start] + said.blank - 1
            is_stranger = said.tag not in cast
            if row >= first[part.own.start]:
                keys[row] = strangers.setdefault(said.tag, row) if is_stranger else said.tag
                confidences[row] = SURE if said.sure else UNSURE
            elif is_stranger and keys[row] not in cast and keys[row] not in strangers.values():
                strangers.setdefault(said.tag, keys[row])
    return numbered(lines, keys, confidences, known)


def _frame_times(line: Line, portion: Portion) -> list[float]:
    start, end = line.times
    count = min(max(1, round((end - start) / portion.frame_seconds)), FRAMES_TO_A_LINE)
    during = [start + (k + 0.5) * (end - start) / count for k in range(count)]
    return [round(time, 1) for time in (*during, end + AHEAD_SECONDS)]


def _parts(lines: Sequence[Line], portion: Portion, has_frames: bool) -> Iterator[Part]:
    """Each has about as many frames as a passage that is being described, or with no frames as many lines."""
    room = portion.passage_seconds[1] / portion.frame_seconds
    with_blanks = [row for row, line in enumerate(lines) if line.spans]
    begun, used = 0, 0
    for count, row in enumerate(with_blanks, 1):
        used += len(_frame_times(lines[row], portion)) if has_frames else 1
        if used >= room or count == len(with_blanks):
            start = with_blanks[begun]
            yield Part(range(with_blanks[max(0, begun - LEAD_IN_LINES)], start), range(start, row + 1))
            begun, used = count, 0


def _request(
    name: str, lines: Sequence[Line], part: Part, footage: Footage | None, portion: Portion
) -> Request[Identities]:
    parts, cast = footage.shown([lines[row] for row in part.own], portion) if footage else ([], set())
    written, blanks = [], 0
    for row in (*part.lead_in, *part.own):
        text, *rest = lines[row].pieces
        for gender, after in zip(lines[row].genders, rest, strict=True):
            blanks += 1
            text += f"<{blanks}{STATED.get(gender, '')}>{after}"
        start, end = lines[row].times
        text = " ".join(text.split()) if lines[row].start is None else timed(start, end, text)
        written.append(f"(before) {text}" if row in part.lead_in else text)
    instructions = (resources.files("vidid.fillin") / "prompt.txt").read_text("utf-8").strip()
    about = f"lines {part.own.start + 1} to {part.own.stop}"
    fault = partial(_fault, blanks, cast)
    return Request(name, about, instructions, [*parts, section("The lines", written)], Identities, fault)


def _introduced(person: Person) -> str:
    return f"{person.id}: {person.label}" + (f", who is called {person.name}" if person.name else "")


def _fault(blanks: int, cast: Collection[str], answer: Identities) -> str | None:
    if sorted(said.blank for said in answer.blanks) != list(range(1, blanks + 1)):
        return f"it must have one answer for each blank from 1 to {blanks}"
    for said in answer.blanks:
        if said.tag not in cast and not OTHER.fullmatch(said.tag):
            return f"{said.tag} is not a tag of the cast. Use one of those, or OTHER1, OTHER2 and so on."
    return None
