"""The events of the writing on screen, and the lines that read it out. No model is used."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from vidid.english.grammar import capitalised, is_word
from vidid.ocr.blocks import without_bullet
from vidid.ocr.captions import name_and_role
from vidid.ocr.kinds import credit_spans, is_closing
from vidid.ocr.layout import in_reading_order
from vidid.ocr.letters import letters
from vidid.records import Draft, Event, ScreenText, TextRole

AGAIN_SECONDS = 300.0
"""Writing that was read or said is not read again this soon."""
TOGETHER_SECONDS = 1.0
"""Writing that appears within this time is read in the order in which it stands."""
APART_SECONDS = 0.01
"""Between the times of two such drafts, by which the user's edits tell them apart."""
DIRECTOR = re.compile(r"(?i)(?:written and )?directed by (\w+(?: [\w.'-]+){1,2})")
COPYRIGHT = re.compile(r"(?i)©|\(c\)|copyright|rights reserved")
NOTICE_WORDS = 12
"""Shorter small print, such as a photograph's source, is passed over."""
INERT = str.maketrans({"{": "(", "}": ")", "[": "(", "]": ")", '"': "'"})
"""What is written in the picture must not pass for a blank."""
ORNAMENTS = re.compile(r"\s*[•·*|_~^®™\u2190-\u21ff\u2500-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff]+\s*")
WEB_PREFIX = re.compile(r"(?i)\bhttps?://(?:www\.)?|(?<=\w)/(?!\S)")
IMPORTANCE: dict[TextRole | None, Literal[2, 3]] = {
    "name": 3, "card": 3, "heading": 3, None: 3, "body": 2, "label": 2, "address": 2
}  # fmt: skip
LEAD_INS: dict[TextRole | None, str] = {"name": "A caption reads", "heading": "A heading reads"}


@dataclass(frozen=True)
class Reading:
    start: float
    end: float
    wordings: list[str]
    """From long to short."""
    importance: Literal[1, 2, 3]
    said: bool
    confidence: float

    def event(self, number: int) -> Event:
        text = self.wordings[0]
        return Event(
            number, self.start, self.end, text, text, [], "writing", self.importance, self.said, self.confidence
        )

    def draft(self) -> Draft:
        return Draft(
            self.start, self.start, self.end, 0, self.wordings, [], self.confidence, "text", importance=self.importance
        )


def readings(writing: Sequence[ScreenText], duration: float) -> list[Reading]:
    """In order. Those that the speech tells are marked, and a repeat is left out."""
    found = _summaries(writing, duration)
    closing = min((roll[0] for roll in credit_spans(writing, duration) if is_closing(roll, duration)), default=duration)
    last_shown: dict[str, float] = {}
    for group in _appearances([block for block in writing if block.kind == "title"]):
        for place, block in enumerate(sorted(in_reading_order(group), key=lambda block: block.role != "name")):
            words = _words_of(block)
            if letters(words) and block.start - last_shown.get(letters(words), -AGAIN_SECONDS) >= AGAIN_SECONDS:
                last_shown[letters(words)] = block.start
                start = round(group[0].start + place * APART_SECONDS, 3)
                wordings = [f'{LEAD_INS.get(block.role, "Text reads")}: "{words}"', words]
                if block.role == "name" and name_and_role(block.text)[1]:
                    wordings.append(as_sentence(name_and_role(block.text)[0]))
                is_in_credits = block.start > closing and block.role in ("card", "label")
                importance: Literal[1, 2, 3] = 1 if is_in_credits else IMPORTANCE[block.role]
                found.append(Reading(start, block.end, wordings, importance, block.said, block.confidence))
    return sorted(found, key=lambda reading: reading.start)


def drafts_of(found: Sequence[Reading], together: bool) -> list[Draft]:
    """For those that are not said. `together` makes one line of what appears at once, for a film that can wait."""
    drafts: list[Draft] = []
    for reading in (reading for reading in found if not reading.said):
        last = drafts[-1] if drafts and together else None
        if last and reading.start - last.start < TOGETHER_SECONDS and min(last.importance, reading.importance) > 1:
            last.wordings = [last.wordings[0].removesuffix('"') + f' {reading.wordings[1]}"']
            last.end = max(last.end, reading.end)
            last.confidence = min(last.confidence, reading.confidence)
        else:
            drafts.append(reading.draft())
    return drafts


def as_sentence(text: str) -> str:
    """Capitals are lowered, or a voice would spell them out. A short unknown word may be an acronym, and stays."""

    def lowered(found: re.Match[str]) -> str:
        word = found[0]
        if word != "I" and is_word(word.lower().partition("'")[0]):
            return word.lower()
        return word if len(word) <= 3 else word.capitalize()

    text = re.sub(r"(?<=[a-z]-)\n(?=[a-z])", "", text)
    text = " ".join(ORNAMENTS.sub(", ", text.translate(INERT)).split()).strip(", ")
    if text.isupper():
        text = re.sub(r"(?<=[.!?] )\w", lambda found: found[0].upper(), re.sub(r"[^\W\d_][\w']*", lowered, text))
    return capitalised(text if text.endswith(tuple(".!?…")) else f"{text.rstrip(',:;')}.")


def _words_of(block: ScreenText) -> str:
    if block.role == "name":
        name, role = name_and_role(block.text)
        return f"{as_sentence(name)[:-1]}, {as_sentence(role)}" if role else as_sentence(name)
    if block.role == "address":
        return " ".join(WEB_PREFIX.sub("", without_bullet(block.text)).translate(INERT).split()).rstrip(".") + "."
    return as_sentence(without_bullet(block.text))


def _appearances(blocks: Sequence[ScreenText]) -> list[list[ScreenText]]:
    groups: list[list[ScreenText]] = []
    for block in sorted(blocks, key=lambda block: block.start):
        if not groups or block.start - groups[-1][0].start >= TOGETHER_SECONDS:
            groups.append([])
        groups[-1].append(block)
    return groups


def _summaries(writing: Sequence[ScreenText], duration: float) -> list[Reading]:
    """One short line for each run of credits, and for each notice."""
    found = []
    rolls = credit_spans(writing, duration)
    for start, end in rolls:
        credits = [block for block in writing if block.kind == "credits" and start <= block.start <= end]
        directors = (DIRECTOR.fullmatch(" ".join(block.text.translate(INERT).split())) for block in credits)
        longer = [f"Credits appear. Directed by {director[1].title()}." for director in directors if director][:1]
        confidence = max(block.confidence for block in credits)
        found.append(Reading(start, end, [*longer, "Credits appear."], 1, False, confidence))
    notices = [block for block in writing if block.role == "legal" and not any(a <= block.start <= b for a, b in rolls)]
    for group in _appearances(notices):
        text = " ".join(block.text for block in group)
        if len(text.split()) >= NOTICE_WORDS:
            wording = "A copyright notice appears." if COPYRIGHT.search(text) else "A legal notice appears."
            found.append(Reading(group[0].start, group[0].end, [wording], 1, False, group[0].confidence))
    return found
