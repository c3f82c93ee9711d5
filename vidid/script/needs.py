"""What a film shows and its sound does not tell. `audit`, `check` and the advice after a run all start from this."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from vidid.english.content_words import content_words
from vidid.english.grammar import TITLES, count_words, is_word
from vidid.intervals import Interval, complement, intersection, overlap, spans, total, union
from vidid.ocr.captions import name_and_role
from vidid.ocr.kinds import credit_spans
from vidid.ocr.readings import readings
from vidid.records import Event, ScreenText, Speech
from vidid.script.gaps import find_gaps
from vidid.script.wording import BLANK

BUSY_SECONDS, BUSY_CHANGES = 6.0, 3
"""Much happens in a stretch that lasts this long, and in which the picture changes this often."""
LONG_SILENCE_SECONDS = 15.0
"""A listener wonders what is going on after this long, however still the picture."""
SAID_WITHIN_SECONDS = 10.0
"""Speech this near to some writing may be what tells it."""
MOST_WORDS = 0.6
"""A text is told by a wording that has this share of its content words: more than one of two, and two of three."""
FIGURE_WORDS = 12
"""The least in which a chart or a formula can be told."""
FIGURES = {
    "chart": "a chart",
    "formula": "a formula",
    "code": "code",
    "unread": "writing in an alphabet that vidid cannot read",
}


@dataclass(frozen=True)
class Film:
    """What is known of a film before it has a script."""

    duration: float
    speech: Sequence[Speech] = ()
    writing: Sequence[ScreenText] = ()
    observed: Sequence[Event] = ()
    """What a chat describer saw happen."""
    changes: Sequence[float] = ()
    """When the picture changes, in order."""
    faces: Sequence[Interval] = ()
    """When the face of one of its main people is on screen."""
    is_transcribed: bool = True
    """Whether its speech has been put into words. A voice that has none is then a cry or a song."""
    is_current: bool = True
    """Whether its writing was read as well as this version reads it."""
    is_whole: bool = True
    """Whether all of its picture could be read."""

    @property
    def has_speech(self) -> bool:
        return any(said.text or not self.is_transcribed for said in self.speech)


@dataclass(frozen=True)
class Need:
    kind: Literal["writing", "event", "figure", "silence"]
    start: float
    end: float
    text: str
    """What is shown, as a message names it."""
    importance: int = 2
    length: int = 0
    """Words that it takes to tell. A silence is its own room, and takes none."""
    words: frozenset[str] = frozenset()
    """Its content words."""
    name: frozenset[str] = frozenset()
    """Those of them that are a person's name."""

    @property
    def span(self) -> Interval:
        return self.start, self.end


def needs_of(film: Film) -> list[Need]:
    needs = [*_writing(film), *_titles(film), *_events(film), *_figures(film), *_silences(film)]
    return sorted(needs, key=lambda need: (need.start, -need.importance))


def changes_during(span: Interval, changes: Sequence[float]) -> int:
    return bisect_right(changes, span[1]) - bisect_left(changes, span[0])


def is_busy(span: Interval, changes: Sequence[float]) -> bool:
    return span[1] - span[0] >= BUSY_SECONDS and changes_during(span, changes) >= BUSY_CHANGES


def words_said_near(span: Interval, speech: Sequence[Speech]) -> set[str]:
    near = (said for said in speech if overlap(span, (said.start, said.end)) > -SAID_WITHIN_SECONDS)
    return content_words(" ".join(said.text or "" for said in near))


def screens_of_writing(film: Film) -> list[Interval]:
    """When the picture is a title card, a slide or credits, and so is judged by its words."""
    roles = ("card", "heading", "body", "legal")
    blocks = [block for block in film.writing if block.role in roles or (block.kind == "title" and not block.role)]
    return union([*spans(blocks), *credit_spans(film.writing, film.duration)])


def _writing(film: Film) -> Iterator[Need]:
    captions = [block for block in film.writing if block.role == "name"]
    understood = [block for block in film.writing if block.role or block.kind == "credits"]
    for reading in readings(understood, film.duration):
        if reading.importance > 1 and not reading.said:
            span = (reading.start, reading.end)
            wording = reading.wordings[1]  # the words alone, without "Text reads"
            words = frozenset(content_words(wording))
            name = _name_in(words, [block for block in captions if overlap(span, (block.start, block.end)) > 0])
            text = f'the {"name caption" if name else "writing"} "{wording.removesuffix(".")}"'
            yield Need("writing", *span, text, reading.importance, count_words(wording), words, name)


def _name_in(words: frozenset[str], captions: Sequence[ScreenText]) -> frozenset[str]:
    """The name of the caption that these words read, if any."""
    for caption in captions:
        name = content_words(name_and_role(caption.text)[0]) - content_words(" ".join(TITLES))
        if name and name <= words:
            return frozenset(name)
    return frozenset()


def _titles(film: Film) -> Iterator[Need]:
    """A title or sign that has no role is taken to matter the first time that it is shown."""
    rolls = credit_spans(film.writing, film.duration)
    met = set()
    for block in film.writing:
        span = (block.start, block.end)
        words = frozenset(content_words(block.text))
        if (
            block.kind != "title"
            or block.role
            or words in met
            or any(start <= block.start < end for start, end in rolls)
        ):
            continue
        met.add(words)
        if len(words & words_said_near(span, film.speech)) < MOST_WORDS * len(words):
            text = " ".join(block.text.split())
            importance = 3 if _looks_like_a_name(block.text.partition("\n")[0]) else 2
            yield Need("writing", *span, f'the writing "{text}"', importance, count_words(text), words)


def _looks_like_a_name(line: str) -> bool:
    words = line.partition(",")[0].split()
    is_capitalised = 2 <= len(words) <= 4 and all(word[0].isupper() for word in words)
    return is_capitalised and not all(is_word(word.lower()) for word in words)


def _events(film: Film) -> Iterator[Need]:
    for event in film.observed:
        if event.importance > 1 and not (event.said or event.is_doubtful):
            words = frozenset(content_words(BLANK.sub("", event.template)))
            text = f'the event "{event.text}"'
            yield Need("event", event.start, event.end, text, event.importance, count_words(event.text), words)


def _figures(film: Film) -> Iterator[Need]:
    """The blocks of one chart, and code that is typed line by line, are one need."""
    for role, text in FIGURES.items():
        blocks = [block for block in film.writing if block.needs_eyes and block.role == role]
        for start, end in union(spans(blocks), bridge=1.0):
            yield Need("figure", start, end, text, length=FIGURE_WORDS)


def _silences(film: Film) -> Iterator[Need]:
    pictures = complement(screens_of_writing(film), (0.0, film.duration))
    silences = intersection(find_gaps(film.speech, film.duration), pictures)
    is_mostly_silent = total(silences) > film.duration / 2
    for start, end in silences:
        text = f"no speech for {end - start:.0f} s"
        if is_busy((start, end), film.changes):
            count = changes_during((start, end), film.changes)
            yield Need("silence", start, end, f"{text}, while the picture changes {count} times")
        elif end - start >= LONG_SILENCE_SECONDS or (is_mostly_silent and end - start >= BUSY_SECONDS):
            yield Need("silence", start, end, text, importance=1)
