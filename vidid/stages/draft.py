"""Drafts the script's lines, with blanks for the people."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from vidid.intervals import complement, intersection
from vidid.models.loader import Models
from vidid.records import (
    Draft,
    Person,
    ScreenText,
    Shot,
    Speech,
    Track,
)
from vidid.settings import PRESETS, Settings, is_server
from vidid.stages.declaration import Stage
from vidid.stages.job import Job
from vidid.store import layout
from vidid.store.writer import Staging

if TYPE_CHECKING:
    from PIL import Image

    from vidid.describe.sentences import View

PICTURES_AHEAD = 4


def draft(job: Job, out: Staging) -> None:
    from vidid.ahead import ahead
    from vidid.describe.draft import Drafter
    from vidid.describe.plan import plan
    from vidid.describe.titles import readings
    from vidid.script.gaps import MARGIN_SECONDS, MIN_GAP_SECONDS, find_gaps
    from vidid.script.schedule import Schedule

    folder, settings = job.folder, job.settings
    gaps = find_gaps(folder.read(layout.SPEECH, Speech), job.picture_end())
    if not settings.extended:  # a title takes its part of a gap, and no line is drafted for that
        titles = Schedule({}, gaps, job.picture_end(), Settings()).lines(readings(folder.read(layout.TEXT, ScreenText)))
        free = intersection(gaps, complement(((each.start, each.end) for each in titles), (0.0, job.picture_end())))
        gaps = [gap for gap in free if gap[1] - gap[0] >= MIN_GAP_SECONDS - 2 * MARGIN_SECONDS - 0.001]
    vectors = folder.vectors(layout.KEYFRAME_VECTORS)
    shots, tracks = folder.read(layout.SHOTS, Shot), folder.read(layout.FOUND_TRACKS, Track)
    moments = plan(shots, tracks, vectors, gaps, settings.extended, PRESETS[settings.preset].seconds_per_line)
    journal = out.journal(list[Draft])  # for each moment, its line or none
    drafts = [each for done in journal.records for each in done]
    if remaining := moments[len(journal.records) :]:
        siglip = job.models.siglip(settings.image_model)
        drafter = Drafter(_describer(job), siglip, folder.read(layout.FOUND_PEOPLE, Person), folder.picture)
        with (
            ahead(((moment, drafter.prefetch(moment)) for moment in remaining), PICTURES_AHEAD) as prefetched,
            job.reporter.task("Describing", len(moments)) as advance,
        ):
            if not is_server(settings.describer):
                job.models.describer(settings.describer).load()
            for moment, view in prefetched:
                drafted = drafter.draft(moment, vectors, drafts, view)
                journal.add([drafted] if drafted else [])
                drafts += journal.records[-1]
                advance(len(journal.records))
    out.records(layout.DRAFTS, drafts)


def _describer(job: Job) -> Callable[[Image.Image], View]:
    if is_server(job.settings.describer):
        from vidid.describe.server_answers import ServerView
        from vidid.models.server import Server

        server = Server(job.settings.describer, job.settings.describer_model)
        job.reporter.notice(f"Sending keyframes to {job.settings.describer}")
        return lambda picture: ServerView(server.show(picture))
    from vidid.describe.steering import Steering

    return Steering(job.models.describer(job.settings.describer), PRESETS[job.settings.preset]).look


def _prepare(models: Models, settings: Settings) -> None:
    from vidid.describe.scenery import Scenery

    siglip = models.siglip(settings.image_model)
    scenery, anything = Scenery(siglip), siglip.phrases(["a face"])[0]
    scenery.person_chance(anything)
    scenery.misplaces(anything, "")


STAGE = Stage(
    draft,
    "describe",
    inputs=("speech", "picture", "text", "people"),
    files=(layout.DRAFTS,),
    settings=("describer", "describer_model", "extended"),
    preset=("seconds_per_line", "verb_chance", "second_clause"),
    models=("describer", "image_model"),
    prepare=_prepare,
)
