"""Words the drafts, times them and writes the script."""

from collections.abc import Iterator

from msgspec.structs import replace

from vidid.intervals import Interval
from vidid.records import Body, Draft, ScreenText, Track
from vidid.stages.declaration import PEOPLE_EDITS, SCRIPT_EDITS, Stage
from vidid.stages.job import Job
from vidid.store import layout
from vidid.store.writer import Staging

THIN_SECONDS = 45.0
"""A script with less than a line for this much film says why."""


def render(job: Job, out: Staging) -> None:
    from vidid.describe.titles import readings
    from vidid.script import render as rendering
    from vidid.script.edits import own_lines
    from vidid.script.formats import write
    from vidid.script.gaps import find_gaps
    from vidid.script.wording import callings

    folder, duration, settings = job.folder, job.picture_end(), job.settings
    people, tracks = folder.everyone(), folder.all_tracks()
    drafts = []
    if "fill" in job.available:
        drafts = [*_as_edited(job, tracks), *readings(folder.read(layout.TEXT, ScreenText), duration)]
    edit = job.edits.script[-1] if job.edits.script else None
    own, removed = (own_lines(edit, people, tracks, settings.ids), edit.removed) if edit else ([], [])
    gaps = find_gaps(folder.dialogue(), duration)
    script = rendering.render(drafts, callings(people), gaps, duration, settings, own, removed)
    if "fill" in job.available and not edit and (cause := _why_thin(len(script.lines), gaps, duration)):
        job.warn(f"{job.video}: {cause}")
    out.records(layout.DESCRIPTIONS, script.lines)
    out.records(layout.OMITTED, script.omitted)
    out.records(layout.PROVENANCE, script.provenances)
    out.text(layout.DESCRIPTIONS_SRT, write("srt", script.lines))


def _why_thin(lines: int, gaps: list[Interval], duration: float) -> str | None:
    silence = sum(end - start for start, end in gaps)
    if lines * THIN_SECONDS >= max(duration, 1e-3):
        return None
    script = f"its script has only {lines} line{'s' * (lines > 1)}" if lines else "its script is empty"
    if lines * THIN_SECONDS / 2 >= silence - 3:
        return f"{script}, because speech leaves only {silence:.0f} s of gaps. --extended pauses the film to make room."
    advice = "Try --preset best, or a stronger --describer."
    return f"{script}, because little changes or the describer is unsure of it. {advice}"


def _as_edited(job: Job, tracks: list[Track]) -> Iterator[Draft]:
    """A line about someone whom the user ignores is dropped, and so is one whose two people are now one."""
    from vidid.people.edits import successor

    person_of = {track.id: track.person for track in tracks}
    found = job.folder.read(layout.FOUND_TRACKS, Track) + [
        x.as_track() for x in job.folder.read_any(layout.FOUND_BODIES, Body)
    ]
    now = successor(found[: len(tracks)], tracks)
    for draft in job.folder.read(layout.FILLED_DRAFTS, Draft):
        people = [person_of.get(blank.track) if blank.track else now(blank.person or "") for blank in draft.blanks]
        if None not in people and len(set(people)) == len(people):
            yield replace(draft, blanks=[replace(b, person=who) for b, who in zip(draft.blanks, people, strict=True)])


STAGE = Stage(
    render,
    "describe",
    inputs=("speech", "text", "edit", PEOPLE_EDITS, SCRIPT_EDITS),
    optional=("fill",),
    files=(layout.DESCRIPTIONS, layout.OMITTED, layout.PROVENANCE, layout.DESCRIPTIONS_SRT),
    settings=("ids", "wpm", "extended"),
    shows_edits=True,
)
