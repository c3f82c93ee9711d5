"""Asks a chat describer who the people are."""

from vidid.chat.asking import Forecast
from vidid.chat.requests import Request
from vidid.describe.briefing import Briefing
from vidid.describe.cast import CastAnswer, cast_request, chosen_views, recast, roles_as_found
from vidid.records import Track, distinct_tracks
from vidid.stages.job import Job
from vidid.store import layout


def run(job: Job) -> None:
    answers = job.asker.ask("cast", "Settling the cast", _requests(job), is_essential=False)
    if answers and answers[0]:
        roles, corrections = recast(answers[0], _tracks(job))
    else:
        roles = roles_as_found(job.read(layout.FOUND_PEOPLE) + job.read(layout.FOUND_UNSEEN))
        corrections = []
    job.write(layout.ROLES, roles)
    job.write(layout.CAST_CORRECTIONS, corrections)


def forecast(job: Job, is_ready: bool) -> Forecast:
    return job.asker.forecast(_requests(job)) if is_ready else Forecast(1, 4, is_exact=False)


def _tracks(job: Job) -> list[Track]:
    return distinct_tracks(job.read(layout.FOUND_TRACKS), job.read(layout.FOUND_BODIES))


def _requests(job: Job) -> list[Request[CastAnswer]]:
    faces, figures = job.read(layout.FOUND_TRACKS), job.read(layout.FIGURE_TRACKS)
    looks = dict(zip((track.id for track in faces), job.read(layout.TRACK_VECTORS)[:, 1], strict=True))
    looks |= zip((body.id for body in figures), job.read(layout.FIGURE_VECTORS), strict=True)
    views = chosen_views(_tracks(job), looks, job.asker.chat.portion.portraits)
    briefing = Briefing(job.settings.brief, job.settings.script_language, job.asker.chat.portion)
    return [cast_request(views, job.source.fingerprint, job.picture, briefing)] if views else []
