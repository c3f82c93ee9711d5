"""The stages that write the script."""

from vidid.deliver.formats import write
from vidid.deliver.wording import callings
from vidid.describe import render as rendering
from vidid.describe.gaps import find_gaps
from vidid.describe.plan import plan
from vidid.records import Draft, Person, Shot, Speech, Track
from vidid.stages.job import CAST, DRAFTS, KEYFRAME_VECTORS, LINES, Job
from vidid.store.writing import Staging


def draft(job: Job, out: Staging) -> None:
    from vidid.describe.draft import Drafter

    folder, settings = job.folder, job.settings
    gaps = find_gaps(folder.read("speech.jsonl", Speech), job.picture_end())
    vectors = folder.vectors(KEYFRAME_VECTORS)
    shots, tracks = folder.read("shots.jsonl", Shot), folder.read("tracks.jsonl", Track)
    drafts = []
    if moments := plan(shots, tracks, vectors, gaps, settings.extended):
        describer, siglip = job.models.describer(settings.describer), job.models.siglip(settings.image_model)
        with job.reporter.task("Describing", len(moments)) as advance:
            drafter = Drafter(describer, siglip, folder.read(CAST, Person), folder.picture)
            for done, moment in enumerate(moments, 1):
                drafts.append(drafter.draft(moment, vectors[moment.stretch.row]))
                advance(done)
    out.records(DRAFTS, filter(None, drafts))


def render(job: Job, out: Staging) -> None:
    folder, duration = job.folder, job.picture_end()
    people = callings(folder.read("people.jsonl", Person))
    gaps = find_gaps(folder.read("speech.jsonl", Speech), duration)
    script, omitted = rendering.render(folder.read(LINES, Draft), people, gaps, duration, job.settings)
    out.records("descriptions.jsonl", script)
    out.records("omitted.jsonl", omitted)
    out.text("descriptions.srt", write("srt", script))
