"""Whether a script tells what its film needs. It goes by words and times, so it does not matter who wrote the lines."""

from collections.abc import Sequence

from vidid.english.content_words import content_words
from vidid.intervals import Interval, complement, overlap
from vidid.ocr.letters import letters
from vidid.records import Description
from vidid.script.needs import MOST_WORDS, Film, Need, is_busy, words_said_near

NEAR_SECONDS = 8.0
"""A line may wait this long for a pause, or take one this much earlier, and still be about the same thing."""
COVERS_SECONDS = 2.0
"""A line on the picture stands for this much before and after it: a script should not fill every pause."""
RUN_LETTERS = 7
"""Fewer letters than this turn up in other words by chance."""
LEAD_INS = content_words("text title caption slide heading sign words reads appears credits legal copyright notice")
"""They announce a reading, and tell nothing of the picture."""


class Telling:
    def __init__(self, script: Sequence[Description], film: Film) -> None:
        self._film, self._script = film, script
        self._lines = [((line.start, line.end), content_words(line.text)) for line in script]
        self._on_picture = [(span, words) for span, words in self._lines if not self._is_reading(span, words)]

    def tells(self, need: Need) -> bool:
        if need.kind == "silence":
            is_broken = any(overlap(need.span, span) > 0 for span, _ in self._on_picture)
            return is_broken and not self.busy_stretches(need)
        if need.kind == "figure":
            return self.has_line_near(need)
        near = {word for span, words in self._lines if _is_near(need.span, span) for word in words}
        if need.kind == "event":  # an action has many wordings, so one word in common is all that is asked
            return bool(need.words & near)
        if need.name:  # who has been named once need not be named again
            so_far = {word for span, words in self._lines if span[0] < need.end + NEAR_SECONDS for word in words}
            return need.name <= so_far
        heard = words_said_near(need.span, self._film.speech)
        near |= self._run_together(need)
        return bool(need.words & near) and len(need.words & (near | heard)) >= MOST_WORDS * len(need.words)

    def has_line_near(self, need: Need) -> bool:
        """One that does more than read out writing."""
        return any(_is_near(need.span, span) for span, _ in self._on_picture)

    def busy_stretches(self, silence: Need) -> list[Interval]:
        """Its parts in which much happens and nothing is told."""
        covered = [(start - COVERS_SECONDS, end + COVERS_SECONDS) for (start, end), _ in self._on_picture]
        return [span for span in complement(covered, silence.span) if is_busy(span, self._film.changes)]

    def _run_together(self, need: Need) -> set[str]:
        """The reader may miss a space: "Openmovie" is told by "open movie"."""
        told = letters(" ".join(line.text for line in self._script if _is_near(need.span, (line.start, line.end))))
        return {word for word in need.words if len(word) >= RUN_LETTERS and word in told}

    def _is_reading(self, span: Interval, words: set[str]) -> bool:
        blocks = [block for block in self._film.writing if _is_near(span, (block.start, block.end))]
        written = content_words(" ".join(block.text for block in blocks if not block.needs_eyes))
        return words <= written | LEAD_INS


def _is_near(first: Interval, second: Interval) -> bool:
    return overlap(first, second) > -NEAR_SECONDS
