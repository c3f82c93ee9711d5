"""Words the drafts, times them and writes the script."""

from collections.abc import Iterator

from msgspec.structs import replace

from vidid.records import (
    Draft,
    Person,
    ScreenText,
    Speech,
    Track,
)
from vidid.stages.declaration import PEOPLE_EDITS, SCRIPT_EDITS, Stage
from vidid.stages.job import Job
from vidid.store import layout
from vidid.store.writer import Staging


def render(job: Job, out: Staging) -> None:
    from vidid.describe.titles import readings
    from vidid.script import render as rendering
    from vidid.script.edits import own_lines
    from vidid.script.formats import write
    from vidid.script.gaps import find_gaps
    from vidid.script.wording import callings

    folder, duration, settings = job.folder, job.picture_end(), job.settings
    people, tracks = folder.read(layout.PEOPLE, Person), folder.read(layout.TRACKS, Track)
    drafts = []
    if "fill" in job.available:
        drafts = [*_as_edited(job, tracks), *readings(folder.read(layout.TEXT, ScreenText))]
    edit = job.edits.script[-1] if job.edits.script else None
    own, removed = (own_lines(edit, people, tracks, settings.ids), edit.removed) if edit else ([], [])
    gaps = find_gaps(folder.read(layout.SPEECH, Speech), duration)
    script = rendering.render(drafts, callings(people), gaps, duration, settings, own, removed)
    out.records(layout.DESCRIPTIONS, script.lines)
    out.records(layout.OMITTED, script.omitted)
    out.records(layout.PROVENANCE, script.provenances)
    out.text(layout.DESCRIPTIONS_SRT, write("srt", script.lines))


def _as_edited(job: Job, tracks: list[Track]) -> Iterator[Draft]:
    """A line about someone whom the user ignores is dropped, and so is one whose two people are now one."""
    from vidid.people.edits import successor

    person_of = {track.id: track.person for track in tracks}
    now = successor(job.folder.read(layout.FOUND_TRACKS, Track), tracks)
    for draft in job.folder.read(layout.FILLED_DRAFTS, Draft):
        people = [person_of[blank.track] if blank.track else now(blank.person or "") for blank in draft.blanks]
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
