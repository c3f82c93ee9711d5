"""The stage that lists who and what is seen and spoken of."""

from vidid.deliver.formats import srt
from vidid.extract.keyframes import stretches
from vidid.link import entities
from vidid.link.linking import link_animals
from vidid.link.sight import Sight
from vidid.records import Cue, Person, Shot, Track
from vidid.stages.job import CUES, KEYFRAME_VECTORS, Job
from vidid.store.writing import Staging


def link(job: Job, out: Staging) -> None:
    folder, siglip = job.folder, job.models.siglip(job.settings.image_model)
    keyframes, tracks = list(stretches(folder.read("shots.jsonl", Shot))), folder.read("tracks.jsonl", Track)
    vectors = folder.vectors(KEYFRAME_VECTORS)
    with job.reporter.task("Linking words to pictures"):
        mentions, labels = link_animals(
            folder.read(CUES, Cue), keyframes, lambda names: Sight(siglip).chances(vectors, names)
        )
    labels = sorted(labels + entities.person_labels(keyframes, tracks), key=lambda label: (label.time, label.entity))
    found = entities.gather(folder.read("people.jsonl", Person), tracks, keyframes, labels, mentions)
    out.records("mentions.jsonl", mentions)
    out.records("labels.jsonl", labels)
    out.records("entities.jsonl", found)
    out.text("entities.srt", srt(entities.on_screen(found)))
