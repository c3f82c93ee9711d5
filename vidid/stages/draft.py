"""Has the small describer draft the script's lines, with blanks for the people."""

from vidid.ahead import ahead
from vidid.describe.arrivals import with_arrivals
from vidid.describe.captioners.onnx import OnnxCaptioner
from vidid.describe.draft import Drafter
from vidid.describe.grounding import Grounding
from vidid.describe.plan import Moment, moments, plan
from vidid.describe.survey import Vocabulary
from vidid.intervals import Interval, complement, intersection, spans
from vidid.models.registry import SIGLIP, SMOLVLM
from vidid.ocr.kinds import credit_spans
from vidid.ocr.readings import drafts_of, readings
from vidid.records import Draft
from vidid.script.gaps import MARGIN_SECONDS, MIN_GAP_SECONDS, find_gaps
from vidid.script.schedule import Schedule
from vidid.settings import Settings
from vidid.stages.job import Job
from vidid.store import layout

MOMENTS_AHEAD = 4


def run(job: Job) -> None:
    siglip, vectors = job.model(SIGLIP), job.read(layout.KEYFRAME_VECTORS)
    faces, bodies = job.read(layout.FOUND_TRACKS), job.read(layout.FOUND_BODIES)
    people = job.read(layout.FOUND_PEOPLE) + job.read(layout.FOUND_UNSEEN)
    extras = {person.id for person in people if person.extra}
    every = moments(
        job.read(layout.SHOTS), faces, [body.as_track() for body in bodies], job.read(layout.SURVEY), extras
    )
    grounding = Grounding(siglip, Vocabulary(siglip), vectors)
    pace = job.preset.seconds_per_line
    planned = plan(every, vectors, _free_gaps(job), job.settings.extended, pace, grounding.activity)
    labels: dict[str | None, str] = {person.id: person.label for person in people}
    journal = job.journal(list[Draft])  # for each moment, its line or none
    drafts = [draft for moment in planned for draft in journal.get(moment.stretch) or []]
    if remaining := [moment for moment in planned if journal.get(moment.stretch) is None]:
        frames, speech = job.read(layout.FRAMES), job.read(layout.DIALOGUE)
        main_cast = {track.person for track in faces} - extras - {None}
        captioner = OnnxCaptioner(job.model(SMOLVLM), job.preset.frames_per_line)
        drafter = Drafter(captioner, grounding, every, frames, labels, speech, job.picture, main_cast)

        def prefetched(moment: Moment) -> Moment:
            drafter.captioner.prefetch(drafter.frames(moment) if drafter.is_asked(moment) else [])
            return moment

        with (
            ahead(map(prefetched, remaining), MOMENTS_AHEAD) as ready,
            job.reporter.task("Describing", len(planned)) as advance,
        ):
            for done, moment in enumerate(ready, len(planned) - len(remaining) + 1):
                drafted = drafter.draft(moment, drafts)
                journal[moment.stretch] = own = [drafted] if drafted else []
                drafts += own
                advance(done)
    job.write(layout.DRAFTS, with_arrivals(drafts, bodies, labels))


def prepare(job: Job) -> None:
    siglip = job.model(SIGLIP)
    Grounding(siglip, Vocabulary(siglip), siglip.phrases(["a face"])).activity(0)


def _free_gaps(job: Job) -> list[Interval]:
    """No line is drafted for the credits, nor for the part of a gap that a title takes."""
    end, texts = job.read(layout.SHOTS)[-1].end, job.read(layout.TEXT)
    gaps = find_gaps(job.read(layout.DIALOGUE), end)
    titles = (
        []
        if job.settings.extended
        else Schedule({}, gaps, end, Settings()).lines(drafts_of(readings(texts, end), False))
    )
    closing = [span for span in credit_spans(texts, end) if span[0] > end / 2]  # a film may begin under its credits
    free = intersection(gaps, complement([*closing, *spans(titles)], (0.0, end)))
    return [gap for gap in free if gap[1] - gap[0] >= MIN_GAP_SECONDS - 2 * MARGIN_SECONDS - 0.001]
