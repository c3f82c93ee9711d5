"""A chat model judges a script's lines beside the frames. It shares nothing with a describer but the way of asking."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import resources

from msgspec import Struct

from vidid.chat.asking import Asker
from vidid.chat.requests import Picture, Request
from vidid.chat.sheets import Cell, fitted, sheets
from vidid.chat.texts import dialogue_in, section, timed
from vidid.clock import clock
from vidid.intervals import overlap
from vidid.media.stills import Stills
from vidid.metrics.script import Judgement, MainEvent
from vidid.records import Description
from vidid.store.location import video_of
from vidid.view import Index

GROUP_SECONDS = 30.0
"""Lines that start within this time are judged together."""
BEFORE_SECONDS, AFTER_SECONDS = 5.0, 4.0
"""Of film shown around each line."""
FRAME_SECONDS, FRAME_SIDE = 0.75, 428
EARLIER_LINES, DIALOGUE_SECONDS = 8, 40.0


class Verdict(Struct):
    line: int
    reason: str
    true: bool
    wrong_person: bool
    filler: bool
    tells: list[int]


class Verdicts(Struct):
    verdicts: list[Verdict]


@dataclass(frozen=True)
class Judge:
    index: Index
    events: Sequence[MainEvent]
    script: Sequence[Description]

    def judge(self, lines: Sequence[Description], asker: Asker) -> list[Judgement]:
        """`lines` are those of the script that are to be judged."""
        groups = list(_groups(lines))
        stills = Stills(video_of(self.index.path, self.index.manifest.source))
        answers = asker.ask("judge", "Judging the lines", [self._request(group, stills) for group in groups])
        judgements = []
        for group, answer in zip(groups, answers, strict=True):
            for verdict in answer.verdicts if answer else ():
                line = group[verdict.line - 1]
                tells = [self.events[number - 1].start for number in verdict.tells]
                is_true = verdict.true and not verdict.wrong_person
                judgements.append(
                    Judgement(
                        line.start, line.text, is_true, verdict.filler, tells, verdict.wrong_person, verdict.reason
                    )
                )
        return judgements

    def _request(self, lines: Sequence[Description], stills: Stills) -> Request[Verdicts]:
        index, shots = self.index, self.index.shots
        times = _frame_times(lines, shots[-1].end)
        span = (times[0], times[-1])
        cells = [Cell(f"{time:.1f} s", partial(stills.at, time)) for time in times]
        size = fitted(index.folder.picture(shots[0].keyframes[0].thumbnail).size, FRAME_SIDE)
        events = {
            k: event
            for k, event in enumerate(self.events, 1)
            if overlap(span, (event.start, event.end)) > -BEFORE_SECONDS
        }
        earlier = [line for line in self.script if line.start < lines[0].start][-EARLIER_LINES:]
        parts: list[str | Picture] = [
            *sheets(index.manifest.source.fingerprint, cells, size),
            section(
                "The main events", (f"{k}. {timed(event.start, event.end, event.text)}" for k, event in events.items())
            ),
            section("Dialogue", dialogue_in((span[0] - DIALOGUE_SECONDS, span[1]), index.dialogue)),
            section("The lines before", (timed(line.start, line.end, line.text) for line in earlier)),
            section("The lines to judge", (f"{k}. {timed(x.start, x.end, x.text)}" for k, x in enumerate(lines, 1))),
        ]
        instructions = (resources.files("vidid.metrics") / "judge.txt").read_text("utf-8").strip()
        about = f"the lines from {clock(lines[0].start)}"
        fault = partial(_fault, len(lines), set(events))
        return Request(f"judge-{round(lines[0].start):05}", about, instructions, parts, Verdicts, fault)


def _groups(lines: Sequence[Description]) -> Iterator[list[Description]]:
    group: list[Description] = []
    for line in sorted(lines, key=lambda line: line.start):
        if group and line.start - group[0].start > GROUP_SECONDS:
            yield group
            group = []
        group.append(line)
    if group:
        yield group


def _frame_times(lines: Sequence[Description], duration: float) -> list[float]:
    steps: set[int] = set()
    for line in lines:
        first, last = (
            min(max(time, 0.0), duration) for time in (line.start - BEFORE_SECONDS, line.end + AFTER_SECONDS)
        )
        steps.update(range(math.floor(first / FRAME_SECONDS), math.floor(last / FRAME_SECONDS) + 1))
    return [step * FRAME_SECONDS for step in sorted(steps)]


def _fault(lines: int, events: set[int], answer: Verdicts) -> str | None:
    if sorted(verdict.line for verdict in answer.verdicts) != list(range(1, lines + 1)):
        return f"it must have one verdict for each of the lines 1 to {lines}"
    unknown = [number for verdict in answer.verdicts for number in verdict.tells if number not in events]
    return f"no event has the number {unknown[0]}" if unknown else None
