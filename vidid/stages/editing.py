"""The stages that write the people and entities as the user has edited them."""

from msgspec.structs import replace

from vidid.deliver.formats import srt
from vidid.editing.names import with_cast
from vidid.editing.people import apply_edits, successor
from vidid.extract.keyframes import stretches
from vidid.link import entities as listing
from vidid.records import Label, Mention, Person, Recognised, Shot, Speech, Track
from vidid.stages.job import CAST, CAST_TRACKS, MENTIONS, NAMED_CAST, RECOGNISED, THING_LABELS, TRACK_VECTORS, Job
from vidid.store.writing import Staging


def edit(job: Job, out: Staging) -> None:
    found = job.folder.read(NAMED_CAST if "link" in job.available else CAST, Person)
    found = with_cast(found, job.folder.read(RECOGNISED, Recognised), job.folder.read("speech.jsonl", Speech))
    edited = apply_edits(job.folder.read(CAST_TRACKS, Track), found, job.edits.people)
    for each in edited.lost:
        job.warn(f"{job.folder.path}: no face is now found for an edit to {each.who.id}. It is kept, but not applied.")
    if not all(each.label for each in edited.people):
        from vidid.extract.cast import label_newcomers

        siglip, vectors = job.models.siglip(job.settings.image_model), job.folder.vectors(TRACK_VECTORS)
        label_newcomers(edited.people, edited.tracks, vectors, siglip, job.folder.picture)
    out.records("tracks.jsonl", edited.tracks)
    out.records("people.jsonl", edited.people)


def entities(job: Job, out: Staging) -> None:
    folder, keyframes = job.folder, list(stretches(job.folder.read("shots.jsonl", Shot)))
    tracks, labels, people = folder.read("tracks.jsonl", Track), folder.read(THING_LABELS, Label), []
    if "person" in job.settings.kind:
        people = folder.read("people.jsonl", Person)
        labels += listing.person_labels(keyframes, tracks)
    now = successor(folder.read(CAST_TRACKS, Track), tracks)
    named = {each.name.casefold(): each.id for each in people if each.name and each.name_source != "dialogue"}
    mentions = [
        replace(each, entity=named[each.text.casefold()], confidence=1.0)
        if each.text.casefold() in named
        else replace(each, entity=each.entity and now(each.entity))
        for each in folder.read(MENTIONS, Mention)
    ]
    labels.sort(key=lambda label: (label.time, label.entity))
    found = listing.gather(people, tracks, keyframes, labels, mentions)
    out.records("mentions.jsonl", mentions)
    out.records("labels.jsonl", labels)
    out.records("entities.jsonl", found)
    out.text("entities.srt", srt(listing.on_screen(found)))
