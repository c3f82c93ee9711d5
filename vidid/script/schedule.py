"""Sharing out the gaps: titles first, then the picture, and then room is made for the user's own lines."""

from collections.abc import Sequence
from dataclasses import replace

from vidid.english.grammar import count_words
from vidid.intervals import Interval, complement, overlap
from vidid.records import Draft, Occasion
from vidid.script.continuity import WRITING, Continuity
from vidid.script.lines import Line
from vidid.script.placement import BREATH_SECONDS, LEAD_SECONDS, Placement, place, place_with_pause, seconds_for, turns
from vidid.script.wording import Calling, Wording
from vidid.settings import Settings

TITLE_REACH_SECONDS = 3.0
"""A title that is spoken over may be read this much before or after it is shown."""


class Schedule:
    """Lines are timed as `--ids names` words them, its being the longest, so that the mode changes no time."""

    def __init__(
        self, people: dict[str, Calling], gaps: Sequence[Interval], duration: float, settings: Settings
    ) -> None:
        self._people, self._gaps, self._duration, self._settings = people, gaps, duration, settings
        self.left_out: list[Line] = []

    def lines(self, drafts: Sequence[Draft]) -> list[Line]:
        read = [(each.start, each.end) for each in drafts if each.kind == "text"]
        drafts = [d for d in drafts if d.wordings != [WRITING] or all(overlap((d.start, d.end), r) <= 0 for r in read)]
        drafts = sorted(drafts, key=lambda draft: (draft.start, draft.kind != "text"))
        lines = self._extended(drafts) if self._settings.extended else self._in_gaps(drafts)
        return sorted(lines, key=lambda line: line.start)

    def around(self, lines: Sequence[Line], own: Sequence[Line], removed: Sequence[Occasion]) -> list[Line]:
        """The model's lines are timed as if there were no edits, so that an edit moves only what is in its way."""

        def is_wanted(line: Line) -> bool:
            return not any(line.draft and each.holds(line.draft) for each in removed)

        self.left_out = list(filter(is_wanted, self.left_out))
        kept = list(own)
        displaced: list[Line] = []
        for line in filter(is_wanted, lines):
            in_the_way = any(overlap((line.start, line.end), (each.start, each.end)) > 0 for each in own)
            (displaced if in_the_way else kept).append(line)
        for line in displaced:
            assert line.draft
            span, seconds = (line.draft.start, line.draft.end), self._seconds(line.template, line.known_at)
            placed = place(span, [seconds], self._free(kept), 0.0, self._duration)
            if not placed and self._settings.extended:
                rooms = complement(((each.start, each.end) for each in kept), span)
                placed = place_with_pause(rooms[0], seconds, self._gaps) if rooms else None
            if placed:
                kept.append(replace(line, start=placed.start, end=placed.end, pause=placed.pause))
            else:
                self.left_out.append(line)
        return sorted(kept, key=lambda line: line.start)

    def _extended(self, drafts: Sequence[Draft]) -> list[Line]:
        """Each whole line within its own stretch, however long the film must wait."""
        story, told = Continuity(extended=True), []
        for draft in drafts:
            if templates := story.templates(draft):
                story.told(draft, templates[0])
                told.append((draft, templates[0]))
        return [
            _line(draft, template, place_with_pause(span, self._seconds(template, _known_at(draft)), self._gaps))
            for (draft, template), span in zip(told, turns([(d.start, d.end) for d, _ in told]), strict=True)
        ]

    def _in_gaps(self, drafts: Sequence[Draft]) -> list[Line]:
        story = Continuity(extended=False)
        lines: list[Line] = []
        for draft in (each for each in drafts if each.kind == "text"):
            lines += self._fit(draft, story, self._free(lines), 0.0, self._duration)
        free, free_from = self._free(lines), 0.0
        pictures = [each for each in drafts if each.kind == "picture"]
        for draft, following in zip(pictures, [*(each.start for each in pictures[1:]), self._duration], strict=False):
            for line in self._fit(draft, story, free, free_from, following):
                lines.append(line)
                free_from = line.end + BREATH_SECONDS
        return lines

    def _fit(
        self, draft: Draft, story: Continuity, gaps: Sequence[Interval], free_from: float, due: float
    ) -> list[Line]:
        if not (templates := story.templates(draft)):
            return []
        lengths = [self._seconds(each, _known_at(draft)) for each in templates]
        placed = place((draft.start, draft.end), lengths, gaps, free_from, due)
        if placed is None and draft.kind == "text":
            reach = (draft.start - TITLE_REACH_SECONDS, draft.end + TITLE_REACH_SECONDS)
            placed = place(reach, lengths, gaps, free_from, due)
        if placed is None:
            self.left_out.append(_line(draft, templates[0], Placement(0, draft.time, draft.time)))
            return []
        story.told(draft, templates[placed.wording])
        return [_line(draft, templates[placed.wording], placed)]

    def _free(self, lines: Sequence[Line]) -> list[Interval]:
        whole = (0.0, self._duration)
        taken = [(line.start - BREATH_SECONDS, line.end + BREATH_SECONDS) for line in lines]
        return complement([*complement(self._gaps, whole), *taken], whole)

    def _seconds(self, template: str, known_at: float) -> float:
        wording = Wording("names", self._people)
        wording.say(template, known_at)  # a label is longest once it has been introduced: "the first man"
        return seconds_for(count_words(wording.say(template, known_at)[0]), self._settings.wpm)


def _known_at(draft: Draft) -> float:
    """The earliest that its line can start."""
    return max(0.0, draft.start - LEAD_SECONDS)


def _line(draft: Draft, template: str, placed: Placement) -> Line:
    return Line(placed.start, placed.end, placed.pause, template, _known_at(draft), draft)
