"""Turning a whole edited script into the changes that it makes, line by line."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from vidid.editing.lines import LineEditor, grown
from vidid.errors import InputError
from vidid.intervals import overlap
from vidid.records import Description
from vidid.script.check import TOLERANCE_SECONDS
from vidid.script.lines import Worded
from vidid.script.wording import people_in

RETIMED_SECONDS = 0.05
"""A smaller change of time comes from a format's rounding."""


@dataclass
class Changes:
    changed: int = 0
    added: int = 0
    deleted: int = 0


def check_lines(lines: Sequence[Description], path: Path, duration: float, people: Collection[str]) -> None:
    for number, line in enumerate(lines, 1):
        if not 0 <= line.start < line.end:
            raise InputError(f"{path}: line {number} does not end after it starts. Correct its times.")
        if duration and line.start >= duration:
            raise InputError(f"{path}: line {number} starts after the video has ended. Is it this video's script?")
        if unknown := [who for who in people_in(line.text) if who.startswith("PERSON") and who not in people]:
            raise InputError(f"{path}: line {number} has {unknown[0]}, and `vidid people list` shows no such person.")


def take_in(edited: Sequence[Description], editor: LineEditor) -> Changes:
    """Make the editor's script into this one."""
    lines = sorted(edited, key=lambda line: line.start)
    unmatched = list(map(Worded, editor.script.lines, editor.script.provenances))
    new = []
    for place, line in enumerate(lines):
        if same := next((stored for stored in unmatched if _is_same(line, stored.description)), None):
            unmatched.remove(same)
        else:
            new.append(place)
    left = {stored.description.id: stored for stored in unmatched}
    changes = Changes()
    for place in new:
        before = _original(lines[place], unmatched)
        if before and _is_reworded(lines[place], before.description):
            lines[place] = grown(place, lines, editor.film.gaps, editor.film.settings.wpm)
        line = replace(lines[place], text=_typed(lines[place], before.description)) if before else lines[place]
        if before and left.pop(before.description.id, None):
            editor.put(replace(line, id=before.description.id), before)
            changes.changed += 1
        else:
            editor.put(replace(line, id=editor.new_id()), before)
            changes.added += 1
    for stored in left.values():
        editor.drop(stored)
        changes.deleted += 1
    return changes


def _is_same(line: Description, stored: Description) -> bool:
    times = (line.start - stored.start, line.end - stored.end, line.pause - stored.pause)
    return max(map(abs, times)) <= TOLERANCE_SECONDS + 0.002 and _typed(line, stored).split() == stored.text.split()


def _is_reworded(line: Description, stored: Description) -> bool:
    """And not retimed."""
    is_retimed = max(abs(line.start - stored.start), abs(line.end - stored.end)) >= RETIMED_SECONDS
    return not is_retimed and line.text.split() != stored.text.split()


def _typed(line: Description, stored: Description) -> str:
    """In JSONL the user may have changed the template and left the text."""
    return (
        line.template if line.text == stored.text and line.template not in (stored.template, line.text) else line.text
    )


def _original(line: Description, others: Sequence[Worded]) -> Worded | None:
    """The line that this one was made from: the nearest with the same words, else the one at its time."""
    words = line.text.split()

    def likeness(other: Worded) -> tuple[bool, float]:
        stored = other.description
        return words == stored.text.split(), overlap((line.start, line.end), (stored.start, stored.end))

    best = max(others, key=likeness, default=None)
    return best if best and likeness(best) > (False, 0) else None
