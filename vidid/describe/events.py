"""Between events, which are what happens, and drafts, which are what is to be said of it. No model is used."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from vidid.describe.tags import with_blanks
from vidid.intervals import touching, union
from vidid.ocr.readings import Reading
from vidid.records import Draft, Event
from vidid.script.wording import BLANK, Calling, Wording, people_in
from vidid.settings import IdMode

SHORTEST_SECONDS, NOTED_SECONDS = 0.5, 2.0


def draft_of(events: Sequence[Event], templates: Sequence[str], start: float, end: float) -> Draft:
    wordings, blanks = with_blanks(templates)
    return Draft(
        time=start,
        start=start,
        end=max(end, start + SHORTEST_SECONDS),
        shot=0,
        wordings=wordings,
        blanks=blanks,
        confidence=min(event.confidence for event in events),
        kind="text" if all(event.kind == "writing" for event in events) else "picture",
        events=[event.id for event in events],
        importance=max(event.importance for event in events),
    )


def untold(events: Sequence[Event], drafts: Sequence[Draft]) -> list[Draft]:
    """A draft for each event that matters, and that neither a line nor the sound tells. Each has its own time."""
    told = {number for draft in drafts for number in draft.events}
    drafts_left: list[Draft] = []
    for event in events:
        if event.importance > 1 and not (event.id in told or event.said or event.is_doubtful):
            start = max(event.start, round(drafts_left[-1].time + 0.01, 3)) if drafts_left else event.start
            drafts_left.append(replace(draft_of([event], [event.template], start, event.end), kind="event"))
    return drafts_left


def events_of(drafts: Sequence[Draft]) -> list[Event]:
    """For a describer that sees only what it tells."""
    events = []
    for number, draft in enumerate(sorted(drafts, key=lambda draft: draft.start), 1):
        text = draft.templates[0]
        events.append(
            Event(number, draft.start, draft.end, text, text, people_in(text), "action", 2, False, draft.confidence)
        )
    return events


def unnoted(writing: Sequence[Reading], events: Sequence[Event]) -> list[Reading]:
    """The writing that matters, and that came while a chat describer noted none."""
    noted = union((event.start - NOTED_SECONDS, event.end) for event in events if event.kind == "writing")
    return [
        reading for reading in writing if reading.importance > 1 and not touching(noted, (reading.start, reading.start))
    ]


def with_readings(events: Sequence[Event], writing: Sequence[Reading]) -> list[Event]:
    last = max((event.id for event in events), default=0)
    written = (reading.event(number) for number, reading in enumerate(writing, last + 1))
    return sorted([*events, *written], key=lambda event: event.start)


def with_heirs(events: Sequence[Event], now: Callable[[str], str | None]) -> Iterator[Event]:
    """With each person as the user has edited them. As with lines, one about someone ignored is left out."""
    for event in events:
        heirs = {who: now(who) for who in event.people}
        if None not in heirs.values() and len(set(heirs.values())) == len(heirs):
            template = BLANK.sub(lambda tag: f"[{now(tag[1])}]", event.template)
            yield replace(event, template=template, people=people_in(template))


def worded(events: Sequence[Event], people: Mapping[str, Calling], mode: IdMode) -> list[Event]:
    wording = Wording(mode, people)
    return [replace(event, text=wording.say(event.template, event.start)[0]) for event in events]
