"""Whether a script tells what its film needs. It goes by words and times, so it does not matter who wrote the lines."""

from collections.abc import Sequence
from dataclasses import dataclass

from vidid.english.content_words import content_words
from vidid.intervals import Interval, Nearby, complement
from vidid.ocr.letters import letters
from vidid.records import Description
from vidid.script.needs import MOST_WORDS, SAID_WITHIN_SECONDS, Film, Need, is_busy, words_said_near

NEAR_SECONDS = 8.0
"""A line may wait this long for a pause, or take one this much earlier, and still be about the same thing."""
COVERS_SECONDS = 2.0
"""A line on the picture stands for this much before and after it: a script should not fill every pause."""
RUN_LETTERS = 7
"""Fewer letters than this turn up in other words by chance."""
LEAD_INS = content_words("text title caption slide heading sign words reads appears credits legal copyright notice")
"""They announce a reading, and tell nothing of the picture."""


@dataclass
class _Line:
    start: float
    end: float
    text: str
    words: set[str]


class Telling:
    def __init__(self, script: Sequence[Description], film: Film) -> None:
        self._film = film
        self._writing = Nearby(film.writing)
        self._speech = Nearby(film.speech)
        lines = [_Line(line.start, line.end, line.text, content_words(line.text)) for line in script]
        self._lines = Nearby(lines)
        self._on_picture = Nearby(line for line in lines if not self._is_reading(line))

    def tells(self, need: Need) -> bool:
        if need.kind == "silence":
            return bool(self._on_picture.within(0, need.span)) and not self.busy_stretches(need)
        if need.kind == "figure":
            return self.has_line_near(need)
        near = self._words_near(need.span)
        if need.kind == "event":  # an action has many wordings, so one word in common is all that is asked
            return bool(need.words & near)
        if need.name:  # who has been named once need not be named again
            return need.name <= self._words_near((0, need.end))
        heard = words_said_near(need.span, self._speech.within(SAID_WITHIN_SECONDS, need.span))
        near |= self._run_together(need)
        return bool(need.words & near) and len(need.words & (near | heard)) >= MOST_WORDS * len(need.words)

    def has_line_near(self, need: Need) -> bool:
        """One that does more than read out writing."""
        return bool(self._on_picture.within(NEAR_SECONDS, need.span))

    def busy_stretches(self, silence: Need) -> list[Interval]:
        """Its parts in which much happens and nothing is told."""
        lines = self._on_picture.within(COVERS_SECONDS, silence.span)
        covered = [(line.start - COVERS_SECONDS, line.end + COVERS_SECONDS) for line in lines]
        return [span for span in complement(covered, silence.span) if is_busy(span, self._film.changes)]

    def _words_near(self, span: Interval) -> set[str]:
        return {word for line in self._lines.within(NEAR_SECONDS, span) for word in line.words}

    def _run_together(self, need: Need) -> set[str]:
        """The reader may miss a space: "Openmovie" is told by "open movie"."""
        told = letters(" ".join(line.text for line in self._lines.within(NEAR_SECONDS, need.span)))
        return {word for word in need.words if len(word) >= RUN_LETTERS and word in told}

    def _is_reading(self, line: _Line) -> bool:
        blocks = self._writing.within(NEAR_SECONDS, (line.start, line.end))
        written = content_words(" ".join(block.text for block in blocks if not block.needs_eyes))
        return line.words <= written | LEAD_INS
