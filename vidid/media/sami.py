"""SAMI. FFmpeg and pysubs2 run a file's languages together, and take a speaker's name for words."""

import re
from collections import defaultdict
from html.parser import HTMLParser
from itertools import pairwise

from vidid.media.sidecars import in_language
from vidid.media.timed_text import ENDLESS_SECONDS
from vidid.records import Cue


def read_sami(text: str, language: str) -> list[Cue]:
    """Each language is a class of paragraphs. Without this language, the first is read."""
    parser = _Parser()
    parser.feed(text)
    parser.close()
    declared = re.findall(r"\.([\w-]+)\s*\{[^}]*?\blang\s*:\s*([\w-]+)", text, re.IGNORECASE)
    wanted = [name.lower() for name, tag in declared if in_language(tag, language)]
    track = next((name for name in [*wanted, *parser.tracks] if name and name in parser.tracks), "")
    cues = sorted(parser.tracks[track] + (parser.tracks[""] if track else []), key=lambda cue: cue.start)
    starts = sorted({cue.start for cue in cues})
    following = dict(pairwise(starts))
    for cue in cues:
        cue.end = following.get(cue.start, cue.start + ENDLESS_SECONDS)
    return cues


class _Parser(HTMLParser):
    """A paragraph stays until its class has another, which may be empty. One whose id is Source names the speaker."""

    def __init__(self) -> None:
        super().__init__()
        self.tracks: dict[str, list[Cue]] = defaultdict(list)
        self._speakers: dict[str, Cue] = {}
        self._paragraph: Cue | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: (value or "").lower() for name, value in attrs}
        if tag == "sync":
            start = float(given["start"].removesuffix("ms")) / 1000
            self._paragraph = Cue(start, start, "")
            self.tracks[""].append(self._paragraph)  # for words outside any paragraph
        elif tag == "p" and self._paragraph:
            self._begin(self._paragraph, given.get("class", ""), given.get("id") == "source")
        elif tag == "br" and self._paragraph:
            self._paragraph.text += "\n"

    def _begin(self, last: Cue, track: str, is_speaker: bool) -> None:
        if self.tracks[""] and self.tracks[""][-1] is last and not last.text.strip():
            self.tracks[""].pop()
        self._paragraph = Cue(last.start, last.start, "")
        if is_speaker:
            self._speakers[track] = self._paragraph
            return
        if speaker := self._speakers.get(track):
            self._paragraph.speaker = speaker.text.strip().removesuffix(":") or None
        self.tracks[track].append(self._paragraph)

    def handle_data(self, data: str) -> None:
        if self._paragraph:
            self._paragraph.text += re.sub(r"\s+", " ", data)
