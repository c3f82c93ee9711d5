"""A filled script, in words and in each output format."""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from vidid.errors import UsageError
from vidid.fillin.blanks import Line
from vidid.fillin.filling import Answer
from vidid.fillin.scripts import Script
from vidid.records import Description, FilledBlank, FilledLine
from vidid.script.formats import write
from vidid.script.formats.rows import Programme
from vidid.script.wording import Calling, Wording
from vidid.settings import IdMode


@dataclass(frozen=True)
class Filled:
    script: Script
    lines: list[FilledLine]

    def _words(self) -> list[list[str]]:
        return [[line.text[slice(*blank.span)] for blank in line.blanks] for line in self.lines]

    def written(self, wanted: str | None, programme: Programme | None = None) -> str:
        """In the format that it came in, unless another is wanted."""
        if wanted == "jsonl":
            return msgspec.json.Encoder().encode_lines(self.lines).decode()
        if wanted == "lsmdc":
            ids = (",".join(f"[{words}]" for words in each) or "_" for each in self._words())
            rows = enumerate(zip(self.script.clips, ids, strict=True), 1)
            return "".join(f"{clip or number}\t{each}\n" for number, (clip, each) in rows)
        wanted = wanted or self.script.format
        # A cue sheet is written anew: its cells need quoting, and its word counts have changed.
        if wanted == self.script.format and wanted != "csv":
            return self.script.filled(self._words())
        timed = [
            (x.start, x.end, x.text, p)
            for x, p in zip(self.lines, self.script.pauses, strict=True)
            if x.start is not None and x.end is not None
        ]
        if len(timed) < len(self.lines):
            return "".join(f"{' '.join(line.text.split())}\n" for line in self.lines)
        return write(
            wanted, [Description(0, a, b, text, text, [], 1.0, "user", p) for a, b, text, p in timed], programme
        )


def check_format(script: Script, wanted: str | None) -> None:
    if wanted in {"srt", "vtt", "csv", "dapt"} and any(line.start is None or line.end is None for line in script.lines):
        raise UsageError(f"the script has no times, so it cannot be written as {wanted}. Use txt or jsonl.")


def worded(
    lines: Sequence[Line], answers: Sequence[Sequence[Answer]], mode: IdMode, people: dict[str, Calling]
) -> list[FilledLine]:
    wording, filled = Wording(mode, people), []
    for line, own in zip(lines, answers, strict=True):
        text, *rest = line.pieces
        blanks = []
        for answer, after in zip(own, rest, strict=True):
            words = wording.call(answer.person, text, line.start or 0.0)
            blanks.append(FilledBlank((len(text), len(text) + len(words)), answer.person, answer.confidence))
            text += words + after
        wording.end_line()
        filled.append(FilledLine(line.start, line.end, text, blanks))
    return filled
