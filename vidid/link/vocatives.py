"""People's names in the dialogue, and how each is used."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from vidid.english import wordnet
from vidid.english.grammar import DETERMINERS, FUNCTION_WORDS, TITLES, parts_of_speech
from vidid.link.dialogue import ENGLISH_WORDS, Dialogue
from vidid.models.text import TextEncoder
from vidid.records import Mention
from vidid.speech.cues import SPEAKER_TAG, tag_of

GREETINGS = frozenset("hey hi hello look listen oh okay ok yes no thanks goodbye bye sorry please well morning".split())
NOT_NAMES = (GREETINGS | TITLES | FUNCTION_WORDS | ENGLISH_WORDS) | frozenset(
    """i me us him them god jesus christ mom mum dad mommy mummy daddy mother father grandma grandpa honey darling
    dear baby sweetheart buddy dude man woman boy girl guys madam ma'am mister boss narrator announcer all both
    voice reporter yeah yep nope wow whoa ah uh um hmm huh alright whatever why who where when which nothing
    everyone everybody someone anyone ouch oops shh gosh damn hell""".split()
)
"""Forms of address, oaths and captioners' roles, which may be capitalised and are nobody's name."""
CRY = re.compile(r"[^aeiouy]+|.*(.)\1\1.*|[aeou]+r?g?h+|(?:h[aeu])+h?")
"""Shh, Noooo, Argh, Haha."""
MIN_PERSONHOOD = 0.75
"""How much more the language model must expect "he" or "she" than "it" or "they" after a name."""
PAUSES = {",", ".", "!", "?", "...", "-", "—", "–", ";", ""}


@dataclass(frozen=True)
class Address:
    name: str
    use: Literal["to", "by", "of"]
    """Said to the person; said by them, as a speaker tag or "I'm Ann" shows; or said of them."""
    mention: Mention
    aloud: bool = True


@dataclass(frozen=True)
class Addresses:
    uses: list[Address]
    male: dict[str, float]
    """For each name, from -1 (a woman's) to 1 (a man's)."""
    other_calls: Sequence[Mention] = ()
    """Of names that are not a person's."""

    def __bool__(self) -> bool:
        return bool(self.uses)


def find_addresses(dialogue: Dialogue, encoder: Callable[[], TextEncoder]) -> Addresses:
    uses = sorted(
        [*spoken_names(dialogue), *_tagged(dialogue)],
        key=lambda use: (use.mention.cue, use.mention.span),
    )
    male = {}
    for name in dict.fromkeys(use.name for use in uses):
        personhood, gender = _ask(name, encoder())
        if personhood >= MIN_PERSONHOOD and any(use.name == name and use.use != "of" for use in uses):
            male[name] = gender
    calls = [use.mention for use in uses if use.name not in male and use.use == "to"]
    return Addresses([use for use in uses if use.name in male], male, calls)


def spoken_names(dialogue: Dialogue) -> list[Address]:
    tokens, found = dialogue.tokens, []
    capitals = {number for number, line in enumerate(dialogue.lines) if line.text.isupper()}
    in_lower_case = {token.word for token in tokens if token.text.islower()}

    marked = {
        token.text
        for index, token in enumerate(tokens)
        if token.line not in capitals and index != dialogue.sentence_start(index) and token.text.istitle()
    }

    def is_name(index: int) -> bool:
        if index >= len(tokens) or not tokens[index].text[0].isupper() or not tokens[index].word.isalpha():
            return False
        token = tokens[index]
        is_alone = dialogue.word(index + 1) in PAUSES or index != dialogue.sentence_start(index)
        is_marked = token.text in marked and is_alone
        common = token.word in in_lower_case or parts_of_speech(token.word) or wordnet.is_common(token.word)
        is_cry = CRY.fullmatch(token.word)
        return token.word not in NOT_NAMES and not is_cry and len(token.word) > 1 and (is_marked or not common)

    last = -1
    for index in range(len(tokens)):
        if index <= last or not is_name(index):
            continue
        first = last = index
        while is_name(last + 1) and tokens[last + 1].line == tokens[index].line:
            last += 1
        title = index - 2 if dialogue.word(index - 1) == "." else index - 1
        if dialogue.word(title) in TITLES and tokens[title].sentence == tokens[index].sentence:
            first = title
        before = "" if first == dialogue.sentence_start(first) else dialogue.word(first - 1)
        if before not in DETERMINERS:
            mention = dialogue.mention(first, last, None, 0.0)
            name = " ".join(mention.text.split())
            found.append(
                Address(name.title() if name.isupper() else name, _use(dialogue, first, last, before), mention)
            )
    return found


def _use(dialogue: Dialogue, first: int, last: int, before: str) -> Literal["to", "by", "of"]:
    lead_in = " ".join(map(dialogue.word, range(first - 3, first)))
    if dialogue.word(last + 1) != "'s" and re.search(r"(?:\bi (?:'m|am)|my name (?:is|'s))$", lead_in):
        return "by"
    in_list = dialogue.word(last + 1) == "," and dialogue.tokens[min(last + 2, len(dialogue.tokens) - 1)].text.istitle()
    set_off = (before in PAUSES or before in GREETINGS) and dialogue.word(last + 1) in PAUSES
    return "to" if set_off and (not in_list or dialogue.word(last + 2) == "i") else "of"


def _tagged(dialogue: Dialogue) -> list[Address]:
    found = []
    for line in dialogue.lines:
        tags = [(tag[1], tag.span(1)) for tag in SPEAKER_TAG.finditer(line.text)]
        if SPEAKER_TAG.match(line.text) and not tag_of(line.text, line.speaker):
            del tags[0]
        for name, span in tags or ([(line.speaker, (0, 0))] if line.speaker else []):
            words = name.lower().split()
            if words and words[-1].isalpha() and words[-1] not in NOT_NAMES and len(words) <= 3:
                mention = Mention(line.cue, line.start, line.end, line.text[slice(*span)], span, None, 0.0)
                found.append(Address(name.title() if name.isupper() else name, "by", mention, aloud=False))
    return found


def _ask(name: str, encoder: TextEncoder) -> tuple[float, float]:
    masks, _ = encoder.masked([[f"I asked about {name}, and heard that", "was gone."]])[0]
    he, she, it, they = np.exp(encoder.log_probs(masks)[0, encoder.tokens("he she it they")])
    return float((he + she) / (he + she + it + they)), float((he - she) / (he + she))
