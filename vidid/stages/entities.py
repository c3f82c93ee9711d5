"""Writes who and what is seen and spoken of."""

from msgspec.structs import replace

from vidid.records import Label, Mention, Shot, Surveyed, Track
from vidid.stages.declaration import PEOPLE_EDITS, Stage
from vidid.stages.job import Job
from vidid.store import layout
from vidid.store.writer import Staging


def entities(job: Job, out: Staging) -> None:
    from vidid.link import entities as listing
    from vidid.people.edits import successor
    from vidid.picture.keyframes import stretches
    from vidid.script.formats import srt

    folder, keyframes = job.folder, list(stretches(job.folder.read(layout.SHOTS, Shot)))
    tracks, labels, people = folder.all_tracks(), folder.read(layout.THING_LABELS, Label), []
    if "survey" in job.available:
        spoken = {each.entity for each in folder.read(layout.FOUND_MENTIONS, Mention)}
        labels = listing.with_survey(labels, keyframes, folder.read(layout.SURVEY, Surveyed), job.settings.kind, spoken)
    if "person" in job.settings.kind:
        people = folder.everyone()
        labels += listing.person_labels(keyframes, tracks)
    now = successor(folder.read(layout.FOUND_TRACKS, Track), folder.read(layout.TRACKS, Track))
    named = {each.name.casefold(): each.id for each in people if each.name and each.name_source != "dialogue"}
    mentions = [
        replace(each, entity=named[each.text.casefold()], confidence=1.0)
        if each.text.casefold() in named
        else replace(each, entity=each.entity and now(each.entity))
        for each in folder.read(layout.FOUND_MENTIONS, Mention)
    ]
    labels.sort(key=lambda label: (label.time, label.entity))
    found = listing.gather(people, tracks, keyframes, labels, mentions)
    out.records(layout.MENTIONS, mentions)
    out.records(layout.LABELS, labels)
    out.records(layout.ENTITIES, found)
    out.text(layout.ENTITIES_SRT, srt.cues_text(listing.on_screen(found)))


STAGE = Stage(
    entities,
    "link",
    inputs=("picture", "link", "edit", PEOPLE_EDITS),
    optional=("survey",),
    files=(layout.MENTIONS, layout.LABELS, layout.ENTITIES, layout.ENTITIES_SRT),
    settings=("kind",),
    shows_edits=True,
)
