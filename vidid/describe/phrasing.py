"""Reads a caption as a row of phrases, less what a describer does not say."""

import re
from dataclasses import dataclass

from vidid.english import nouns, wordnet
from vidid.english.grammar import DETERMINERS, PREPOSITIONS, participle, parts_of_speech, simple_present

UNSAID = frozenset(
    """image picture photo photograph scene view shot camera background foreground distance middle center side top
    edge cartoon animated anime 3d blurry object item thing place structure area surface setting environment body
    expression happy sad angry surprised scared asian african caucasian indian talking speaking posing""".split()
)
"""Camera talk, words that say nothing, guesses at feelings or race, and what the listener would hear."""
WRITING = frozenset("text word letter title logo poster slide screenshot page website diagram chart graph".split())
"""What is written is read out by other means."""
REWORDINGS = {
    r"[\"“].*|\b(possibly|probably|which|that|who|while|as|is being|one)\b.*": "",
    r"^(the image shows |there (is|are) )?((an? )?[\w -]*?\b(close.up|photo|picture|image|view|shot|scene) of )*": "",
    r"'s\b[\w ]*?(?= (is|with|in|on)\b|,|$)": "",
    r"\ban? (man|woman|person) and an? (man|woman)\b|\ba couple( of people)?\b(?! of)": "two people",
    r"\ban? (\w+ )?(group|herd|flock|crowd) of\b": "several",
    r"\ban? (\w+ )?(bunch|couple|pair|lot|piece|body) of\b|\bother\b": "",
    r"\b(on top|in the middle) of\b": "on",
    r"\bin front of\b": "in_front_of",
    r"\b(is|are) (seen|shown)\b": r"\1",
    r"\blaying\b": "lying",
}
"""In order: guesses and clauses that we cannot read, lead-ins, parts of things, amounts, and plainer words."""
LIVING = ("person", "animal")
PHRASE = re.compile(r"(?P<joint>,*)(?P<be>B?)(?P<verb>V?)(?P<link>P*)(?P<determiner>D*)(?P<words>W*)")
"""Over one letter for each word: a joint, "is", a verb, a preposition, a determiner, or any other word."""


@dataclass(frozen=True)
class Phrase:
    """Such as "sitting | on | a | wooden | bench". Any part may be missing."""

    verb: str = ""
    link: str = ""
    determiner: str = ""
    modifiers: tuple[str, ...] = ()
    noun: str = ""
    is_apart: bool = False
    """Whether a comma, "and" or "is" sets it off from the phrase before."""

    @property
    def kind(self) -> str | None:
        return nouns.kind_of(self.noun)

    @property
    def is_plural(self) -> bool:
        if self.determiner in {"a", "an", "another"}:
            return False
        return self.determiner in {"two", "three", "several"} or nouns.singular(self.noun) != self.noun


def phrases(caption: str) -> list[Phrase]:
    """The first is its subject. A caption of a slide, or of any other writing, has none."""
    text = caption.lower()
    if any(nouns.singular(word) in WRITING for word in re.findall(r"[a-z]+", text)):
        return []
    for pattern, plainer in REWORDINGS.items():
        text = re.sub(pattern, plainer, text)
    words = re.findall(r"[a-z0-9_]+|,", text)
    tags = "".join(map(_tag, ["", *words], words, [*words[1:], ""]))
    words = [word for word, tag in zip(words, tags, strict=True) if tag != "-"]
    found = []
    for match in filter(lambda match: match[0], PHRASE.finditer(tags.replace("-", ""))):
        part = {name: words[slice(*match.span(name))] for name in PHRASE.groupindex}
        *modifiers, noun = [word for word in part["words"] if word not in UNSAID] or [""]
        if part["words"] and not wordnet.singulars(noun):
            noun = "?"  # it has a noun, but none that can be said
        verb, link, determiner = (" ".join(part[name]).replace("_", " ") for name in ("verb", "link", "determiner"))
        verb = participle(verb) or verb if verb.endswith("s") else verb
        found.append(Phrase(verb, link, determiner, tuple(modifiers), noun, bool(part["joint"] or part["be"])))
    return found


def _tag(before: str, word: str, after: str) -> str:
    """Its letter in PHRASE, or "-" for a joint between two adjectives."""
    is_before_word = bool(after) and after not in {*DETERMINERS, *PREPOSITIONS, "in_front_of", ",", "and", "is", "are"}
    if word in {",", "and"}:
        return "-" if is_before_word and "ADJ" in parts_of_speech(before) and not after.endswith("ing") else ","
    if word in {"is", "are"}:
        return "B"
    if word in PREPOSITIONS or word in {"in_front_of", "for", "like"}:
        return "P"
    if word in DETERMINERS:
        return "D"
    if word.endswith("ed") and "VERB" in parts_of_speech(word) and nouns.kind_of(word) is None:
        return "W" if is_before_word else "V"
    is_after_subject = nouns.kind_of(before) in LIVING and "ADJ" not in parts_of_speech(before)
    if is_after_subject and word.endswith("s") and participle(word) and not is_before_word:
        return "V"
    is_modifier = before in DETERMINERS or (is_before_word and parts_of_speech(before) == {"ADJ"})
    is_noun = wordnet.share_of_uses(word, "artifact") > 0.5
    return "V" if simple_present(word, plural=True) and not (is_modifier or is_noun) else "W"
