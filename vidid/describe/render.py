"""From drafts to the script. No model is used, so a new name or pace costs nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

from vidid.describe.fitting import BREATH_SECONDS, place, place_with_pause, seconds_for
from vidid.describe.wording import Wording, people_in
from vidid.english.grammar import count_words
from vidid.intervals import Interval
from vidid.records import Description, Draft, Omitted, Person, Track
from vidid.settings import Settings

REPEAT_SECONDS = 20.0
"""The same thing is not said again this soon."""
POSTURES = {"stand", "sit", "lie", "walk"}


@dataclass(frozen=True)
class Line:
    draft: Draft
    templates: list[str]


def identify(
    drafts: Sequence[Draft], tracks: Sequence[Track], people: Sequence[Person]
) -> tuple[list[Line], dict[str, str]]:
    """The drafts with ids in their blanks, and each id's label.

    Someone without a face is the same someone only while line after line of one shot sees them alike.
    """
    person_of = {track.id: track.person for track in tracks}
    labels = {person.id: person.label for person in people}
    lines: list[Line] = []
    strangers, previous = 0, None
    for draft in drafts:
        ids, current = [], None
        for blank in draft.blanks:
            person = person_of.get(blank.track) if blank.track else None
            if person is None:
                current = (draft.shot, blank.seen)
                strangers += current != previous
                person = f"UNSEEN{strangers}"
                labels[person] = f"the {blank.seen}"
            ids.append(f"[{person}]")
        previous = current
        lines.append(Line(draft, [wording.format(*ids) for wording in draft.wordings]))
    return lines, labels


def render(
    lines: Sequence[Line],
    labels: dict[str, str],
    gaps: Sequence[Interval],
    duration: float,
    settings: Settings,
) -> tuple[list[Description], list[Omitted]]:
    """Lines are timed as `--ids names` words them, its being the longest, so that the mode changes no time."""
    longest, wording = Wording("names", labels), Wording(settings.ids, labels)
    script: list[Description] = []
    omitted: list[Omitted] = []
    said: Line | None = None
    for index, line in enumerate(lines):
        draft = line.draft
        if said and _repeats(line, said, settings.extended):
            continue
        next_start = lines[index + 1].draft.start if index + 1 < len(lines) else duration
        free_from = script[-1].end + BREATH_SECONDS if script else 0.0
        lengths = [seconds_for(count_words(longest.preview(each)), settings.wpm) for each in line.templates]
        span = (draft.start, draft.end)
        if settings.extended:  # the whole line, within its own stretch, however long the film must wait
            placed = place_with_pause(span, lengths[0], gaps, script[-1].end if script else 0.0, draft.end)
        elif found := place(span, lengths, gaps, free_from, next_start):
            placed = found
        else:
            omitted.append(Omitted(draft.time, wording.preview(line.templates[0])))
            continue
        said, template = line, line.templates[placed.wording]
        longest.say(template)
        script.append(
            Description(
                id=len(script) + 1,
                start=placed.start,
                end=placed.end,
                text=wording.say(template),
                template=template,
                people=people_in(template),
                confidence=draft.confidence,
                origin="model",
                pause=placed.pause,
            )
        )
    return script, omitted


def _repeats(line: Line, said: Line, extended: bool) -> bool:
    if extended and line.draft.shot != said.draft.shot:
        return False
    return _gist(line) == _gist(said) and line.draft.time - said.draft.time < REPEAT_SECONDS


def _gist(line: Line) -> list[str]:
    """Who, and the verb. Standing in a room is no news after standing by a wall, but holding a new thing is."""
    words = line.templates[-1].rstrip(".").split()
    posture = next((k for k, word in enumerate(words) if word.removesuffix("s") in POSTURES), len(words))
    return words[: posture + 1]
