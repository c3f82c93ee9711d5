"""From drafts to the script. No model is used, so a new name or pace costs nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

from vidid.english.grammar import FEMALE_NOUNS, MALE_NOUNS, capitalised
from vidid.intervals import Interval
from vidid.records import Description, Draft, Occasion, Omitted, Provenance
from vidid.script.lines import Line
from vidid.script.schedule import Schedule
from vidid.script.wording import Calling, Wording, people_in
from vidid.settings import Settings

PRONOUN_SECONDS = 10.0
"""After longer than this, a listener has forgotten who "she" would be."""
RESTORED_SECONDS = 10.0
"""A line without room is no longer listed once the user has put it in this near to its time."""
PRONOUN_RUN = 3
"""After this many in a row, the person is called by name or label again."""
PRONOUNS = dict.fromkeys(MALE_NOUNS, "He") | dict.fromkeys(FEMALE_NOUNS, "She")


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
    pronouns_running = 0
    for number, (before, line) in enumerate(zip([None, *lines], lines, strict=False), 1):
        pronoun = _pronoun(line, before, people) if settings.ids == "names" and pronouns_running < PRONOUN_RUN else None
        pronouns_running = pronouns_running + 1 if pronoun else 0
        text, words = wording.say(line.template, line.known_at, line.fixed or [pronoun])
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


def _pronoun(line: Line, before: Line | None, people: dict[str, Calling]) -> str | None:
    """Where a chat describer allows it. Otherwise only for the one person of the line before, if a man or woman."""
    who = people_in(line.template)
    if not (who and line.draft and before and before.draft and line.template.startswith(f"[{who[0]}] ")):
        return None
    if line.draft.start - before.draft.end > PRONOUN_SECONDS:
        return None
    if people[who[0]].name and before.known_at < people[who[0]].named_from <= line.known_at:
        return None  # the listener has yet to hear whose name that was
    if line.draft.events:
        is_clear = line.draft.follows == before.draft.time and who[0] in people_in(before.template)
        return capitalised(line.draft.pronoun) if is_clear and line.draft.pronoun else None
    if len(who) != 1 or people_in(before.template) != who:
        return None
    return next((PRONOUNS[word] for word in people[who[0]].label.split() if word in PRONOUNS), None)
