"""Writes who and what is seen and spoken of."""

from vidid.link import entities as listing
from vidid.link.corrections import corrected_labels, corrected_mentions
from vidid.people.edits import successor
from vidid.picture.keyframes import stretches
from vidid.records import all_tracks
from vidid.script.formats import srt
from vidid.stages.declaration import ENTITY_EDITS
from vidid.stages.job import Job
from vidid.store import layout


def run(job: Job) -> None:
    keyframes = list(stretches(job.read(layout.SHOTS)))
    faces, labels, mentions = job.read(layout.TRACKS), job.read(layout.THING_LABELS), job.read(layout.FOUND_MENTIONS)
    tracks = all_tracks(faces, job.read(layout.BODIES))
    written = job.optional(layout.WRITTEN_NAMES) or []
    linked = labels
    if (survey := job.optional(layout.SURVEY)) is not None:
        spoken = {mention.entity for mention in mentions} | {label.entity for label in written}
        labels = listing.with_survey(labels, keyframes, survey, job.settings.kind, spoken)
    captioned = job.optional(layout.CAPTION_LABELS) or []
    labels = listing.with_captioned(labels, captioned, job.settings.kind)
    labels = listing.unless_overruled(labels, linked, written)  # the survey and the describer read the word
    people = []
    if "person" in job.settings.kind:
        people = job.read(layout.PEOPLE) + job.read(layout.UNSEEN)
        labels += listing.person_labels(keyframes, tracks)
    now = successor(job.read(layout.FOUND_TRACKS), faces)
    named = {person.name.casefold(): person.id for person in people if person.name and person.name_source != "dialogue"}
    for mention in mentions:
        if mention.text.casefold() in named:
            mention.entity = named[mention.text.casefold()]
            mention.confidence = 1.0
        elif mention.entity:
            mention.entity = now(mention.entity)
    edits = job.optional(ENTITY_EDITS) or []
    labels = corrected_labels(labels, edits)
    mentions = corrected_mentions(mentions, edits)
    labels.sort(key=lambda label: (label.time, label.entity))
    found = listing.gather(people, tracks, keyframes, labels, mentions)
    job.write(layout.MENTIONS, mentions)
    job.write(layout.LABELS, labels)
    job.write(layout.ENTITIES, found)
    job.write(layout.ENTITIES_SRT, srt.cues_text(listing.on_screen(found)))
