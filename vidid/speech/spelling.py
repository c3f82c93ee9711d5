"""The hint that guides Whisper's spelling: the user's names, and the words that are on screen."""

import re
from collections.abc import Iterator, Sequence

from vidid.english.content_words import SMALL_WORDS
from vidid.intervals import Interval, touching
from vidid.records import ScreenText

NEAR_SECONDS = 10.0
"""A slide is often shown just before or after it is spoken of."""
WELL_READ = 0.9
"""A line that was read with less confidence may itself be misspelt."""
MAX_WORDS = 30
WORD = re.compile(r"[^\W\d_]{3,20}")


def spelling_hint(names: Sequence[str], writing: Sequence[ScreenText], spoken: Sequence[Interval]) -> str:
    """A list, with the largest writing first. Given whole sentences, Whisper would take them as said, and skip them."""
    near = [line for line in writing if touching(spoken, (line.start - NEAR_SECONDS, line.end + NEAR_SECONDS))]
    near.sort(key=lambda line: line.box[1] - line.box[3])
    shown = {word.casefold(): word for line in near if line.confidence >= WELL_READ for word in _words(line.text)}
    listed = dict.fromkeys([*names, *list(shown.values())[:MAX_WORDS]])
    return f"{', '.join(listed)}." if listed else ""


def _words(line: str) -> Iterator[str]:
    """Whisper would copy the style of a line in capitals."""
    for word in line.lower().split() if line.isupper() else line.split():
        bare = word.strip(".,;:!?()\"'“”")
        if WORD.fullmatch(bare) and bare.casefold() not in SMALL_WORDS:
            yield bare
