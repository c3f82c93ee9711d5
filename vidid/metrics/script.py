"""How good a script is: the share of the main events that it tells, and the share of its lines that are true.

Either is easily gamed alone. Both need a judge who has seen the frames, so a line with no judgement counts for neither.
"""

from collections.abc import Sequence

from msgspec import Struct

from vidid.intervals import Interval, overlap
from vidid.records import Description

BESIDE_SECONDS = 1.5
"""An event this near to a gap could have been told."""
MOVED_SECONDS = 2.0
"""A judgement still holds for a line that has moved by less."""


class MainEvent(Struct):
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
    wrong_person: bool = False
    reason: str = ""


class ScriptScore(Struct):
    """Shares are in percent, and None where there is nothing to count."""

    events: int
    told: float | None
    lines: int
    true: float | None
    wrong_person: float | None
    fillers: float | None
    judged: int
    auc: float | None
    """The chance that a true line has a higher confidence than a false one."""


def score_script(
    events: Sequence[MainEvent],
    lines: Sequence[Description],
    judgements: Sequence[Judgement],
    gaps: Sequence[Interval] | None,
) -> ScriptScore:
    """With `gaps`, only the events in or beside one count."""
    judged = [(line, verdict) for line in lines if (verdict := judgement_of(line, judgements))]
    verdicts = [verdict for _, verdict in judged]
    told = {start for verdict in verdicts if verdict.true for start in verdict.tells}
    if gaps is not None:
        events = [x for x in events if any(overlap(gap, (x.start, x.end)) > -BESIDE_SECONDS for gap in gaps)]
    right = [line.confidence for line, verdict in judged if verdict.true]
    wrong = [line.confidence for line, verdict in judged if not verdict.true]
    return ScriptScore(
        events=len(events),
        told=_percent([event.start in told for event in events]) if judged or not lines else None,
        lines=len(lines),
        true=_percent([verdict.true for verdict in verdicts]),
        wrong_person=_percent([verdict.wrong_person for verdict in verdicts]),
        fillers=_percent([verdict.filler for verdict in verdicts]),
        judged=len(judged),
        auc=_percent([(a > b) + (a == b) / 2 for a in right for b in wrong]),
    )


def judgement_of(line: Description, judgements: Sequence[Judgement]) -> Judgement | None:
    own = (verdict for verdict in judgements if verdict.text == line.text)
    return next((verdict for verdict in own if abs(verdict.start - line.start) < MOVED_SECONDS), None)


def _percent(marks: Sequence[float]) -> float | None:
    return round(100 * sum(marks) / len(marks), 1) if marks else None
