"""WCAG's descriptive transcript: dialogue, sounds, writing on screen and description, in order."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from jinja2 import Template

from vidid.clock import clock
from vidid.english.grammar import capitalised
from vidid.ocr.letters import letters, words
from vidid.ocr.readings import TOGETHER_SECONDS, Reading
from vidid.records import Chapter, Cue, Description, Occasion, Omitted, Person, Replaced, Speaker, Utterance
from vidid.script.telling import NEAR_SECONDS
from vidid.speech.captions import SENTENCE_END
from vidid.speech.cues import SOUND_CAPTION
from vidid.speech.labels import without_label

PARAGRAPH_GAP_SECONDS = 3.0
"""A speaker who is silent for this long begins a new paragraph."""
PARAGRAPH_SECONDS = 30.0
"""A paragraph that has lasted this long ends with its sentence, so that a lecture is not one block."""
PAGE = """<!doctype html>
<html lang="{{ language or "en" }}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
{% if is_draft %}<meta name="robots" content="noindex">
{% endif %}<title lang="en">Descriptive transcript of {{ title }}</title>
<style>
:root { color-scheme: light dark }
body { font: 1.1rem/1.6 system-ui, sans-serif; max-width: 44rem; margin: auto; padding: 1rem; overflow-wrap: anywhere }
</style>
<main lang="en">
<h1>Descriptive transcript of {{ title }}</h1>
{% if is_draft %}<p><b>Draft.</b> A machine wrote the description, and nobody has checked all of it.</p>
{% endif %}\
{% for entry in entries %}\
{% if entry.chapter %}<h2 dir="auto" lang="{{ language or "" }}">{{ entry.chapter }}</h2>
{% endif %}\
<p><time datetime="PT{{ entry.time }}S">{{ clock(entry.time)[:8] }}</time> <b>{{ entry.who }}:</b> \
<span dir="auto" lang="{{ entry.language or "" }}">{{ entry.text }}</span></p>
{% endfor %}</main>
</html>"""


@dataclass(frozen=True)
class Passage:
    start: float
    end: float
    text: str


@dataclass
class Entry:
    """A paragraph."""

    kind: Literal["speech", "sound", "description", "writing"]
    who: str
    language: str | None
    passages: list[Passage]
    chapter: str | None = None
    """The title of the chapter that begins with it."""

    @property
    def time(self) -> float:
        return self.passages[0].start

    @property
    def text(self) -> str:
        return " ".join(passage.text for passage in self.passages)


def speech(
    utterances: Sequence[Utterance], speakers: Sequence[Speaker], people: Sequence[Person], language: str | None
) -> list[Entry]:
    labels = {person.id: capitalised(person.label) for person in people}
    called = {
        speaker.id: speaker.name or labels.get(speaker.person or "") or speaker.id.replace("SPEAKER", "Speaker ")
        for speaker in speakers
    }
    entries = []
    for said in utterances:
        passage = Passage(said.start, said.end, said.text)
        entries.append(Entry("speech", called.get(said.speaker, "Speaker"), said.language or language, [passage]))
    return entries


def descriptions(script: Sequence[Description], omitted: Sequence[Omitted], language: str) -> list[Entry]:
    passages = [Passage(line.start, line.end, " ".join(line.text.split())) for line in script]
    passages += (Passage(line.time, line.time, line.text) for line in omitted)
    return [Entry("description", "Description", language, [passage]) for passage in passages]


def sounds(captions: Sequence[Cue], utterances: Sequence[Utterance], language: str | None) -> list[Entry]:
    """What the captions have besides the words: "[music]", "(door slams)" and songs."""
    spoken = {said.start: said.text for said in utterances}
    entries = []
    for cue in captions:
        marks = (" ".join(mark.split()) for mark in SOUND_CAPTION.findall(without_label(cue.text)))
        if text := " ".join(mark for mark in marks if mark not in spoken.get(cue.start, "")):
            entries.append(Entry("sound", "Sound", language, [Passage(cue.start, cue.end, text)]))
    return entries


def rejected(found: Sequence[Reading], removed: Sequence[Replaced], extended: bool) -> list[Reading]:
    """The writing whose line the user deleted or reworded, wherever else it is shown."""
    wordings: list[list[str]] = []
    for line in (line for line in removed if line.occasion.kind == "text"):
        shown = _read_by(line.occasion, found, extended)
        quoted = [reading for reading in shown if letters(reading.wordings[-1]) in letters(line.template or "")]
        wordings += (reading.wordings for reading in quoted or shown)
    return [reading for reading in found if reading.wordings in wordings]


def quoting(text: str, found: Sequence[Reading]) -> list[Reading]:
    """Those that are this text, or else those that have it as whole words."""
    quoted = [(reading, " ".join(words(reading.wordings[1]))) for reading in found if reading.block]
    wanted = " ".join(words(text))
    same = [reading for reading, own in quoted if own == wanted]
    return same or [reading for reading, own in quoted if f" {wanted} " in f" {own} "]


def accepted_chapters(chapters: Sequence[Chapter], rejected_writing: Sequence[Reading]) -> list[Chapter]:
    """One whose title is rejected writing becomes part of the chapter before."""
    titles = {letters(reading.block.text) for reading in rejected_writing if reading.block}
    kept: list[Chapter] = []
    for chapter in chapters:
        if letters(chapter.title) not in titles:
            kept.append(chapter)
        elif kept:
            kept[-1] = Chapter(kept[-1].start, chapter.end, kept[-1].title)
    return kept


def writing(found: Sequence[Reading], described: Sequence[Entry], language: str | None) -> list[Entry]:
    """What no description quotes and the speech does not tell. A name caption stays even so: it shows who speaks."""
    entries = []
    for reading in found:
        if reading.block is None or (reading.said and reading.block.role != "name"):
            continue
        text = reading.wordings[1]
        near = (entry for entry in described if entry.time - reading.start > -NEAR_SECONDS)
        near = (entry for entry in near if entry.time - reading.end < NEAR_SECONDS)
        if letters(text) not in letters(" ".join(entry.text for entry in near)):
            entries.append(Entry("writing", "On screen", language, [Passage(reading.start, reading.end, text)]))
    return entries


def in_paragraphs(entries: Sequence[Entry], chapters: Sequence[Chapter]) -> list[Entry]:
    paragraphs: list[Entry] = []
    waiting = list(chapters)
    for entry in sorted(entries, key=lambda entry: entry.time):
        while waiting and waiting[0].start <= entry.time:
            entry.chapter = waiting.pop(0).title
        if paragraphs and _goes_on(paragraphs[-1], entry):
            paragraphs[-1].passages += entry.passages
        else:
            paragraphs.append(entry)
    return paragraphs


def document(
    page_format: str, title: str, entries: Sequence[Entry], language: str | None, is_draft: bool = False
) -> str:
    """`language` is the film's. The page's own words are English."""
    if page_format == "txt":
        return "".join(f"{clock(entry.time)[:8]}  {entry.who}: {entry.text}\n" for entry in entries)
    page = Template(PAGE, autoescape=True)
    return page.render(title=title, entries=entries, clock=clock, language=language, is_draft=is_draft) + "\n"


def _read_by(line: Occasion, found: Sequence[Reading], extended: bool) -> list[Reading]:
    """A line has its reading's time, and in an extended script reads all that appears with it.

    A chat describer's line has a time of its own, and is taken to read whatever is shown then.
    """
    end = line.start + TOGETHER_SECONDS if extended else line.end
    own = [reading for reading in found if line.start <= reading.start < end]
    return own or [reading for reading in found if reading.start - TOGETHER_SECONDS <= line.start < reading.end]


def _goes_on(paragraph: Entry, entry: Entry) -> bool:
    last = paragraph.passages[-1]
    is_same_voice = paragraph.kind == entry.kind == "speech" and paragraph.who == entry.who
    is_full = last.end - paragraph.time >= PARAGRAPH_SECONDS and SENTENCE_END.search(last.text)
    is_near = entry.time - last.end < PARAGRAPH_GAP_SECONDS
    return is_same_voice and paragraph.language == entry.language and is_near and not (is_full or entry.chapter)
