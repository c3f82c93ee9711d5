"""Has a chat describer write the lines, from the events."""

from vidid.chat.asking import Forecast
from vidid.describe.briefing import Briefing
from vidid.describe.writer import Writer
from vidid.script.gaps import find_gaps
from vidid.script.wording import Calling, callings
from vidid.stages.declaration import SCRIPT_EDITS
from vidid.stages.job import Job
from vidid.store import layout


def run(job: Job) -> None:
    writer = _writer(job)
    parts = writer.parts(job.read(layout.SHOTS)[-1].end)
    answers = job.asker.ask("write", "Writing the lines", list(map(writer.request, parts)), is_essential=False)
    job.write(layout.WRITTEN, writer.drafts(dict(zip(parts, answers, strict=True))))


def forecast(job: Job, is_ready: bool) -> Forecast:
    if not is_ready:
        return Forecast(max(1, round(job.source.duration / job.asker.chat.portion.part_seconds)), 0, is_exact=False)
    writer = _writer(job)
    return job.asker.forecast(list(map(writer.request, writer.parts(job.read(layout.SHOTS)[-1].end))))


def _writer(job: Job) -> Writer:
    dialogue, edits = job.read(layout.DIALOGUE), job.read(SCRIPT_EDITS)
    cast = {role.id: Calling(role.label) for role in job.read(layout.ROLES)}
    cast |= callings((job.optional(layout.PEOPLE) or []) + (job.optional(layout.UNSEEN) or []))
    return Writer(
        events=job.read(layout.OBSERVED),
        dialogue=job.optional(layout.HEARD) or dialogue,
        gaps=find_gaps(dialogue, job.read(layout.SHOTS)[-1].end),
        cast=cast,
        own_lines=sorted((edit.line for edit in edits.script if edit.line), key=lambda line: line.start),
        wpm=job.settings.wpm,
        briefing=Briefing(job.settings.brief, job.settings.script_language, job.asker.chat.portion),
    )
