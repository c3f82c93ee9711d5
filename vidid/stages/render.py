"""Words the drafts, times them and writes the script."""

from collections.abc import Iterator

from msgspec.structs import replace

from vidid.describe.events import events_of, unnoted, untold, with_heirs, with_readings, worded
from vidid.ocr.readings import drafts_of, readings
from vidid.people.corrections import corrected, corrected_bodies
from vidid.people.edits import Heirs
from vidid.records import Draft, Track, all_tracks
from vidid.script.edits import Cast, users_lines
from vidid.script.files import script_files
from vidid.script.gaps import find_gaps
from vidid.script.lines import Script
from vidid.script.render import SoFar, render
from vidid.script.wording import callings, strangers
from vidid.stages.declaration import SCRIPT_EDITS
from vidid.stages.job import Job
from vidid.store import layout


def run(job: Job) -> None:
    duration = job.read(layout.SHOTS)[-1].end
    people = job.read(layout.PEOPLE) + job.read(layout.UNSEEN)
    tracks = all_tracks(job.read(layout.TRACKS), job.read(layout.BODIES))
    gaps = find_gaps(job.read(layout.DIALOGUE), duration)
    filled = job.optional(layout.FILLED_DRAFTS)
    heirs = _heirs(job, tracks)
    drafts = list(_as_edited(filled or [], tracks, heirs))
    writing = [] if filled is None else readings(job.read(layout.TEXT), duration)
    if observed := job.optional(layout.OBSERVED):
        events = [now for then in observed for now in with_heirs([then], heirs.during((then.start, then.end)))]
        writing = unnoted(writing, events)
        spare = untold(events, filled or []) + drafts_of(writing, job.settings.extended)
    else:
        events = events_of(drafts)
        drafts += drafts_of(writing, job.settings.extended)
        spare = []
    events = with_readings(events, writing)
    called = strangers(drafts) | callings(people, job.optional(layout.ROLES) or [])
    script = render(drafts, called, gaps, duration, job.settings, _so_far(job, Cast(people, tracks)), spare)
    job.write(layout.EVENTS, worded(events, called, job.settings.ids))
    for file, content in script_files(script).items():
        job.write(file, content)


def _so_far(job: Job, cast: Cast) -> SoFar:
    script = Script(job.previous(layout.DESCRIPTIONS), job.previous(layout.PROVENANCE), job.previous(layout.RESERVE))
    edits = job.read(SCRIPT_EDITS)
    return SoFar(script, edits.script, users_lines(edits.script, edits.called, cast, job.settings.ids), edits.last_line)


def _heirs(job: Job, tracks: list[Track]) -> Heirs:
    """What each of the describer's people has become by the user's edits."""
    corrections = job.optional(layout.CORRECTIONS) or []
    bodies = corrected_bodies(job.optional(layout.FOUND_BODIES) or [], corrections)
    described = all_tracks(corrected(job.read(layout.FOUND_TRACKS), corrections), bodies)
    return Heirs(described[: len(tracks)], tracks)


def _as_edited(drafts: list[Draft], tracks: list[Track], heirs: Heirs) -> Iterator[Draft]:
    """A line about someone whom the user ignores is dropped, and so is one whose two people are now one."""
    person_of = {track.id: track.person for track in tracks}
    for draft in drafts:
        now = heirs.during((draft.start, draft.end))
        people = [person_of.get(blank.track) if blank.track else now(blank.person or "") for blank in draft.blanks]
        if None not in people and len(set(people)) == len(people):
            yield replace(draft, blanks=[replace(b, person=who) for b, who in zip(draft.blanks, people, strict=True)])
