"""Lines for the writing on screen."""

import re
from collections.abc import Sequence

from vidid.english.grammar import capitalised, is_word
from vidid.ocr.kinds import credit_spans
from vidid.records import Draft, ScreenText

AGAIN_SECONDS = 300.0
"""A sign that was read is not read again this soon."""
DIRECTOR = re.compile(r"(?i)(?:written and )?directed by (\w+(?: [\w.'-]+){1,2})")
INERT = str.maketrans({"{": "(", "}": ")", "[": "(", "]": ")", '"': "'"})
"""What is written in the picture must not pass for a blank."""


def readings(writing: Sequence[ScreenText], duration: float) -> list[Draft]:
    drafts, rolls = [], credit_spans(writing, duration)
    last_read: dict[str, float] = {}
    for block in (each for each in writing if each.kind == "title"):
        if any(start <= block.start < end for start, end in rolls):
            continue
        words = as_sentence(block.text)
        if block.start - last_read.get(words.casefold(), -AGAIN_SECONDS) >= AGAIN_SECONDS:
            last_read[words.casefold()] = block.start
            drafts.append(_draft(block.start, block.end, [f'Text reads: "{words}"', words], block.confidence))
    for start, end in rolls:
        credits = [each for each in writing if each.kind == "credits" and start <= each.start <= end]
        found = (DIRECTOR.fullmatch(" ".join(each.text.translate(INERT).split())) for each in credits)
        longer = [f"Credits appear. Directed by {each[1].title()}." for each in found if each][:1]
        drafts.append(_draft(start, end, [*longer, "Credits appear."], max(each.confidence for each in credits)))
    return sorted(drafts, key=lambda draft: draft.start)


def as_sentence(text: str) -> str:
    """Capitals are lowered, or a voice would spell them out. A short unknown word may be an acronym, and stays."""

    def lowered(found: re.Match[str]) -> str:
        word = found[0]
        if word != "I" and is_word(word.lower().partition("'")[0]):
            return word.lower()
        return word if len(word) <= 3 else word.capitalize()

    text = " ".join(text.translate(INERT).split())
    if text.isupper():
        text = re.sub(r"(?<=[.!?] )\w", lambda found: found[0].upper(), re.sub(r"[^\W\d_][\w']*", lowered, text))
    return capitalised(text if text[-1] in ".!?…" else f"{text.rstrip(',:;')}.")


def _draft(start: float, end: float, wordings: list[str], confidence: float) -> Draft:
    return Draft(start, start, end, 0, wordings, [], confidence, "text")
