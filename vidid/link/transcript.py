"""The subtitles as one text, since sentences run across cues."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from vidid.extract.speech import SOUND_CAPTION, SPEAKER_TAG
from vidid.records import Cue, Mention

TOKEN = re.compile(r"['’](?:s|re|ll|ve|d|m|t)\b|[^\W_]+(?:-[^\W_]+)*|\.\.\.|[^\w\s]", re.IGNORECASE)
ABBREVIATIONS = {"mr", "mrs", "ms", "dr", "st", "prof", "lt", "sgt", "capt"}
LONG_PAUSE_SECONDS = 5.0
"""After this, a new sentence starts whatever the punctuation."""
ENGLISH_WORDS = frozenset(
    """the and of to is you it that he she they we what this with have are not for be my your his her but there
    was were will can just at from how""".split()
)
MIN_ENGLISH_SHARE, MIN_WORDS_TO_TELL = 0.08, 15
"""Those words are a quarter or more of English speech, and a few hundredths of Dutch, German or French."""


@dataclass(frozen=True)
class Token:
    text: str
    word: str
    """In lower case."""
    cue: int
    start: int
    end: int
    sentence: int


class Transcript:
    """Captions for sounds, and speaker tags, are not part of it."""

    def __init__(self, cues: Sequence[Cue]) -> None:
        self.cues = cues
        self.tokens: list[Token] = []
        self._sentence_starts: list[int] = []
        ended = True
        for number, cue in enumerate(cues):
            ended |= number > 0 and cue.start - cues[number - 1].end > LONG_PAUSE_SECONDS
            text = SPEAKER_TAG.sub(_blanked, SOUND_CAPTION.sub(_blanked, cue.text))
            for found in TOKEN.finditer(text):
                word = found[0].lower().replace("’", "'")
                if ended and (word[0].isalnum() or not self.tokens):
                    self._sentence_starts.append(len(self.tokens))
                    ended = False
                ended |= word in "?!" or (word == "." and self.word(len(self.tokens) - 1) not in ABBREVIATIONS)
                self.tokens.append(Token(found[0], word, number, *found.span(), len(self._sentence_starts) - 1))

    def word(self, index: int) -> str:
        return self.tokens[index].word if 0 <= index < len(self.tokens) else ""

    def sentence_start(self, index: int) -> int:
        return self._sentence_starts[bisect_right(self._sentence_starts, index) - 1]

    def sentences(self, first: int, last: int) -> range:
        """The tokens of these sentences, as far as they exist."""
        starts = self._sentence_starts
        return range(starts[max(0, first)], starts[last + 1] if last + 1 < len(starts) else len(self.tokens))

    def time(self, index: int) -> float:
        """About when the word is said."""
        token = self.tokens[index]
        cue = self.cues[token.cue]
        return cue.start + (cue.end - cue.start) * token.end / len(cue.text)

    def mention(self, first: int, last: int, entity: str | None, confidence: float) -> Mention:
        """A phrase that runs across two cues is placed in the one with its last word."""
        end = self.tokens[last]
        start = next(token.start for token in self.tokens[first : last + 1] if token.cue == end.cue)
        cue = self.cues[end.cue]
        text = cue.text[start : end.end]
        return Mention(end.cue, cue.start, cue.end, text, (start, end.end), entity, round(confidence, 3))

    @property
    def is_english(self) -> bool:
        words = [token.word for token in self.tokens if token.word.isalpha()]
        letters = "".join(words)
        if sum(map(str.isascii, letters)) < 0.8 * len(letters):
            return False
        english = sum(word in ENGLISH_WORDS for word in words)
        return len(words) < MIN_WORDS_TO_TELL or english >= MIN_ENGLISH_SHARE * len(words)


def _blanked(found: re.Match[str]) -> str:
    return " " * len(found[0])
