"""Drafts the script's lines, with blanks for the people."""

from __future__ import annotations

from typing import TYPE_CHECKING

from vidid.intervals import Interval, complement, intersection
from vidid.models.loader import Models
from vidid.records import Body, Draft, Keyframe, Person, ScreenText, Shot, Surveyed, Track
from vidid.settings import PRESETS, THROUGH_TRANSFORMERS, Settings, is_server
from vidid.stages.declaration import Stage
from vidid.stages.job import Job
from vidid.store import layout
from vidid.store.writer import Staging

if TYPE_CHECKING:
    from vidid.describe.captioners import Captioner

MOMENTS_AHEAD = 4


def draft(job: Job, out: Staging) -> None:
    from vidid.ahead import ahead
    from vidid.describe.arrivals import with_arrivals
    from vidid.describe.draft import Drafter
    from vidid.describe.grounding import Grounding
    from vidid.describe.plan import Moment, moments, plan
    from vidid.describe.survey import Vocabulary

    folder, settings, siglip = job.folder, job.settings, job.models.siglip(job.settings.image_model)
    vectors, bodies = folder.vectors(layout.KEYFRAME_VECTORS), folder.read(layout.FOUND_BODIES, Body)
    faces, survey = folder.read(layout.FOUND_TRACKS, Track), folder.read(layout.SURVEY, Surveyed)
    people = folder.read(layout.FOUND_PEOPLE, Person) + folder.read(layout.FOUND_UNSEEN, Person)
    extras = {each.id for each in people if each.extra}
    every = moments(folder.read(layout.SHOTS, Shot), faces, [each.as_track() for each in bodies], survey, extras)
    grounding, pace = Grounding(siglip, Vocabulary(siglip), vectors), PRESETS[settings.preset].seconds_per_line
    planned = plan(every, vectors, _free_gaps(job), settings.extended, pace, grounding.activity)
    labels: dict[str | None, str] = {each.id: each.label for each in people}
    journal = out.journal(list[Draft])  # for each moment, its line or none
    drafts = [each for done in journal.records for each in done]
    if remaining := planned[len(journal.records) :]:
        frames, speech = folder.read_any(layout.FRAMES, Keyframe), folder.dialogue()
        main_cast = {each.person for each in faces} - extras - {None}
        drafter = Drafter(_captioner(job), grounding, every, frames, labels, speech, folder.picture, main_cast)

        def prefetched(moment: Moment) -> Moment:
            drafter.captioner.prefetch(drafter.frames(moment) if drafter.is_asked(moment) else [])
            return moment

        with (
            ahead(map(prefetched, remaining), MOMENTS_AHEAD) as ready,
            job.reporter.task("Describing", len(planned)) as advance,
        ):
            for moment in ready:
                journal.add([drafted] if (drafted := drafter.draft(moment, drafts)) else [])
                drafts += journal.records[-1]
                advance(len(journal.records))
    out.records(layout.DRAFTS, with_arrivals(drafts, bodies, labels))


def _free_gaps(job: Job) -> list[Interval]:
    """No line is drafted for the credits, nor for the part of a gap that a title takes."""
    from vidid.describe.titles import readings
    from vidid.ocr.kinds import credit_spans
    from vidid.script.gaps import MARGIN_SECONDS, MIN_GAP_SECONDS, find_gaps
    from vidid.script.schedule import Schedule

    end, texts = job.picture_end(), job.folder.read(layout.TEXT, ScreenText)
    gaps = find_gaps(job.folder.dialogue(), end)
    titles = [] if job.settings.extended else Schedule({}, gaps, end, Settings()).lines(readings(texts, end))
    closing = [span for span in credit_spans(texts, end) if span[0] > end / 2]  # a film may begin under its credits
    free = intersection(gaps, complement([*closing, *((each.start, each.end) for each in titles)], (0.0, end)))
    return [gap for gap in free if gap[1] - gap[0] >= MIN_GAP_SECONDS - 2 * MARGIN_SECONDS - 0.001]


def _captioner(job: Job) -> Captioner:
    from vidid.describe.captioners.chat import ChatCaptioner
    from vidid.describe.captioners.onnx import OnnxCaptioner

    describer = job.settings.describer
    if is_server(describer):
        from vidid.models.server import Server

        server = Server(describer, job.settings.describer_model)
        job.reporter.notice(f"Sending keyframes to {describer}")
        return ChatCaptioner(server.ask)
    if describer.startswith(THROUGH_TRANSFORMERS):
        from vidid.models.checkpoint import Checkpoint

        return ChatCaptioner(Checkpoint(describer.removeprefix(THROUGH_TRANSFORMERS), job.models.device).ask)
    return OnnxCaptioner(job.models.describer(describer), PRESETS[job.settings.preset].frames_per_line)


def _prepare(models: Models, settings: Settings) -> None:
    from vidid.describe.grounding import Grounding
    from vidid.describe.survey import Vocabulary

    siglip = models.siglip(settings.image_model)
    Grounding(siglip, Vocabulary(siglip), siglip.phrases(["a face"])).activity(0)


STAGE = Stage(
    draft,
    "describe",
    inputs=("speech", "picture", "text", "people", "bodies", "survey"),
    files=(layout.DRAFTS,),
    settings=("describer", "describer_model", "extended"),
    preset=("seconds_per_line", "frames_per_line"),
    models=("describer", "image_model"),
    revision=2,
    prepare=_prepare,
)
