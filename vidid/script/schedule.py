"""Sharing out the gaps: all the model's lines at once, and then room is made for the user's own lines."""

from collections.abc import Sequence
from dataclasses import replace

from vidid.english.grammar import count_words
from vidid.intervals import Interval, complement, overlap, spans, touching, union
from vidid.records import Draft
from vidid.script.continuity import Continuity
from vidid.script.lines import Line
from vidid.script.placement import (
    BREATH_SECONDS,
    LEAD_SECONDS,
    Claim,
    Placement,
    fit,
    place_with_pause,
    seconds_for,
    turns,
)
from vidid.script.wording import Calling, Wording
from vidid.settings import Settings

TITLE_REACH_SECONDS = 3.0
"""A title that is spoken over may be read this much before or after it is shown."""
WRITTEN_REACH_SECONDS = 1.5
"""The same for a chat describer's line, whose writer counts words only roughly."""
READING_WORTH = {1: 1.0, 2: 2.0, 3: 4.0}
"""By importance, beside about 1 for a line on the picture."""
PROMPT_SECONDS = 2.0
"""If the film can wait, a reading starts within this time of its writing."""
TOUCHING_SECONDS = 0.02
"""Lines that overlap by no more than this only touch: their times have been rounded."""


class Schedule:
    """Lines are timed as `--ids names` words them, its being the longest, so that the mode changes no time."""

    def __init__(
        self, people: dict[str, Calling], gaps: Sequence[Interval], duration: float, settings: Settings
    ) -> None:
        self._people, self._gaps, self._duration, self._settings = people, gaps, duration, settings
        self.left_out: list[Line] = []

    def lines(self, drafts: Sequence[Draft], spare: Sequence[Draft] = ()) -> list[Line]:
        if self._settings.extended:
            drafts = [*drafts, *spare]
        else:
            self.left_out += (_line(draft, draft.templates[0], Placement(0, draft.time, draft.time)) for draft in spare)
        drafts = sorted(drafts, key=lambda draft: (draft.start, draft.kind != "text"))
        lines = self._extended(drafts) if self._settings.extended else self._in_gaps(drafts)
        return sorted(lines, key=lambda line: line.start)

    def around(self, lines: Sequence[Line], own: Sequence[Line]) -> list[Line]:
        """The user's lines and the model's, of which only those that are in the way are moved."""
        taken = union(spans(own))
        kept = list(own)
        displaced: list[Line] = []
        for line in lines:
            span = (line.start, line.end)
            in_the_way = any(overlap(span, other) > TOUCHING_SECONDS for other in touching(taken, span))
            (displaced if in_the_way else kept).append(line)
        for line in displaced:
            assert line.draft
            span, seconds = (line.draft.start, line.draft.end), self._seconds(line.template, line.known_at)
            (placed,) = fit([Claim(span, [seconds])], self._free(kept))
            if not placed and self._settings.extended and not _is_aside(line.draft):
                rooms = complement(((each.start, each.end) for each in kept), span)
                placed = place_with_pause(rooms[0], seconds, self._gaps) if rooms else None
            if placed:
                kept.append(replace(line, start=placed.start, end=placed.end, pause=placed.pause))
            else:
                self.left_out.append(line)
        return sorted(kept, key=lambda line: (line.start, line.id))

    def _extended(self, drafts: Sequence[Draft]) -> list[Line]:
        """Each whole line within its own stretch, however long the film must wait. Asides get what room is left."""
        story, told = Continuity(extended=True), []
        for draft in drafts:
            if templates := story.templates(draft):
                told.append((draft, templates[0]))
        main = [(draft, template) for draft, template in told if not _is_aside(draft)]
        lines = []
        for (draft, template), span in zip(main, turns([(draft.start, draft.end) for draft, _ in main]), strict=True):
            latest = span[0] + PROMPT_SECONDS if draft.kind == "text" else span[1]
            seconds = self._seconds(template, _known_at(draft))
            lines.append(_line(draft, template, place_with_pause(span, seconds, self._gaps, latest)))
        asides = [draft for draft, _ in told if _is_aside(draft)]
        claims = [self._claim(draft, draft.templates) for draft in asides]
        for draft, placed in zip(asides, fit(claims, self._free(lines)), strict=True):
            if placed:
                lines.append(_line(draft, draft.templates[placed.wording], placed))
            else:
                self.left_out.append(_line(draft, draft.templates[0], Placement(0, draft.time, draft.time)))
        return lines

    def _in_gaps(self, drafts: Sequence[Draft]) -> list[Line]:
        """A line that finds no room may have been the one to set a place, so the rest are worded and fitted again."""
        while True:
            story = Continuity(extended=False)
            worded = [(draft, templates) for draft in drafts if (templates := story.templates(draft))]
            fitted = list(zip(worded, fit([self._claim(*each) for each in worded], self._gaps), strict=True))
            lost = [(draft, templates[0]) for (draft, templates), placed in fitted if placed is None]
            if not lost:
                return [
                    _line(draft, templates[placed.wording], placed) for (draft, templates), placed in fitted if placed
                ]
            self.left_out += (_line(draft, text, Placement(0, draft.time, draft.time)) for draft, text in lost)
            gone = {id(draft) for draft, _ in lost}
            drafts = [draft for draft in drafts if id(draft) not in gone]

    def _claim(self, draft: Draft, templates: Sequence[str]) -> Claim:
        span, lengths = (draft.start, draft.end), [self._seconds(each, _known_at(draft)) for each in templates]
        if draft.events:
            return Claim(span, lengths, draft.importance, WRITTEN_REACH_SECONDS)
        if draft.kind == "text":
            return Claim(span, lengths, READING_WORTH[draft.importance], TITLE_REACH_SECONDS)
        return Claim(span, lengths, 0.5 + draft.confidence)

    def _free(self, lines: Sequence[Line]) -> list[Interval]:
        whole = (0.0, self._duration)
        taken = [(line.start - BREATH_SECONDS, line.end + BREATH_SECONDS) for line in lines]
        return complement([*complement(self._gaps, whole), *taken], whole)

    def _seconds(self, template: str, known_at: float) -> float:
        wording = Wording("names", self._people)
        wording.say(template, known_at)  # a label is longest once it has been introduced: "the first man"
        return seconds_for(count_words(wording.say(template, known_at)[0]), self._settings.wpm)


def _is_aside(draft: Draft) -> bool:
    """Whether it is not worth a pause, as credits and legal text are not."""
    return draft.kind == "text" and draft.importance == 1


def _known_at(draft: Draft) -> float:
    """The earliest that its line can start."""
    return max(0.0, draft.start - LEAD_SECONDS)


def _line(draft: Draft, template: str, placed: Placement) -> Line:
    return Line(placed.start, placed.end, placed.pause, template, _known_at(draft), draft)
