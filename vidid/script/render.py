"""From drafts to the script. No model is used, so a new name or pace costs nothing.

The model's lines are timed and worded as if there were no edits. So an edit to one line changes no other, and `amend`
can make it without rendering.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from vidid.intervals import Interval
from vidid.records import Description, Draft, LineChange, LineEdit, Provenance, ReserveLine
from vidid.script.edits import UsersLine
from vidid.script.identity import edited_ids, give_ids
from vidid.script.lines import Line, Script, Worded
from vidid.script.pronouns import Pronouns
from vidid.script.schedule import Schedule
from vidid.script.wording import Calling, Wording, people_in
from vidid.settings import IdMode, Settings

RESTORED_SECONDS = 10.0
"""A line without room is no longer listed once the user has put it in this near to its time."""


@dataclass(frozen=True)
class SoFar:
    """What has become of the script before this render."""

    script: Script = field(default_factory=Script)
    edits: Sequence[LineEdit] = ()
    own: Sequence[UsersLine] = ()
    last_id: int = 0
    """The highest that an edit has given out."""


def render(
    drafts: Sequence[Draft],
    people: dict[str, Calling],
    gaps: Sequence[Interval],
    duration: float,
    settings: Settings,
    so_far: SoFar | None = None,
    spare: Sequence[Draft] = (),
) -> Script:
    """`spare` drafts are spoken only if the film may be paused for them."""
    so_far = so_far or SoFar()
    timing = Schedule(people, gaps, duration, settings)
    spoken = timing.lines(drafts, spare)
    models = [*spoken, *timing.left_out]
    earlier = _models_lines(so_far)
    _identify(models, earlier, so_far)
    unedited = _as_if_unedited(spoken, people, settings.ids)
    edited = edited_ids(models, so_far.edits)

    own = {users.line.id: users for users in so_far.own}
    wanted = [line for line in spoken if line.id not in edited]
    script = Script()
    wording = Wording(settings.ids, people)
    for line in timing.around(wanted, [users.line for users in so_far.own]):
        script.insert(own[line.id].worded(wording) if line.id in own else _worded(line, wording))

    reserve = {line_id: ReserveLine(*line, "gone", False) for line_id, line in earlier.items()}
    for line in timing.left_out:
        line.fixed = []
        kept = ReserveLine(*_worded(line, Wording(settings.ids, people)), "no room", False)
        if line.id in edited:
            kept.reason = "edited"
        elif _is_restored(kept.description, script.lines):
            kept.reason = "gone"
        reserve[line.id] = kept
    left_out = {line.id for line in timing.left_out}
    for line_id in unedited.keys() - left_out:
        reserve.pop(line_id, None)
        if line_id in edited:
            reserve[line_id] = ReserveLine(*unedited[line_id], "edited", True)
    script.reserve = [reserve[line_id] for line_id in sorted(reserve)]
    return script


def amend(
    script: Script, change: LineChange, own: UsersLine | None, people: Mapping[str, Calling], mode: IdMode
) -> bool:
    """Make one change, in which `own` is the line after it. False if the script must be rendered instead."""
    if mode == "local":  # its ids go by the line's place
        return False
    if change.before:
        script.remove(change.id)
        if change.before.replaces and not change.after and not script.bring_back(change.id):
            return False
    elif change.after and change.after.replaces and not script.set_aside(change.id):
        return False
    if own:
        wording = Wording(mode, people)
        if None in own.line.fixed or None in own.renamed:
            wording.introduce(who for line in script.lines if line.start < own.line.start for who in line.people)
        script.insert(own.worded(wording))
    return True


def _models_lines(so_far: SoFar) -> dict[int, Worded]:
    """All that the model has had in the script or in reserve."""
    script = so_far.script
    edited = {edit.id for edit in so_far.edits}
    spoken = map(Worded, script.lines, script.provenances)
    lines = [line for line in spoken if line.description.origin == "model" and line.description.id not in edited]
    lines += (Worded(line.description, line.provenance) for line in script.reserve)
    return {line.description.id: line for line in lines}


def _identify(lines: Sequence[Line], earlier: Mapping[int, Worded], so_far: SoFar) -> None:
    known = {edit.id: edit.replaces for edit in so_far.edits if edit.replaces and edit.replaces.template}
    for line_id, line in earlier.items():
        if line.as_replaced:
            known.setdefault(line_id, line.as_replaced)
    give_ids(lines, known, max(so_far.last_id, so_far.script.last_id, *(edit.id for edit in so_far.edits)))


def _as_if_unedited(lines: Sequence[Line], people: Mapping[str, Calling], mode: IdMode) -> dict[int, Worded]:
    """It also fixes each line's words for its people."""
    wording = Wording(mode, people)
    pronouns = Pronouns(people)
    worded = {}
    for line in lines:
        if mode == "names":
            line.fixed = pronouns.of(line)
        worded[line.id] = _worded(line, wording)
        if mode == "names":
            line.fixed = list(worded[line.id].provenance.words)
    return worded


def _worded(line: Line, wording: Wording) -> Worded:
    assert line.draft
    text, words = wording.say(line.template, line.known_at, line.fixed)
    description = Description(
        id=line.id,
        start=line.start,
        end=line.end,
        text=text,
        template=line.template,
        people=people_in(line.template),
        confidence=line.draft.confidence,
        origin="model",
        pause=line.pause,
    )
    return Worded(description, Provenance(words, line.occasion))


def _is_restored(line: Description, script: Sequence[Description]) -> bool:
    same = (other for other in script if other.text == line.text and other.origin == "user")
    return any(abs(other.start - line.start) < RESTORED_SECONDS for other in same)
