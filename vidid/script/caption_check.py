"""What captions obey, after DCMP's Captioning Key and Netflix's Timed Text Style Guide."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence

from vidid.intervals import Interval, complement, intersection, overlap, total, union
from vidid.records import Cue, Description, Speech
from vidid.script.check import TOLERANCE_SECONDS, Fault, Faults, Finding, findings_of
from vidid.speech.captions import CHARACTERS_A_SECOND, LINE
from vidid.speech.labels import spoken_text, without_label

MOST_LINES = 2
SLACK_SECONDS = 0.5
"""A cue may begin this much after its speech or end this much before it."""
PAUSE_SECONDS = 1.0
"""Speech without a cue is one finding across a pause this short."""
NOTICED_SECONDS, LOST_SECONDS = 1.0, 3.0
"""This much speech without a cue is a warning, and an error. Less is mostly cries and breaths."""


def _reading_speed(cues: Sequence[Cue], speech: Sequence[Interval]) -> Faults:
    for number, cue in enumerate(cues):
        characters = len(without_label(cue.text))
        needed = characters / CHARACTERS_A_SECOND
        if needed > cue.end - cue.start + TOLERANCE_SECONDS:
            message = f"{characters} characters need {needed:.2f} s, and have {cue.end - cue.start:.2f} s"
            yield Fault(number, message, is_error=cue.end == cue.start)


def _line_length(cues: Sequence[Cue], speech: Sequence[Interval]) -> Faults:
    for number, cue in enumerate(cues):
        lines = without_label(cue.text).splitlines()
        if (longest := max(map(len, lines))) > LINE:
            yield Fault(number, f"has a line of {longest} characters, and {LINE} fit")
        if len(lines) > MOST_LINES:
            yield Fault(number, f"has {len(lines)} lines, and {MOST_LINES} fit")


def _overlapping(cues: Sequence[Cue], speech: Sequence[Interval]) -> Faults:
    taken_until = 0.0
    for number, cue in enumerate(cues):
        if taken_until - cue.start > TOLERANCE_SECONDS:
            yield Fault(number, f"starts {taken_until - cue.start:.2f} s before an earlier cue ends", is_error=True)
        taken_until = max(taken_until, cue.end)


def _uncaptioned(cues: Sequence[Cue], speech: Sequence[Interval]) -> Faults:
    """A cue such as "[speaking Spanish]" accounts for speech. "[music]" does not."""
    covered = [(cue.start - SLACK_SECONDS, cue.end + SLACK_SECONDS) for cue in cues if cue.text.lower() != "[music]"]
    heard = union(speech)
    missed = intersection(heard, complement(covered, (0.0, heard[-1][1]))) if heard else []
    for start, end in union(missed, bridge=PAUSE_SECONDS):
        if (seconds := total(intersection([(start, end)], missed))) >= NOTICED_SECONDS:
            span = (round(start, 3), round(end, 3))
            yield Fault(span, f"{seconds:.1f} s of speech have no cue", is_error=seconds >= LOST_SECONDS)


RULES: dict[str, Callable[[Sequence[Cue], Sequence[Interval]], Faults]] = {
    "reading-speed": _reading_speed,
    "line-length": _line_length,
    "overlap": _overlapping,
    "uncaptioned": _uncaptioned,
}
NEED_SPEECH = ("uncaptioned",)


def check_captions(cues: Sequence[Cue], speech: Sequence[Interval], rules: Sequence[str]) -> list[Finding]:
    """The cues are in order of time."""
    return findings_of({rule: RULES[rule](cues, speech) for rule in rules}, cues)


def are_captions(lines: Sequence[Description], dialogue: Sequence[Speech]) -> bool:
    """Whether most of the words are said while their line is up. A script's never are."""
    said_during = defaultdict(list)
    for said in dialogue:
        for word in _words(said.text or ""):
            said_during[word].append((said.start, said.end))
    are_said = [
        any(overlap(span, (line.start, line.end)) > 0 for span in said_during[word])
        for line in lines
        for word in _words(spoken_text(line.text))
    ]
    return sum(are_said) > len(are_said) / 2


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())
