"""Has the small describer draft the script's lines, with blanks for the people."""

from collections.abc import Sequence

from vidid.ahead import ahead
from vidid.clock import clock
from vidid.describe.arrivals import with_arrivals
from vidid.describe.draft import drafts, labels
from vidid.describe.plan import Moment, moments, plan, second_view
from vidid.errors import InputError
from vidid.models.registry import BLIP, SMOLVLM
from vidid.ocr.kinds import credit_spans
from vidid.people.labels import noun_of
from vidid.script.gaps import find_gaps
from vidid.stages.job import Job
from vidid.store import layout
from vidid.vectors import Vectors

MOMENTS_AHEAD = 4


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

        def look(moment: Moment) -> tuple[Vectors, str] | InputError:
            try:
                keyframe = job.picture(moment.stretch.keyframe.thumbnail)
                other = job.picture(second_view(moment, flipbook).thumbnail)
            except InputError as error:
                return error
            return describer.features(keyframe), witness.caption(other)

        with (
            ahead(map(look, remaining), MOMENTS_AHEAD) as looks,
            job.reporter.task("Describing", len(planned)) as advance,
        ):
            for done, (moment, seen) in enumerate(zip(remaining, looks, strict=True), len(planned) - len(remaining)):
                if isinstance(seen, InputError):
                    job.warn(f"{job.source.path}: nothing is described at {clock(moment.stretch.start)}. {seen}")
                else:
                    features, confirming = seen
                    journal[moment.stretch] = (describer.caption(features), confirming)
                advance(done + 1)
    return [journal.get(moment.stretch) or ("", "") for moment in planned]
