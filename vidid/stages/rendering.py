"""The stage that writes the script."""

from collections.abc import Iterator

from msgspec.structs import replace

from vidid.deliver.formats import write
from vidid.deliver.wording import callings
from vidid.describe import render as rendering
from vidid.describe.gaps import find_gaps
from vidid.describe.reading_out import readings
from vidid.editing.people import successor
from vidid.editing.script import own_lines
from vidid.records import Draft, Person, ScreenText, Speech, Track
from vidid.stages.job import CAST_TRACKS, LINES, TELLINGS, Job
from vidid.store.writing import Staging


def render(job: Job, out: Staging) -> None:
    folder, duration, settings = job.folder, job.picture_end(), job.settings
    people, tracks = folder.read("people.jsonl", Person), folder.read("tracks.jsonl", Track)
    drafts = []
    if "fill" in job.available:
        drafts = [*_as_edited(job, tracks), *readings(folder.read("text.jsonl", ScreenText))]
    edit = job.edits.script[-1] if job.edits.script else None
    own, removed = (own_lines(edit, people, tracks, settings.ids), edit.removed) if edit else ([], [])
    gaps = find_gaps(folder.read("speech.jsonl", Speech), duration)
    script = rendering.render(drafts, callings(people), gaps, duration, settings, own, removed)
    out.records("descriptions.jsonl", script.lines)
    out.records("omitted.jsonl", script.omitted)
    out.records(TELLINGS, script.tellings)
    out.text("descriptions.srt", write("srt", script.lines))


def _as_edited(job: Job, tracks: list[Track]) -> Iterator[Draft]:
    """A line about someone whom the user ignores is dropped, and so is one whose two people are now one."""
    person_of = {track.id: track.person for track in tracks}
    now = successor(job.folder.read(CAST_TRACKS, Track), tracks)
    for draft in job.folder.read(LINES, Draft):
        people = [person_of[blank.track] if blank.track else now(blank.person or "") for blank in draft.blanks]
        if None not in people and len(set(people)) == len(people):
            yield replace(draft, blanks=[replace(b, person=who) for b, who in zip(draft.blanks, people, strict=True)])
