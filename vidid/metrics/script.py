"""How good a script is: the share of the main events told, and the shares of its lines that are true or filler.

Either of the first two is easily gamed alone. Truth needs a judge who has seen the frames. Without judgements, a line
tells an event, and counts as true, if it is spoken at the time, has its verb, and has no noun that it lacks.
"""

import re
from collections.abc import Sequence

from msgspec import Struct

from vidid.describe.phrasing import is_person, nouns, stem, verb_at
from vidid.intervals import Interval, overlap
from vidid.records import Description

BESIDE_SECONDS = 1.5
"""An event this near to a gap could have been told, and a line this near to an event may be of it."""
FILLER_VERBS = frozenset({"be", "is", "are", "look", "stare", "gaze", "change", "come"})


class Event(Struct):
    start: float
    end: float
    text: str


class Judgement(Struct):
    """Of the line with this start and text."""

    start: float
    text: str
    true: bool
    filler: bool = False
    """Whether it has no event, no new place and no new person."""
    tells: list[float] = []
    """The starts of the events that it tells."""


class ScriptScore(Struct):
    """Shares are in percent, and None where there is nothing to count."""

    events: int
    told: float | None
    lines: int
    true: float | None
    fillers: float | None
    judged: int
    """Lines that had a judgement. The others were matched by their words."""
    auc: float | None
    """The chance that a true line has a higher confidence than a false one."""


def score_script(
    events: Sequence[Event],
    lines: Sequence[Description],
    judgements: Sequence[Judgement],
    gaps: Sequence[Interval] | None,
) -> ScriptScore:
    verdicts, judged = verdicts_on(events, lines, judgements)
    return summarised(tellable(events, verdicts, gaps), list(zip(lines, verdicts, strict=True)), judged)


def verdicts_on(
    events: Sequence[Event], lines: Sequence[Description], judgements: Sequence[Judgement]
) -> tuple[list[Judgement], int]:
    given = [
        next((each for each in judgements if each.text == line.text and abs(each.start - line.start) < 2), None)
        for line in lines
    ]
    return [own or _by_words(line, events) for own, line in zip(given, lines, strict=True)], sum(map(bool, given))


def tellable(
    events: Sequence[Event], verdicts: Sequence[Judgement], gaps: Sequence[Interval] | None
) -> list[tuple[Event, bool]]:
    """The events in or beside a gap, and whether a true line tells each."""
    told = {start for each in verdicts if each.true for start in each.tells}
    return [
        (each, each.start in told)
        for each in events
        if gaps is None or any(overlap(gap, (each.start, each.end)) > -BESIDE_SECONDS for gap in gaps)
    ]


def summarised(
    events: Sequence[tuple[Event, bool]], lines: Sequence[tuple[Description, Judgement]], judged: int
) -> ScriptScore:
    right, wrong = ([line.confidence for line, each in lines if each.true == truth] for truth in (True, False))
    auc = _percent([(a > b) + (a == b) / 2 for a in right for b in wrong])
    told, true = _percent([each for _, each in events]), _percent([each.true for _, each in lines])
    return ScriptScore(len(events), told, len(lines), true, _percent([each.filler for _, each in lines]), judged, auc)


def _percent(marks: Sequence[float]) -> float | None:
    return round(100 * sum(marks) / len(marks), 1) if marks else None


def _by_words(line: Description, events: Sequence[Event]) -> Judgement:
    words = re.findall(r"[\w'-]+", line.text.lower().rpartition(", ")[2])
    verb = "is" if (place := verb_at(words)) is None else stem(words[place])
    things = {stem(words[k]) for k in nouns(words) if not is_person(words[k])}
    near = {
        each.start: {stem(word) for word in re.findall(r"[\w'-]+", each.text.lower())}
        for each in events
        if overlap((line.start, line.end), (each.start, each.end)) > -BESIDE_SECONDS
    }
    tells = [start for start, own in near.items() if (verb in own or (things and place is None)) and things <= own]
    return Judgement(line.start, line.text, bool(tells), verb in FILLER_VERBS and not (things or tells), tells)
