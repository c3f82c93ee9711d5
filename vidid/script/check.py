"""What a professional script obeys, after the DCMP Description Key, W3C WAI and Netflix's guide."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from msgspec import Struct

from vidid.english.grammar import count_words, is_past_tense
from vidid.intervals import complement, overlap, touching, union
from vidid.records import Description, Speech

TOLERANCE_SECONDS = 0.02
"""Half a frame: times that have been through timecode are rounded by this much."""
UNDESCRIBED_SECONDS = 30.0
CAMERA_TALK = re.compile(
    r"\b(?:the camera (?:pans|zooms|moves|cuts|tracks|follows|shows|pulls)|(?:at|into|to) the camera|we see|close-up"
    r"|(?:wide|long|aerial) shot|zooms? (?:in|out)|cuts? to|(?:the|this) (?:image|scene|footage|clip|video))\b",
    re.IGNORECASE,
)
BLANK = re.compile(r"\bSOMEONE\b|\[(?:\.\.\.|…|(?:PERSON|UNSEEN)\d+)\]")
READ_OUT = re.compile(r'reads:? ["“]([^"”]+)')
SUBJECT_AND_VERB = re.compile(
    r"(?:^|[.!?] )(?:He|She|They|It|(?:The|An?) (?:man|woman|boy|girl|person)) (\w+)(?= |\.)(?! (?:in|by|with)\b)"
)


class Finding(Struct):
    rule: str
    severity: Literal["error", "warning"]
    cue: int | None
    """The line's place in the script, from 0."""
    start: float
    end: float
    message: str


@dataclass(frozen=True)
class Subject:
    script: Sequence[Description]
    speech: Sequence[Speech]
    wpm: int
    duration: float | None = None


Faults = Iterator[tuple[int | tuple[float, float], str]]
"""A line's place, or a stretch of time, and what is wrong there."""


def _over_dialogue(subject: Subject) -> Faults:
    spoken = union((each.start, each.end) for each in subject.speech)
    for number, line in enumerate(subject.script):
        # What a pause covers is spoken while the film stands still.
        needed = 60 * count_words(line.text) / subject.wpm
        end = min(line.end, line.start + needed - line.pause) if line.pause else line.end
        seconds = max((overlap((line.start, end), each) for each in touching(spoken, (line.start, end))), default=0)
        if seconds > TOLERANCE_SECONDS:
            yield number, f"runs over speech for {seconds:.1f} s"


def _too_fast(subject: Subject) -> Faults:
    for number, line in enumerate(subject.script):
        words, seconds = count_words(line.text), line.end - line.start + line.pause
        if (needed := 60 * words / subject.wpm) > seconds + 2 * TOLERANCE_SECONDS:
            yield number, f"{words} words need {needed:.1f} s at {subject.wpm} a minute, and have {seconds:.1f} s"


def _overlapping(subject: Subject) -> Faults:
    in_order = sorted(enumerate(subject.script), key=lambda entry: entry[1].start)
    for (_, earlier), (number, line) in pairwise(in_order):
        if earlier.end - line.start > TOLERANCE_SECONDS:
            yield number, f"starts {earlier.end - line.start:.1f} s before the line before it ends"


def _past_tense(subject: Subject) -> Faults:
    for number, line in enumerate(subject.script):
        verbs = [verb for verb in SUBJECT_AND_VERB.findall(line.text) if is_past_tense(verb)]
        for verb in (verbs + re.findall(r"\b(?:was|were)\b(?= \w+ing\b)", line.text))[:1]:
            yield number, f'"{verb}" is in the past tense'


def _matching(pattern: re.Pattern[str], fault: str) -> Callable[[Subject], Faults]:
    def rule(subject: Subject) -> Faults:
        for number, line in enumerate(subject.script):
            if found := pattern.search(" ".join(line.text.split())):
                yield number, f'"{found[0]}" {fault}'

    return rule


def _early_name(subject: Subject) -> Faults:
    """A name is a word that the dialogue capitalises in mid-sentence, and that is never in lower case."""
    dialogue = [(each.start, " ".join(each.text.split())) for each in subject.speech if each.text]
    everything = " ".join([*(text for _, text in dialogue), *(line.text for line in subject.script)])
    names = {name for _, text in dialogue for name in re.findall(r"(?<=[a-z,] )[A-Z][a-z]+", text)}
    names -= {word.title() for word in re.findall(r"\b[a-z]+", everything)}
    read_out = [(line.start, text) for line in subject.script for text in READ_OUT.findall(line.text)]
    given = sorted(dialogue + read_out, reverse=True)
    first_said = {word: start for start, text in given for word in re.findall(r"\w+", text)}
    for number, line in enumerate(subject.script):
        for name in sorted(names.intersection(re.findall(r"\w+", line.text))):
            if line.start < first_said.get(name, 0):
                names.remove(name)
                yield number, f'names "{name}", whom the film first names at {first_said[name]:.1f} s'


def _undescribed(subject: Subject) -> Faults:
    heard = [(each.start, each.end) for each in subject.speech] + [(each.start, each.end) for each in subject.script]
    for start, end in complement(heard, (0.0, subject.duration or max((end for _, end in heard), default=0))):
        if end - start > UNDESCRIBED_SECONDS:
            yield (start, end), f"{end - start:.0f} s pass with neither speech nor description"


RULES: dict[str, Callable[[Subject], Faults]] = {
    "over-dialogue": _over_dialogue,
    "too-fast": _too_fast,
    "overlap": _overlapping,
    "past-tense": _past_tense,
    "camera-talk": _matching(CAMERA_TALK, "tells of the filming, not of what happens"),
    "early-name": _early_name,
    "blank": _matching(BLANK, "is a blank left in; `vidid fillin` fills it"),
    "undescribed": _undescribed,
}
TIMING = {"over-dialogue", "too-fast", "overlap"}
NEED_SPEECH = ("over-dialogue", "early-name", "undescribed")


def check(subject: Subject, rules: Sequence[str]) -> list[Finding]:
    findings = []
    for rule in rules:
        for place, message in RULES[rule](subject):
            cue, span = (place, subject.script[place]) if isinstance(place, int) else (None, place)
            start, end = span if isinstance(span, tuple) else (span.start, span.end)
            findings.append(Finding(rule, "error" if rule in TIMING else "warning", cue, start, end, message))
    return sorted(findings, key=lambda finding: finding.start)
