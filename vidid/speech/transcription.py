"""Words from sound.

Whisper invents words over music and silence, so it hears only what the speech detector passes. It also stops early and
skips, so whatever is left without words is heard again by itself.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import fmean, mode
from threading import Lock

from msgspec import Struct

from vidid.ahead import in_lanes
from vidid.intervals import Interval, complement, end_to_end, intersection, spans, total, union
from vidid.models.whisper import Encoded, Whisper
from vidid.records import HeardWord, Word
from vidid.speech.alignment import timed_words
from vidid.speech.captions import joined
from vidid.speech.language import Guess, languages_of, likeliest
from vidid.speech.recording import Recording
from vidid.speech.windows import MARGIN_SECONDS, pieces, windows, with_margins
from vidid.store.journal import Journal

MIN_CHANCE = 0.4
"""An utterance whose words are on average less likely than this is a cry, a grunt or a noise."""
NOISES = re.compile(r"(?i)(?:a+h+|u+g*h+|o+h+|h+m+|m+|h[uae]+h*|gr+|ar+g+h*|sh+){1,4}")
MUSIC, SUNG_BYTES_A_SECOND = 0.02, 9.0
"""A stretch with this chance of music is sung if its words come more slowly than this. Speech has about 13."""
WORD_REACH_SECONDS = 0.2
"""How far a word's times may be from its sound."""
HOLE_SECONDS = 1.0
"""So much speech without a word is more than a breath or a hesitation."""
SHORTEST_RUN, LONGEST_RUN = 4, 16
"""Windows. Each is told how the one before it in its run ended, and runs are heard side by side. A run ends in a pause
if it can."""


class Window(Struct):
    """What was made of one, before the languages of the others were known."""

    pieces: list[Interval]
    guesses: list[Guess]
    languages: list[str]
    """These and the guesses are for each piece."""
    words: list[HeardWord]


def wordless(voiced: Sequence[Interval], words: Sequence[Word]) -> list[Interval]:
    """The stretches of speech that have no words, and are long enough to have had some."""
    worded = union((word.start - WORD_REACH_SECONDS, word.end + WORD_REACH_SECONDS) for word in words)
    between = complement(worded, (0.0, voiced[-1][1])) if voiced else []
    holes = union(intersection(between, voiced), MARGIN_SECONDS)
    return [(round(start, 3), round(end, 3)) for start, end in holes if end - start >= HOLE_SECONDS]


@dataclass
class Transcriber:
    sound: Recording
    voiced: Sequence[Interval]
    whisper: Whisper
    language: str | None = None
    """None has it detected."""
    hint: Callable[[Sequence[Interval]], str] = lambda spoken: ""
    """Words that may be said in these spans, as they are spelt."""

    def transcribe(self, journal: Journal[Window], advance: Callable[[float], None]) -> list[HeardWord]:
        """It goes on from the windows that the journal has. `advance` is told the seconds of speech that are done."""
        runs = list(_runs(windows(list(pieces(with_margins(self.voiced), self.sound)))))
        counting, seconds = Lock(), [0.0]

        def hear(run: list[list[Interval]]) -> list[Window]:
            own = [Window([], [], [], [])]
            for spoken in run:
                own.append(journal.get(spoken) or self._first_hearing(spoken, own[-1]))
                with counting:
                    journal[spoken] = own[-1]
                    seconds[0] += total(intersection(spoken, self.voiced))
                    advance(seconds[0])
            return own[1:]

        heard = [window for own in in_lanes(hear, runs, self.whisper.lanes) for window in own]
        guesses = [guess for window in heard for guess in window.guesses]
        languages = iter(languages_of(guesses))
        written = [word.language for window in heard for word in window.words if word.language]
        main = mode(written) if written else self.language or "en"
        words = []
        for window in heard:
            words += self._settled(window, [next(languages) for _ in window.pieces], main)
        spoken_in = {code for code in {word.language for word in words} if _is_spoken(code, words, guesses)}
        return [word for word in words if word.language in spoken_in]

    def _settled(self, window: Window, languages: list[str], main: str) -> list[HeardWord]:
        """Its words, now that the whole film has been heard. A language that yields none was a mistake."""
        words = window.words if languages == window.languages else self._by_language(window.pieces, languages)
        foreign = union(piece for piece, language in zip(window.pieces, languages, strict=True) if language != main)
        if left := [room for stretch in foreign for room in self._left(stretch, words)]:
            words = words + self._all_words(left, main)
        return sorted(words, key=lambda word: word.start)

    def _first_hearing(self, spoken: list[Interval], last: Window) -> Window:
        encoded = self.whisper.encode(self.sound.joined(spoken))
        guesses = []
        for piece, part in zip(spoken, end_to_end(spoken), strict=True):
            chances = {self.language: 1.0} if self.language else self.whisper.language_chances(encoded, part)
            guesses.append(Guess(likeliest(chances), total(intersection([piece], self.voiced))))
        languages = languages_of([*last.guesses, *guesses])[len(last.guesses) :]
        if len(set(languages)) > 1:
            return Window(spoken, guesses, languages, self._by_language(spoken, languages))
        goes_on = last.pieces and (last.pieces[-1][1], last.languages[-1]) == (spoken[0][0], languages[0])
        earlier = joined(last.words) if goes_on else ""  # or it would begin a new sentence
        words = self._all_words(spoken, languages[0], self.hint(spoken), earlier, encoded)
        return Window(spoken, guesses, languages, words)

    def _by_language(self, spoken: Sequence[Interval], languages: Sequence[str]) -> list[HeardWord]:
        """Whisper drops or translates all but one language, so each is heard by itself."""
        words = []
        for language, run in groupby(zip(spoken, languages, strict=True), key=lambda pair: pair[1]):
            own = [piece for piece, _ in run]
            words += self._all_words(own, language, self.hint(own))
        return words

    def _all_words(
        self,
        spoken: Sequence[Interval],
        language: str,
        hint: str = "",
        earlier: str = "",
        encoded: Encoded | None = None,
    ) -> list[HeardWord]:
        """What is left is heard again, with no hint, which may be why it was skipped. Failing that, piece by piece."""
        stretches = union(spoken)
        if encoded is None:
            encoded = self.whisper.encode(self.sound.joined(spoken))
        heard = timed_words(self.whisper.decode(encoded, language, hint, earlier), stretches, self.voiced, language)
        words, left = [], []
        for stretch, part in zip(stretches, end_to_end(stretches), strict=True):
            own = [word for word in heard if stretch[0] <= word.end <= stretch[1]]
            if not self._is_sung(own, encoded, part, language):
                own = own if _is_speech(own) else []
                words += own
                left += self._left(stretch, own)
        if left and (hint or earlier or total(left) <= total(spoken) - HOLE_SECONDS):
            words += self._all_words(left, language)
        elif len(apart := list(pieces(left, self.sound))) > 1:
            for piece in apart:
                words += self._all_words([piece], language)
        return sorted(words, key=lambda word: word.start)

    def _left(self, stretch: Interval, words: Sequence[Word]) -> list[Interval]:
        """Its holes, with as much of their margins as no word has."""
        holes = wordless(intersection([stretch], self.voiced), words)
        rooms = intersection(with_margins(holes), complement(spans(words), stretch))
        return [room for room in rooms if total(intersection([room], holes))]

    def _is_sung(self, words: Sequence[Word], encoded: Encoded, part: Interval, language: str) -> bool:
        is_slow = sum(len(word.text.encode()) for word in words) < SUNG_BYTES_A_SECOND * total([part])
        return is_slow and self.whisper.music_chance(encoded, language, part) >= MUSIC


def _runs(every: Iterable[list[Interval]]) -> Iterator[list[list[Interval]]]:
    run: list[list[Interval]] = []
    for spoken in every:
        if len(run) >= LONGEST_RUN or (len(run) >= SHORTEST_RUN and run[-1][-1][1] != spoken[0][0]):
            yield run
            run = []
        run.append(spoken)
    yield from [run] if run else []


def _is_speech(words: Sequence[Word]) -> bool:
    said = re.findall(r"\w+", " ".join(word.text for word in words))
    return not all(map(NOISES.fullmatch, said)) and fmean(word.confidence for word in words) >= MIN_CHANCE


def _is_spoken(language: str | None, words: Sequence[HeardWord], guesses: Sequence[Guess]) -> bool:
    """A word's chance supposes its language. Cries sound a little like many languages, and nowhere much like one."""
    at_clearest = max(guess.chances.get(language or "", 0.0) for guess in guesses)
    return at_clearest * fmean(word.confidence for word in words if word.language == language) >= MIN_CHANCE
