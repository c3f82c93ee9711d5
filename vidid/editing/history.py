"""Undo and redo. Each step has an author, who takes back only their own."""

from collections.abc import Sequence
from typing import Any

from vidid.editing.lines import LineEditor
from vidid.errors import Conflict
from vidid.records import Edits, EditStep, Merging, Parting, PersonEdit, SpeechEdit

STEPS_KEPT = 200
LINES_KEPT = 3000
"""In all the steps but the last. One import may change every line."""


def record(edits: Edits, step: EditStep) -> None:
    """What its author had undone can then no longer be redone."""
    steps = [other for other in edits.history if not (other.is_undone and other.author == step.author)]
    steps = steps[1 - STEPS_KEPT :]
    while sum(len(other.lines) for other in steps) > LINES_KEPT:
        steps.pop(0)
    edits.history = [*steps, step]


def to_undo(edits: Edits, author: str) -> EditStep | None:
    return next((step for step in reversed(edits.history) if step.author == author and not step.is_undone), None)


def to_redo(edits: Edits, author: str) -> EditStep | None:
    return next((step for step in edits.history if step.author == author and step.is_undone), None)


def reverse(step: EditStep, editor: LineEditor) -> None:
    """Undo the step, or redo it if it is undone. Nothing is changed if another's work would be lost."""
    edits = editor.edits
    is_redo = step.is_undone
    if any(editor.edit_of(change.id) != (change.before if is_redo else change.after) for change in step.lines):
        raise Conflict("that line has since been changed elsewhere")
    if is_redo:
        edits.people += step.people
        edits.speech += step.speech
    else:
        edits.people, edits.speech = _without(edits.people, step.people), _without(edits.speech, step.speech)
    for change in step.lines:
        editor.change(change.id, change.after if is_redo else change.before)
    step.is_undone = not is_redo


def _without(edits: Sequence[Any], unwanted: Sequence[Any]) -> list[Any]:
    left = list(edits)
    for edit in reversed(unwanted):
        places = [place for place, other in enumerate(left) if other == edit]
        if not places:
            raise Conflict("it has been undone elsewhere")
        if any(_subjects(edit) & _subjects(later) for later in left[places[-1] + 1 :]):
            raise Conflict("a later change, made elsewhere, builds on it")
        del left[places[-1]]
    return left


def _subjects(edit: PersonEdit | SpeechEdit) -> set[str | float]:
    """The people or the moments of speech that it is about."""
    if isinstance(edit, SpeechEdit):
        return {*edit.times, *edit.speaker}
    people = [edit.who]
    if isinstance(edit, Merging):
        people += edit.others
    elif isinstance(edit, Parting):
        people.append(edit.other)
    return {who.id for who in people}
