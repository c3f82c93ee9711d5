"""What a professional script obeys, after the DCMP Description Key, W3C WAI and Netflix's guide."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple

from msgspec import Struct

from vidid.english.grammar import count_words, is_past_tense
from vidid.intervals import Interval, Nearby, complement, overlap, touching, union
from vidid.records import Cue, Description, Speech
from vidid.script.garbled import garbled_words
from vidid.script.needs import Film, Need, changes_during, needs_of
from vidid.script.telling import NEAR_SECONDS, Telling

TOLERANCE_SECONDS = 0.02
"""Half a frame: times that have been through timecode are rounded by this much."""
UNDESCRIBED_SECONDS = 30.0
UNKNOWN_FILM = Film(duration=0.0)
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
    film: Film = UNKNOWN_FILM

    @cached_property
    def needs(self) -> list[Need]:
        return needs_of(self.film)

    @cached_property
    def telling(self) -> Telling:
        return Telling(self.script, self.film)


class Fault(NamedTuple):
    place: int | Interval
    """A line's place in the script, or a stretch of time."""
    message: str
    is_error: bool = False


Faults = Iterator[Fault]


def _over_dialogue(subject: Subject) -> Faults:
    spoken = union((each.start, each.end) for each in subject.speech)
    for number, line in enumerate(subject.script):
        # What a pause covers is spoken while the film stands still.
        needed = 60 * count_words(line.text) / subject.wpm
        end = min(line.end, line.start + needed - line.pause) if line.pause else line.end
        seconds = max((overlap((line.start, end), each) for each in touching(spoken, (line.start, end))), default=0)
        if seconds > TOLERANCE_SECONDS:
            yield Fault(number, f"runs over speech for {seconds:.1f} s", is_error=True)


def _too_fast(subject: Subject) -> Faults:
    for number, line in enumerate(subject.script):
        words, seconds = count_words(line.text), line.end - line.start + line.pause
        if (needed := 60 * words / subject.wpm) > seconds + 2 * TOLERANCE_SECONDS:
            message = f"{words} words need {needed:.1f} s at {subject.wpm} a minute, and have {seconds:.1f} s"
            yield Fault(number, message, is_error=True)


def _overlapping(subject: Subject) -> Faults:
    in_order = sorted(enumerate(subject.script), key=lambda entry: entry[1].start)
    for (_, earlier), (number, line) in pairwise(in_order):
        if earlier.end - line.start > TOLERANCE_SECONDS:
            message = f"starts {earlier.end - line.start:.1f} s before the line before it ends"
            yield Fault(number, message, is_error=True)


def _past_tense(subject: Subject) -> Faults:
    for number, line in enumerate(subject.script):
        verbs = [verb for verb in SUBJECT_AND_VERB.findall(line.text) if is_past_tense(verb)]
        for verb in (verbs + re.findall(r"\b(?:was|were)\b(?= \w+ing\b)", line.text))[:1]:
            yield Fault(number, f'"{verb}" is in the past tense')


def _matching(pattern: re.Pattern[str], fault: str) -> Callable[[Subject], Faults]:
    def rule(subject: Subject) -> Faults:
        for number, line in enumerate(subject.script):
            if found := pattern.search(" ".join(line.text.split())):
                yield Fault(number, f'"{found[0]}" {fault}')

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
                yield Fault(number, f'names "{name}", whom the film first names at {first_said[name]:.1f} s')


def _undescribed(subject: Subject) -> Faults:
    heard = [(each.start, each.end) for each in subject.speech] + [(each.start, each.end) for each in subject.script]
    for start, end in complement(heard, (0.0, subject.film.duration or max((end for _, end in heard), default=0))):
        if end - start > UNDESCRIBED_SECONDS:
            yield Fault((start, end), f"{end - start:.0f} s pass with neither speech nor description")


def _garbled(subject: Subject) -> Faults:
    said = set(re.findall(r"\w+", " ".join(spoken.text or "" for spoken in subject.speech).casefold()))
    writing = Nearby(subject.film.writing)
    for number, line in enumerate(subject.script):
        near = writing.within(NEAR_SECONDS, (line.start, line.end))
        written = {word for block in near for word in re.findall(r"\w+", block.text)}
        for word, fault in garbled_words(line.text, written, said):
            yield Fault(number, f'"{word}" {fault}', is_error=True)


def _untold(subject: Subject) -> Faults:
    """A line near an event may tell it in words of its own, so that is only a warning."""
    for need in subject.needs:
        if need.kind not in ("writing", "event") or subject.telling.tells(need):
            continue
        if need.kind == "event" and subject.telling.has_line_near(need):
            yield Fault(need.span, f"the lines near it do not seem to tell {need.text}")
        else:
            yield Fault(need.span, f"neither the sound nor a line tells {need.text}", is_error=need.importance == 3)


def _needs_eyes(subject: Subject) -> Faults:
    for need in subject.needs:
        if need.kind == "figure" and not subject.telling.tells(need):
            yield Fault(need.span, f"{need.text} is on screen, and no line near it says what it shows")


def _busy_gap(subject: Subject) -> Faults:
    for silence in (need for need in subject.needs if need.kind == "silence"):
        for start, end in subject.telling.busy_stretches(silence):
            count = changes_during((start, end), subject.film.changes)
            message = f"the picture changes {count} times in {end - start:.0f} s, and nothing tells what happens"
            yield Fault((round(start, 3), round(end, 3)), message)


RULES: dict[str, Callable[[Subject], Faults]] = {
    "over-dialogue": _over_dialogue,
    "too-fast": _too_fast,
    "overlap": _overlapping,
    "past-tense": _past_tense,
    "camera-talk": _matching(CAMERA_TALK, "tells of the filming, not of what happens"),
    "early-name": _early_name,
    "blank": _matching(BLANK, "is a blank left in; `vidid fillin` fills it"),
    "garbled": _garbled,
    "undescribed": _undescribed,
    "untold": _untold,
    "needs-eyes": _needs_eyes,
    "busy-gap": _busy_gap,
}
TIMING = {"over-dialogue", "too-fast", "overlap"}
NEED_SPEECH = ("over-dialogue", "early-name", "undescribed")
NEED_PICTURE = ("untold", "needs-eyes", "busy-gap")


def check(subject: Subject, rules: Sequence[str]) -> list[Finding]:
    return findings_of({rule: RULES[rule](subject) for rule in rules}, subject.script)


def findings_of(faults: Mapping[str, Faults], cues: Sequence[Description | Cue]) -> list[Finding]:
    """`faults` are by rule, and their places are among `cues`."""
    findings = []
    for rule, found in faults.items():
        for place, message, is_error in found:
            number, span = (place, (cues[place].start, cues[place].end)) if isinstance(place, int) else (None, place)
            findings.append(Finding(rule, "error" if is_error else "warning", number, *span, message))
    return sorted(findings, key=lambda finding: finding.start)
