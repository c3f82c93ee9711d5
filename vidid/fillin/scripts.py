"""A user's script with blanks: its lines, and the same file with the blanks filled and all else untouched.

Each blank in the file is marked before the format's own parser reads it. The marks that come through in a
line's text are the blanks; a SOMEONE in a note or a speaker tag does not, and is left as it was.
"""

import html
import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, groupby
from pathlib import Path

from vidid.fillin.blanks import PRONOUNS, UNKNOWN, Line, blank_pattern
from vidid.media.text import read_text
from vidid.records import Span
from vidid.script.formats import parse_script
from vidid.script.formats.rows import Row
from vidid.script.formats.srt import inert

OPEN, MIDDLE, CLOSE = "\ufdd0", "\ufdd1", "\ufdd2"
"""Unicode keeps these for a program's internal use, so no text has them."""
MARKED = re.compile(f"{OPEN}(.*?){MIDDLE}([0-9]+){CLOSE}")
LSMDC_CLIP = re.compile(r"(.*)_(?:\d\d\.){3}\d+-(?:\d\d\.){3}\d+")

ESCAPES: dict[str, Callable[[str], str]] = {
    "srt": inert,
    "vtt": lambda words: html.escape(words, quote=False),
    "dapt": html.escape,
    "jsonl": lambda words: json.dumps(words, ensure_ascii=False)[1:-1],
}


@dataclass(frozen=True)
class Script:
    format: str
    lines: list[Line]
    clips: list[str | None]
    """LSMDC's id of each line."""
    pauses: list[float]
    marked: str
    marks: list[list[int]]
    """For each line, the mark of each blank."""

    def films(self) -> Iterator[list[Line]]:
        """One LSMDC file holds many films, and no set runs from one into the next."""
        names = (clip and LSMDC_CLIP.sub(r"\1", clip) for clip in self.clips)
        for _, pairs in groupby(zip(names, self.lines, strict=True), key=lambda pair: pair[0]):
            yield [line for _, line in pairs]

    def filled(self, words: Sequence[Sequence[str]]) -> str:
        escape = ESCAPES.get(self.format, str)
        by_mark = {
            m: escape(w)
            for marks, each in zip(self.marks, words, strict=True)
            for m, w in zip(marks, each, strict=True)
        }
        return MARKED.sub(lambda found: by_mark.get(int(found[2]), found[1]), self.marked)


def read_script(
    path: Path,
    pronouns: bool = False,
    encoding: str | None = None,
    notice: Callable[[str], None] = lambda message: None,
) -> Script:
    numbers = count()
    marked = blank_pattern(pronouns).sub(
        lambda b: f"{OPEN}{b[0]}{MIDDLE}{next(numbers)}{CLOSE}", read_text(path, encoding, notice)
    )
    script_format, rows = parse_script(marked, path)
    lines = [_line(row) for row in rows]
    marks = [[int(found[2]) for found in MARKED.finditer(row.text)] for row in rows]
    return Script(script_format, lines, [row.clip for row in rows], [row.pause for row in rows], marked, marks)


def _line(row: Row) -> Line:
    text, *parts = MARKED.split(row.text)
    spans: list[Span] = []
    for word, after in zip(parts[::3], parts[2::3], strict=True):
        spans.append((len(text), len(text) + len(word)))
        text += word + after
    genders = tuple(PRONOUNS.get(word.lower(), UNKNOWN) for word in parts[::3])
    return Line(text, tuple(spans), genders, row.start, row.end)
