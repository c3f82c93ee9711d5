"""The stage that drafts the script's lines."""

from collections.abc import Callable

from PIL import Image

from vidid.ahead import ahead
from vidid.describe.draft import Drafter
from vidid.describe.gaps import MARGIN_SECONDS, MIN_GAP_SECONDS, find_gaps
from vidid.describe.plan import plan
from vidid.describe.reading_out import readings
from vidid.describe.sentences import Witness
from vidid.describe.timing import Timing
from vidid.intervals import complement, intersection
from vidid.records import Draft, Person, ScreenText, Shot, Speech, Track
from vidid.settings import PRESETS, Settings, is_server
from vidid.stages.job import CAST, CAST_TRACKS, DRAFTS, KEYFRAME_VECTORS, Job
from vidid.store.writing import Staging

PICTURES_AHEAD = 4


def draft(job: Job, out: Staging) -> None:
    folder, settings = job.folder, job.settings
    gaps = find_gaps(folder.read("speech.jsonl", Speech), job.picture_end())
    if not settings.extended:  # a title takes its part of a gap, and no line is drafted for that
        titles = Timing({}, gaps, job.picture_end(), Settings()).lines(readings(folder.read("text.jsonl", ScreenText)))
        free = intersection(gaps, complement(((each.start, each.end) for each in titles), (0.0, job.picture_end())))
        gaps = [gap for gap in free if gap[1] - gap[0] >= MIN_GAP_SECONDS - 2 * MARGIN_SECONDS - 0.001]
    vectors = folder.vectors(KEYFRAME_VECTORS)
    shots, tracks = folder.read("shots.jsonl", Shot), folder.read(CAST_TRACKS, Track)
    moments = plan(shots, tracks, vectors, gaps, settings.extended, PRESETS[settings.preset].seconds_per_line)
    journal = out.journal(list[Draft])  # for each moment, its line or none
    drafts = [each for done in journal.records for each in done]
    if remaining := moments[len(journal.records) :]:
        siglip = job.models.siglip(settings.image_model)
        drafter = Drafter(_describer(job), siglip, folder.read(CAST, Person), folder.picture)
        with (
            ahead(((moment, drafter.foresee(moment)) for moment in remaining), PICTURES_AHEAD) as foreseen,
            job.reporter.task("Describing", len(moments)) as advance,
        ):
            if not is_server(settings.describer):
                job.models.describer(settings.describer).load()
            for moment, witness in foreseen:
                drafted = drafter.draft(moment, vectors, drafts, witness)
                journal.add([drafted] if drafted else [])
                drafts += journal.records[-1]
                advance(len(journal.records))
    out.records(DRAFTS, drafts)


def _describer(job: Job) -> Callable[[Image.Image], Witness]:
    if is_server(job.settings.describer):
        from vidid.describe.served import ServedWitness
        from vidid.models.server import Server

        server = Server(job.settings.describer, job.settings.describer_model)
        job.reporter.notice(f"Sending keyframes to {job.settings.describer}")
        return lambda picture: ServedWitness(server.show(picture))
    from vidid.describe.steering import Steering

    return Steering(job.models.describer(job.settings.describer), PRESETS[job.settings.preset]).look
