"""The third round: from the events, the dialogue and the gaps, a chat model writes the lines. It sees no pictures."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from msgspec import Struct

from vidid.chat.requests import Request
from vidid.chat.texts import dialogue_in, section, timed
from vidid.clock import clock
from vidid.describe.briefing import Briefing
from vidid.describe.events import draft_of
from vidid.describe.tags import pronouns_of, tag_fault, template_of
from vidid.english.grammar import count_words
from vidid.intervals import Interval, intersection, overlap
from vidid.records import Draft, Event, OwnLine, Speech, Utterance
from vidid.script.placement import LEAD_SECONDS, seconds_for
from vidid.script.wording import BLANK, Calling

CONTEXT_SHARE = 0.25
"""The writer sees all the events that are within this share of a part's usual length of its own."""
LEAST_SECONDS = 0.5
"""Between the starts of two lines."""


class Written(Struct):
    events: list[int]
    start: float
    wordings: list[str]


class Writing(Struct):
    lines: list[Written]


@dataclass(frozen=True)
class Writer:
    events: Sequence[Event]
    dialogue: Sequence[Utterance | Speech]
    gaps: Sequence[Interval]
    cast: Mapping[str, Calling]
    own_lines: Sequence[OwnLine]
    wpm: int
    briefing: Briefing

    def parts(self, duration: float) -> list[Interval]:
        """Those that have both a gap and an event. Each begins with an event."""
        count = max(1, round(duration / self.briefing.portion.part_seconds))
        starts = [event.start for event in self.events] or [0.0]
        edges = {min(starts, key=lambda start: abs(start - k * duration / count)) for k in range(1, count)}
        parts = pairwise(sorted({0.0, *edges, duration}))
        return [part for part in parts if self._events_in(part) and intersection([part], self.gaps)]

    def request(self, part: Interval) -> Request[Writing]:
        start, end = part
        portion = self.briefing.portion
        wider = (start - CONTEXT_SHARE * portion.part_seconds, end + CONTEXT_SHARE * portion.part_seconds)
        story = [event for event in self.events if event.start < wider[0] and event.importance == 3]
        before = story[-portion.story_events :] + self._events_in((wider[0], start))
        own, after = self._events_in(part), self._events_in((end, wider[1]))
        gaps = intersection([part], self.gaps)
        tagged = {who for event in (*before, *own, *after) for who in event.people}
        lines = [line for line in self.own_lines if overlap(part, (line.start, line.end)) > 0]
        text = [
            section("The cast", (_called(who, calling) for who, calling in self.cast.items() if who in tagged)),
            section("Earlier events", map(_noted, before)),
            section(f"Your events, from {start:.1f} to {end:.1f} s", (f"{event.id}. {_noted(event)}" for event in own)),
            section("Later events", map(_noted, after)),
            section("Dialogue", dialogue_in(wider, self.dialogue)),
            section("The user's own lines", (timed(line.start, line.end, _as_typed(line)) for line in lines)),
            f"The narrator speaks {self.wpm / 60:.1f} words a second.",
            section("Gaps", (timed(a, b, f"room for {math.floor((b - a) * self.wpm / 60)} words") for a, b in gaps)),
        ]
        fault = partial(_fault, part, {event.id for event in own}, tagged)
        about = f"the lines from {clock(start)} to {clock(end)}"
        instructions = self.briefing.instructions("write")
        return Request(f"write-{round(start):05}", about, instructions, ["\n\n".join(text)], Writing, fault)

    def drafts(self, answers: Mapping[Interval, Writing | None]) -> list[Draft]:
        """In a part that has no answer, the main events stand for themselves."""
        by_id = {event.id: event for event in self.events}
        drafts: list[Draft] = []
        for part, answer in answers.items():
            if answer is None:
                main = (event for event in self._events_in(part) if event.importance > 1 and not event.said)
                drafts += (draft_of([event], [event.template], event.start, event.end) for event in main)
                continue
            before = None
            for line in answer.lines:
                told = [by_id[number] for number in line.events]
                pronouns = {template_of(wording): pronouns_of(wording) for wording in line.wordings}
                templates = sorted(pronouns, key=self._seconds, reverse=True)
                start = round(max(0.0, line.start, drafts[-1].start + LEAST_SECONDS if drafts else 0.0), 3)
                end = max(start + self._seconds(templates[0]), *(event.end for event in told))
                drafts.append(draft := draft_of(told, templates, start, round(end, 3)))
                draft.pronouns = [pronouns[template] for template in templates]
                draft.follows = before.time if before else None
                before = draft
        for draft, following in pairwise(drafts):  # each has a time of its own, by which the user's edits find it
            draft.end = max(draft.start + 0.001, min(draft.end, following.start))
        return drafts

    def _events_in(self, span: Interval) -> list[Event]:
        return [event for event in self.events if span[0] <= event.start < span[1]]

    def _seconds(self, template: str) -> float:
        return seconds_for(count_words(BLANK.sub(lambda tag: self.cast[tag[1]].label, template)), self.wpm)


def _called(who: str, calling: Calling) -> str:
    name = f'; from {calling.named_from:.0f} s, "{calling.name}"' if calling.name else ""
    return f'[{who}] "{calling.label}"{name}'


def _noted(event: Event) -> str:
    notes = [event.kind, f"importance {event.importance}"]
    if event.said:
        notes.append("the dialogue tells it")
    if event.is_doubtful:
        notes.append("unsure")
    return timed(event.start, event.end, f"({', '.join(notes)}) {event.template}")


def _as_typed(line: OwnLine) -> str:
    words = iter(line.words)
    return BLANK.sub(lambda tag: next(words, tag[0]), line.template)


def _fault(part: Interval, events: set[int], cast: set[str], answer: Writing) -> str | None:
    for line in answer.lines:
        if not part[0] - LEAD_SECONDS <= line.start <= part[1]:
            return f"the line at {line.start} s is outside your part"
        if not (line.wordings and line.events and events.issuperset(line.events)):
            return f"the line at {line.start} s needs a wording, and the numbers of those of your events that it tells"
    if any(before.start > after.start for before, after in pairwise(answer.lines)):
        return "the lines are not in order of time"
    return tag_fault((wording for line in answer.lines for wording in line.wordings), cast)
