"""From drafts to the script. No model is used, so a new name or pace costs nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

from vidid.intervals import Interval
from vidid.records import Description, Draft, Occasion, Omitted, Provenance
from vidid.script.lines import Line
from vidid.script.pronouns import Pronouns
from vidid.script.schedule import Schedule
from vidid.script.wording import Calling, Wording, people_in
from vidid.settings import Settings

RESTORED_SECONDS = 10.0
"""A line without room is no longer listed once the user has put it in this near to its time."""


@dataclass
class Script:
    lines: list[Description]
    omitted: list[Omitted]
    provenances: list[Provenance]


def render(
    drafts: Sequence[Draft],
    people: dict[str, Calling],
    gaps: Sequence[Interval],
    duration: float,
    settings: Settings,
    own: Sequence[Line] = (),
    removed: Sequence[Occasion] = (),
    spare: Sequence[Draft] = (),
) -> Script:
    """`own` are the user's lines, and `removed` the occasions on which they want none of the model's.

    `spare` drafts are spoken only if the film may be paused for them.
    """
    timing = Schedule(people, gaps, duration, settings)
    lines = timing.around(timing.lines(drafts, spare), own, removed)
    wording, script = Wording(settings.ids, people), Script([], [], [])
    pronouns = Pronouns(people)
    for number, line in enumerate(lines, 1):
        fixed = pronouns.of(line) if settings.ids == "names" else []
        text, words = wording.say(line.template, line.known_at, line.fixed or fixed)
        script.provenances.append(Provenance(words, line.occasion))
        script.lines.append(
            Description(
                id=number,
                start=line.start,
                end=line.end,
                text=text,
                template=line.template,
                people=people_in(line.template),
                confidence=line.draft.confidence if line.draft else 1.0,
                origin="model" if line.draft else "user",
                pause=line.pause,
            )
        )
    for line in sorted(timing.left_out, key=lambda line: line.start):
        text = Wording(settings.ids, people).say(line.template, line.known_at)[0]
        if not any(
            x.origin == "user" and x.text == text and abs(x.start - line.start) < RESTORED_SECONDS for x in script.lines
        ):
            script.omitted.append(Omitted(line.start, text))
    return script
