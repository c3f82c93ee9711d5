"""Settles who is in each drafted line."""

from functools import partial

from vidid.describe.identify import identify
from vidid.fillin.blanks import Line
from vidid.fillin.filling import Answer, Filler
from vidid.fillin.onscreen import OnScreen
from vidid.models.registry import DISTILBERT, FILLIN
from vidid.people.labels import noun_of
from vidid.records import Person, all_tracks, distinct_tracks
from vidid.settings import is_chat
from vidid.stages.job import Job
from vidid.store import layout


def run(job: Job) -> None:
    if is_chat(job.settings.describer):  # it has said who is who
        job.write(layout.FILLED_DRAFTS, job.read(layout.WRITTEN))
        return
    people = job.read(layout.FOUND_PEOPLE) + job.read(layout.FOUND_UNSEEN)
    found = distinct_tracks(job.read(layout.FOUND_TRACKS), job.read(layout.FOUND_BODIES))
    main = {person.id for person in people if not person.extra}
    tracks = [track for track in found if track.person in main]
    nouns = {person.id: noun_of(person.label) for person in people}
    with job.reporter.task("Filling in who is who"):
        job.write(layout.FILLED_DRAFTS, identify(job.read(layout.DRAFTS), tracks, nouns, partial(_fill, job, people)))


def _fill(job: Job, people: list[Person], lines: list[Line]) -> list[list[Answer]]:
    screen = OnScreen(people, all_tracks(job.read(layout.FOUND_TRACKS), job.read(layout.FOUND_BODIES)))
    return Filler.of(job.model(FILLIN), job.model(DISTILBERT), screen).fill(lines)
