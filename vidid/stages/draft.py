"""Has the small describer draft the script's lines, with blanks for the people."""

from collections.abc import Sequence
from itertools import islice

from vidid.ahead import in_lanes
from vidid.clock import clock
from vidid.describe.arrivals import with_arrivals
from vidid.describe.draft import drafts, labels
from vidid.describe.plan import Moment, moments, plan, second_view
from vidid.errors import InputError
from vidid.models.batching import FEEDING, lanes
from vidid.models.registry import BLIP, SMOLVLM
from vidid.ocr.kinds import credit_spans
from vidid.people.labels import noun_of
from vidid.script.gaps import find_gaps
from vidid.stages.job import Job
from vidid.store import layout
from vidid.vectors import Vectors


def run(job: Job) -> None:
    bodies = job.read(layout.FOUND_BODIES)
    people = job.read(layout.FOUND_PEOPLE) + job.read(layout.FOUND_UNSEEN)
    called: dict[str | None, str] = {person.id: noun_of(person.label) for person in people}
    cast: dict[str | None, str] = {person.id: called[person.id] for person in people if not person.extra}
    planned = _planned(job)
    captioned = list(zip(planned, _captions(job, planned), strict=True))
    job.write(layout.DRAFTS, with_arrivals(list(drafts(captioned, cast)), bodies, called))
    job.write(layout.CAPTION_LABELS, [label for moment, captions in captioned for label in labels(moment, captions)])


def _planned(job: Job) -> list[Moment]:
    shots, writing = job.read(layout.SHOTS), job.read(layout.TEXT)
    end = shots[-1].end
    every = moments(
        shots, job.read(layout.FOUND_TRACKS), job.read(layout.FOUND_BODIES), job.read(layout.SURVEY), writing
    )
    closing = [span for span in credit_spans(writing, end) if span[0] > end / 2]  # a film may begin under its credits
    every = [moment for moment in every if not any(a <= moment.stretch.keyframe.time < b for a, b in closing)]
    gaps = find_gaps(job.read(layout.DIALOGUE), end)
    return plan(every, job.read(layout.KEYFRAME_VECTORS), gaps, job.settings.extended, job.preset.seconds_per_line)


def _captions(job: Job, planned: Sequence[Moment]) -> list[tuple[str, str]]:
    """For each moment, SmolVLM2's of its keyframe and BLIP's of another frame. Both are empty if one cannot be read."""
    journal = job.journal(tuple[str, str])
    if remaining := [moment for moment in planned if journal.get(moment.stretch) is None]:
        describer, witness, flipbook = job.model(SMOLVLM), job.model(BLIP), job.read(layout.FRAMES)

        def look(moment: Moment) -> tuple[Moment, Vectors, Vectors] | None:
            try:
                keyframe = job.picture(moment.stretch.keyframe.thumbnail)
                other = job.picture(second_view(moment, flipbook).thumbnail)
            except InputError as error:
                job.warn(f"{job.source.path}: nothing is described at {clock(moment.stretch.start)}. {error}")
                return None
            return moment, describer.see(keyframe), witness.see(other)

        rows, width, done = FEEDING[job.device].rows, lanes(job.device), len(planned) - len(remaining)
        looks = filter(None, in_lanes(look, remaining, width, most=rows + width))
        with job.reporter.task("Describing", len(planned)) as advance:
            while batch := list(islice(looks, rows)):
                own, seen, witnessed = zip(*batch, strict=True)
                for moment, first, second in zip(
                    own, describer.captions(seen), witness.captions(witnessed), strict=True
                ):
                    journal[moment.stretch] = first, second
                advance(done := done + len(batch))
    return [journal.get(moment.stretch) or ("", "") for moment in planned]
