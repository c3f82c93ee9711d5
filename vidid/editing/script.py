"""Turning an edited script into the changes that it makes."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from vidid.english.grammar import count_words
from vidid.errors import InputError
from vidid.intervals import Interval, overlap
from vidid.people.anchors import anchor
from vidid.records import Called, Description, Occasion, OwnLine, Person, Provenance, ScriptEdit, Track
from vidid.script.check import TOLERANCE_SECONDS
from vidid.script.edits import PRONOUNS
from vidid.script.gaps import room_of
from vidid.script.placement import seconds_for
from vidid.script.wording import BLANK, introduction, people_in

NEAR_SECONDS = 2.0
"""A line that was moved by less than this is still about the same people."""


@dataclass
class Changes:
    edit: ScriptEdit
    changed: int
    added: int
    deleted: int


def check_lines(lines: Sequence[Description], path: Path, duration: float, people: Collection[str]) -> None:
    for number, line in enumerate(lines, 1):
        if not 0 <= line.start < line.end:
            raise InputError(f"{path}: line {number} does not end after it starts. Correct its times.")
        if duration and line.start >= duration:
            raise InputError(f"{path}: line {number} starts after the video has ended. Is it this video's script?")
        if unknown := [who for who in people_in(line.text) if who.startswith("PERSON") and who not in people]:
            raise InputError(f"{path}: line {number} has {unknown[0]}, and `vidid people list` shows no such person.")


def grown(
    edited: Sequence[Description], stored: Sequence[Description], gaps: Sequence[Interval], wpm: int
) -> list[Description]:
    """A line that was reworded and not retimed takes what it needs from the free time after it, then before."""
    lines, before = sorted(edited, key=lambda line: line.start), {round(each.start, 1): each for each in stored}
    for k, line in enumerate(lines):
        old, needed = before.get(round(line.start, 1)), seconds_for(count_words(line.text), wpm) - line.pause
        is_reworded = old and abs(old.end - line.end) < 0.05 and old.text.split() != line.text.split()
        if is_reworded and needed > line.end - line.start:
            first, last = room_of(k, lines, gaps)
            end = min(last, line.start + needed)
            lines[k] = replace(line, start=round(max(first, end - needed), 3), end=round(end, 3))
    return lines


def compare(
    edited: Sequence[Description],
    script: Sequence[tuple[Description, Provenance]],
    people: Sequence[Person],
    tracks: Sequence[Track],
    mode: str,
    removed: Sequence[Occasion],
) -> Changes:
    """`script` is the index's, and `removed` what earlier imports took out of it."""
    unmatched, lines, new = list(script), [], []
    for line in edited:
        same = next((entry for entry in unmatched if _same(line, entry[0])), None)
        if same is None:
            new.append(line)
            continue
        unmatched.remove(same)
        if same[0].origin == "user":
            lines.append(OwnLine(same[0].start, same[0].end, same[0].pause, same[0].template, same[1].words))
    gone = [provenance.occasion for _, provenance in unmatched if provenance.occasion]
    left = list(unmatched)
    for line in new:
        before = _original(line, unmatched)
        left = [entry for entry in left if entry is not before]
        template, words = _blanked(line, before, _vocabulary(line, script, people, tracks, mode))
        lines.append(OwnLine(line.start, line.end, line.pause, template, words))
    named = {who for line in lines for who in people_in(line.template)}
    called = [Called(anchor(each.id, tracks), each.name, each.label) for each in people if each.id in named]
    edit = ScriptEdit(mode, sorted(lines, key=lambda line: line.start), [*removed, *gone], called)
    changed = len(unmatched) - len(left)
    return Changes(edit, changed, len(new) - changed, len(left))


def _same(line: Description, stored: Description) -> bool:
    times = (line.start - stored.start, line.end - stored.end, line.pause - stored.pause)
    return max(map(abs, times)) <= TOLERANCE_SECONDS + 0.002 and _typed(line, stored).split() == stored.text.split()


def _typed(line: Description, stored: Description) -> str:
    """In JSONL the user may have changed the template and left the text."""
    return (
        line.template if line.text == stored.text and line.template not in (stored.template, line.text) else line.text
    )


def _original(
    line: Description, others: Sequence[tuple[Description, Provenance]]
) -> tuple[Description, Provenance] | None:
    """The line that this one was made from: the nearest with the same words, else the one at its time."""

    def likeness(entry: tuple[Description, Provenance]) -> tuple[bool, float]:
        return line.text.split() == entry[0].text.split(), overlap(
            (line.start, line.end), (entry[0].start, entry[0].end)
        )

    best = max(others, key=likeness, default=None)
    return best if best and likeness(best) > (False, 0) else None


def _vocabulary(
    line: Description,
    script: Sequence[tuple[Description, Provenance]],
    people: Sequence[Person],
    tracks: Sequence[Track],
    mode: str,
) -> dict[str, str]:
    """Words that can mean only one person. A bare "the man" counts only while he is on screen."""
    span = (line.start - NEAR_SECONDS, line.end + NEAR_SECONDS)
    present = {track.person for track in tracks if overlap(span, (track.start, track.end)) > 0}
    labels = {each.label: each.id for each in people if len(each.label.split()) > 2 or each.id in present}
    words = labels | {introduction(label): who for label, who in labels.items() if who in present}
    if mode in {"names", "local"}:  # what the lines around call people: strangers, "the second man", local ids
        for other, provenance in sorted(script, key=lambda entry: -abs(entry[0].start - line.start)):
            said = zip(provenance.words, other.people, strict=True)
            words |= {w: who for w, who in said if len(w.split()) > 2 and w.lower().startswith("the ")}
            if mode == "local" and overlap(span, (other.start, other.end)) > 0:
                words |= dict(zip(provenance.words, other.people, strict=True))
    if mode != "local":
        words |= {each.id: each.id for each in people}
    names = [each.name for each in people]
    return words | {each.name: each.id for each in people if each.name and names.count(each.name) == 1}


def _blanked(
    line: Description, before: tuple[Description, Provenance] | None, vocabulary: dict[str, str]
) -> tuple[str, list[str]]:
    """The template, and the words that stood for each blank. The original's own words ("He") are taken in order."""
    text = _typed(line, before[0]) if before else line.text
    original = list(zip(before[1].words, before[0].people, strict=True)) if before else []
    known = {_key(words): who for words, who in vocabulary.items()}
    phrases = sorted({*known, *(_key(words) for words, _ in original)}, key=len, reverse=True)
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

    return re.sub(rf"{BLANK.pattern}|(?<![\w-])(?:{pattern})(?![\w-])", blank, text), words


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
