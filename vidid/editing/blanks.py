"""Finding the people in the words that the user has typed."""

import re
from bisect import bisect_left
from collections.abc import Sequence

from vidid.english.grammar import capitalised
from vidid.intervals import overlap
from vidid.records import Description
from vidid.script.edits import PRONOUNS, Cast
from vidid.script.lines import Script, Worded
from vidid.script.wording import BLANK, introduction

NEAR_SECONDS = 2.0
"""A line that was moved by less than this is still about the same people."""
NEAR_LINES = 30
"""What so many lines on either side call people is taken to be known."""


def blanked(line: Description, before: Worded | None, script: Script, cast: Cast, mode: str) -> tuple[str, list[str]]:
    """The template, and the words that stood for each blank. The words of `before` ("He") are taken in order."""
    original = list(zip(before.provenance.words, before.description.people, strict=True)) if before else []
    place = bisect_left(script.lines, line.start, key=lambda other: other.start)
    near = slice(max(0, place - NEAR_LINES), place + NEAR_LINES)
    around = list(map(Worded, script.lines[near], script.provenances[near]))
    known = {_key(words): who for words, who in _vocabulary(line, around, cast, mode).items()}
    phrases = sorted({*known, *(_key(words) for words, _ in original)}, key=lambda phrase: (-len(phrase), phrase))
    pattern = "|".join(map(_pattern, phrases)) or "(?!)"
    words = []

    def blank(found: re.Match[str]) -> str:
        inherited = next((entry for entry in original if _key(entry[0]) == _key(found[0])), None)
        who = found[1] or (inherited[1] if inherited else known.get(_key(found[0])))
        if inherited:
            original.remove(inherited)
        if who:
            words.append(found[0])
        return f"[{who}]" if who else found[0]

    return re.sub(rf"{BLANK.pattern}|(?<![\w-])(?:{pattern})(?![\w-])", blank, line.text), words


def _vocabulary(line: Description, around: Sequence[Worded], cast: Cast, mode: str) -> dict[str, str]:
    """Words that can mean only one person. A bare "the man" counts only while he is on screen."""
    span = (line.start - NEAR_SECONDS, line.end + NEAR_SECONDS)
    people = cast.people.values()
    present = {track.person for track in cast.finder.during(span)}
    labels = {person.label: person.id for person in people if len(person.label.split()) > 2 or person.id in present}
    words = labels | {introduction(label): who for label, who in labels.items() if who in present}
    if mode in {"names", "local"}:  # what the lines around call people: strangers, "the second man", local ids
        for other, provenance in sorted(around, key=lambda entry: -abs(entry.description.start - line.start)):
            said = dict(zip(provenance.words, other.people, strict=True))
            words |= {w: who for w, who in said.items() if len(w.split()) > 2 and w.lower().startswith("the ")}
            if mode == "local" and overlap(span, (other.start, other.end)) > 0:
                words |= said
    if mode != "local":
        words |= {person.id: person.id for person in people}
    names = [person.name for person in people]
    for person in people:
        if person.name and names.count(person.name) == 1:
            words[person.name] = words[capitalised(person.name)] = person.id
    return words


def _key(words: str) -> str:
    """An article's or a pronoun's capital is the sentence's. A name's is its own."""
    first, *rest = words.split()
    return " ".join([first.lower() if first.lower() in {"a", "an", "the", *PRONOUNS} else first, *rest])


def _pattern(phrase: str) -> str:
    """A label that goes on ("the man in a hat") is someone else's."""
    first, *rest = map(re.escape, phrase.split())
    if first in {"a", "an", "the"}:
        return r"\s+".join([f"(?i:{first})", *rest]) + (r"(?!\s+(?:in|with)\b)" if len(rest) == 1 else "")
    return r"\s+".join([f"(?i:{first})" if first in PRONOUNS else first, *rest])
