"""The stage that drafts the script's lines."""

from collections.abc import Callable

from PIL import Image

from vidid.describe.draft import Drafter
from vidid.describe.gaps import find_gaps
from vidid.describe.plan import plan
from vidid.describe.sentences import Witness
from vidid.records import Draft, Person, Shot, Speech, Track
from vidid.settings import is_server
from vidid.stages.job import CAST, CAST_TRACKS, DRAFTS, KEYFRAME_VECTORS, Job
from vidid.store.writing import Staging


def draft(job: Job, out: Staging) -> None:
    folder, settings = job.folder, job.settings
    gaps = find_gaps(folder.read("speech.jsonl", Speech), job.picture_end())
    vectors = folder.vectors(KEYFRAME_VECTORS)
    shots, tracks = folder.read("shots.jsonl", Shot), folder.read(CAST_TRACKS, Track)
    drafts: list[Draft] = []
    if moments := plan(shots, tracks, vectors, gaps, settings.extended):
        siglip = job.models.siglip(settings.image_model)
        drafter = Drafter(_describer(job), siglip, folder.read(CAST, Person), folder.picture)
        with job.reporter.task("Describing", len(moments)) as advance:
            for done, moment in enumerate(moments, 1):
                if drafted := drafter.draft(moment, vectors, drafts):
                    drafts.append(drafted)
                advance(done)
    out.records(DRAFTS, drafts)


def _describer(job: Job) -> Callable[[Image.Image], Witness]:
    if is_server(job.settings.describer):
        from vidid.describe.served import ServedWitness
        from vidid.models.server import Server

        server = Server(job.settings.describer, job.settings.describer_model)
        job.reporter.notice(f"Sending keyframes to {job.settings.describer}")
        return lambda picture: ServedWitness(server.show(picture))
    from vidid.describe.steering import Steering

    return Steering(job.models.describer(job.settings.describer)).look
