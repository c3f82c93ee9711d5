"""What is said, as one text, since sentences run from one speech record into the next."""

import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from vidid.english.grammar import ABBREVIATIONS
from vidid.records import Cue, Mention, Speech
from vidid.speech.cues import SOUND_CAPTION, SPEAKER_TAG

TOKEN = re.compile(r"['’](?:s|re|ll|ve|d|m|t)\b|[^\W_]+(?:-[^\W_]+)*|\.\.\.|[^\w\s]", re.IGNORECASE)
LONG_PAUSE_SECONDS = 5.0
"""After this, a new sentence starts whatever the punctuation."""
ENGLISH_WORDS = frozenset(
    """the and of to is you it that he she they we what this with have are not for be my your his her but there
    was were will can just at from how""".split()
)
MIN_ENGLISH_SHARE, MIN_WORDS_TO_TELL = 0.08, 15
"""Those words are a quarter or more of English speech, and a few hundredths of Dutch, German or French."""


@dataclass(frozen=True)
class Line:
    """A speech record that has words."""

    start: float
    end: float
    text: str
    cue: int
    speaker: str | None


@dataclass(frozen=True)
class Token:
    text: str
    word: str
    """In lower case."""
    line: int
    """Its place in `Dialogue.lines`."""
    start: int
    end: int
    sentence: int


class Dialogue:
    """Captions for sounds, and speaker tags, are not part of it."""

    def __init__(self, speech: Sequence[Speech], voices: Mapping[int, str] | None = None) -> None:
        """`voices` has the speaker's name, by cue, where the source gives it apart from the words."""
        self.lines = lines = [
            Line(each.start, each.end, each.text, each.cue, (voices or {}).get(each.cue))
            for each in speech
            if each.text and each.cue is not None
        ]
        self.tokens: list[Token] = []
        self._sentence_starts: list[int] = []
        ended = True
        for number, line in enumerate(lines):
            ended |= number > 0 and line.start - lines[number - 1].end > LONG_PAUSE_SECONDS
            text = SPEAKER_TAG.sub(_blanked, SOUND_CAPTION.sub(_blanked, line.text))
            for found in TOKEN.finditer(text):
                word = found[0].lower().replace("’", "'")
                if ended and (word[0].isalnum() or not self.tokens):
                    self._sentence_starts.append(len(self.tokens))
                    ended = False
                ended |= word in "?!" or (word == "." and self.word(len(self.tokens) - 1) not in ABBREVIATIONS)
                self.tokens.append(Token(found[0], word, number, *found.span(), len(self._sentence_starts) - 1))

    @classmethod
    def of(cls, speech: Sequence[Speech], cues: Sequence[Cue]) -> "Dialogue":
        return cls(speech, {number: cue.speaker for number, cue in enumerate(cues) if cue.speaker})

    def word(self, index: int) -> str:
        return self.tokens[index].word if 0 <= index < len(self.tokens) else ""

    def cue(self, token: Token) -> int:
        return self.lines[token.line].cue

    def sentence_start(self, index: int) -> int:
        return self._sentence_starts[bisect_right(self._sentence_starts, index) - 1]

    def sentences(self, first: int, last: int) -> range:
        """The tokens of these sentences, as far as they exist."""
        starts = self._sentence_starts
        return range(starts[max(0, first)], starts[last + 1] if last + 1 < len(starts) else len(self.tokens))

    def time(self, index: int) -> float:
        """About when the word is said."""
        token = self.tokens[index]
        line = self.lines[token.line]
        return line.start + (line.end - line.start) * token.end / len(line.text)

    def mention(self, first: int, last: int, entity: str | None, confidence: float) -> Mention:
        """A phrase that runs across two lines is placed in the one with its last word."""
        end = self.tokens[last]
        start = next(token.start for token in self.tokens[first : last + 1] if token.line == end.line)
        line = self.lines[end.line]
        text = line.text[start : end.end]
        return Mention(line.cue, line.start, line.end, text, (start, end.end), entity, round(confidence, 3))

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
