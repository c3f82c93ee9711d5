"""Shows a chat describer the whole film, and keeps what it sees."""

from functools import cache

from vidid.chat.asking import Forecast
from vidid.chat.requests import Request
from vidid.describe.briefing import Briefing
from vidid.describe.observe import Observation, Observer, findings
from vidid.describe.storyboard import Motion, Passage, passages
from vidid.media.stills import Stills
from vidid.ocr.kinds import credit_spans
from vidid.people.corrections import corrected
from vidid.records import Track, distinct_tracks
from vidid.stages.declaration import VIDEO
from vidid.stages.job import Job
from vidid.store import layout

USUAL_STRETCH, USUAL_PICTURES = 1.3, 5
"""In edited film: a passage's length over the shortest allowed, and the pictures in its request."""


def run(job: Job) -> None:
    planned, tracks = _passages(job), _tracks(job)
    answers = job.asker.ask("observe", "Watching the film", _requests(job, planned))
    observed = [(passage, answer) for passage, answer in zip(planned, answers, strict=True) if answer]
    events, corrections = findings(observed, tracks)
    job.write(layout.OBSERVED, events)
    job.write(layout.CORRECTIONS, job.read(layout.CAST_CORRECTIONS) + corrections)


def forecast(job: Job, is_ready: bool) -> Forecast:
    if is_ready:
        return job.asker.forecast(_requests(job, _passages(job)))
    shortest, _ = job.asker.chat.portion.passage_seconds
    count = max(1, round(job.source.duration / (USUAL_STRETCH * shortest)))
    return Forecast(count, count * USUAL_PICTURES, is_exact=False)


def _tracks(job: Job) -> list[Track]:
    found = distinct_tracks(job.read(layout.FOUND_TRACKS), job.read(layout.FOUND_BODIES))
    return corrected(found, job.read(layout.CAST_CORRECTIONS))


def _passages(job: Job) -> list[Passage]:
    shots = job.read(layout.SHOTS)
    end = shots[-1].end
    closing = [span for span in credit_spans(job.read(layout.TEXT), end) if span[0] > end / 2]
    return passages(shots, Motion.of(job.read(layout.FRAMES), job.picture), closing, job.asker.chat.portion)


def _requests(job: Job, planned: list[Passage]) -> list[Request[Observation]]:
    stills = cache(lambda: Stills(job.read(VIDEO)))  # with every answer kept, the video need not be there
    observer = Observer(
        film=job.source.fingerprint,
        picture_size=job.picture(job.read(layout.SHOTS)[0].keyframes[0].thumbnail).size,
        still=lambda time: stills().at(time),
        load=job.picture,
        roles=job.read(layout.ROLES),
        tracks=_tracks(job),
        dialogue=job.optional(layout.HEARD) or job.read(layout.DIALOGUE),
        writing=job.read(layout.TEXT),
        briefing=Briefing(job.settings.brief, job.settings.script_language, job.asker.chat.portion),
    )
    return list(map(observer.request, planned, [None, *planned]))
