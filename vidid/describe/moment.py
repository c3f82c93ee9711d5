"""The requests for one line, which a user makes while they edit: describe this moment, or shorten this line."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from msgspec import Struct
from PIL import Image

from vidid.chat.requests import Picture, Request
from vidid.chat.texts import dialogue_in, section, timed
from vidid.clock import tenths_clock
from vidid.describe.briefing import Briefing
from vidid.describe.tags import tag_fault, template_of
from vidid.english.grammar import count_words
from vidid.records import Description, Keyframe, Speech
from vidid.script.edits import Cast
from vidid.script.wording import Calling, Wording

SHOWN_SECONDS = 4.0
"""The moment is this much of the film, from the line's start."""
CONTEXT_SECONDS = 20.0
FRAMES = 4
MOST_WORDS = 16
"""However long the gap, one line is no longer."""


class Suggested(Struct):
    line: str


@dataclass(frozen=True)
class Moment:
    start: float
    room: int
    """In words."""
    script: Sequence[Description]
    dialogue: Sequence[Speech]
    callings: Mapping[str, Calling]
    briefing: Briefing

    def describing(
        self, frames: Sequence[Keyframe], cast: Cast, load: Callable[[str], Image.Image]
    ) -> Request[Suggested]:
        """The frames are the stored ones that are nearest. A picture is stored only where it has changed."""
        span = (self.start, self.start + SHOWN_SECONDS)
        showing = [frame for frame in frames if frame.time <= span[0]][-1:]
        shown = showing + [frame for frame in frames if span[0] < frame.time < span[1]] or list(frames[:1])
        present = sorted({track.person for track in cast.finder.during(span) if track.person})
        parts: list[str | Picture] = []
        for who in present:
            portrait = cast.people[who].thumbnail
            parts += [f'[{who}], "{self._said(f"[{who}]")}":', Picture(portrait, partial(load, portrait))]
        for frame in shown[:: -(-len(shown) // FRAMES)]:
            parts += [f"At {frame.time:.1f} s:", Picture(frame.thumbnail, partial(load, frame.thumbnail))]
        words = min(self.room, MOST_WORDS)
        task = f"Write the line that is spoken at {self.start:.1f} s, in at most {words} words."
        return self._request("moment", [*parts, self._context(), task], words, present)

    def shortening(self, text: str) -> Request[Suggested]:
        words = max(1, min(self.room, count_words(text) - 1))
        task = f"Shorten this line, which is spoken at {self.start:.1f} s, to at most {words} words:\n{text}"
        return self._request("shorten", [self._context(), task], words, [])

    def _context(self) -> str:
        span = (self.start - CONTEXT_SECONDS, self.start + CONTEXT_SECONDS)
        lines = (timed(line.start, line.end, line.text) for line in self.script if span[0] < line.start < span[1])
        return "\n\n".join([section("Dialogue", dialogue_in(span, self.dialogue)), section("Other lines", lines)])

    def _request(self, name: str, parts: list[str | Picture], words: int, cast: list[str]) -> Request[Suggested]:
        def fault(answer: Suggested) -> str | None:
            if wrong := tag_fault([answer.line], cast):
                return wrong
            count = count_words(self._said(template_of(answer.line)))
            return f"it has {count} words, and there is room for {words}" if count > words else None

        about = f"the line at {tenths_clock(self.start)}"
        return Request(name, about, self.briefing.instructions(name), parts, Suggested, fault)

    def _said(self, template: str) -> str:
        return Wording("names", self.callings).say(template, self.start)[0]
