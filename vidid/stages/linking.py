"""The stage that links words to what is seen, and gives people their names."""

from pathlib import Path

from vidid.errors import InputError
from vidid.extract.keyframes import stretches
from vidid.extract.looks import maleness
from vidid.extract.people import typical_looks
from vidid.link import joint
from vidid.link.addressing import Addresses, find_addresses
from vidid.link.linking import Linker, StrayMention
from vidid.link.names import Names
from vidid.link.naming import name_people
from vidid.link.pictures import tiles
from vidid.link.sight import Sight
from vidid.link.transcript import Transcript
from vidid.media.text import read_records
from vidid.models.loader import Models
from vidid.records import Cue, Mention, Person, Shot, Track
from vidid.settings import FILTERS, Settings
from vidid.stages.job import (
    CAST,
    CAST_TRACKS,
    CUES,
    KEYFRAME_VECTORS,
    MENTIONS,
    NAMED_CAST,
    THING_LABELS,
    TRACK_VECTORS,
    Job,
)
from vidid.store.folder import IndexFolder
from vidid.store.writing import Staging


def load_linker(transcript: Transcript, folder: IndexFolder, settings: Settings, models: Models) -> Linker:
    siglip, keyframes = models.siglip(settings.image_model), list(stretches(folder.read("shots.jsonl", Shot)))
    return Linker(
        transcript,
        keyframes,
        folder.vectors(KEYFRAME_VECTORS),
        lambda row: siglip.pictures(tiles(folder.picture(keyframes[row].keyframe.thumbnail))),
        Sight(siglip),
        lambda: models.text,
        joint.Weights.shipped(),
    )


def link(job: Job, out: Staging) -> None:
    folder, settings = job.folder, job.settings
    transcript = Transcript(folder.read(CUES, Cue))
    if not transcript.is_english:
        transcript = Transcript([])
        job.warn(f"{job.video}: its subtitles are not English, so they give times of speech but no names or mentions")
    linker = load_linker(transcript, folder, settings, job.models)
    tracks, people = folder.read(CAST_TRACKS, Track), folder.read(CAST, Person)
    names = Names(settings.kind, settings.vocabulary)
    with job.reporter.task("Linking words to pictures"):
        given = settings.mentions if settings.mentions in FILTERS else read_records(Path(settings.mentions), Mention)
        addresses = find_addresses(linker.transcript, linker.encoder)
        try:
            named, evidence = linker.gather(names, given, [each.mention for each in addresses.uses])
        except StrayMention as error:
            raise InputError(f"{settings.mentions}: {error}. Are these mentions in this video's subtitles?") from error
        mentions, labels = linker.decide(named, evidence, joint.infer(evidence, linker.weights, settings.inference))
        labels += linker.unprompted(settings.kind, names.own, evidence)
        if "person" in settings.kind and addresses:
            people, spoken_to = _name(job, addresses, people, tracks)
            mentions += spoken_to
    out.records(NAMED_CAST, people)
    out.records(MENTIONS, sorted(mentions, key=lambda mention: (mention.cue, mention.span)))
    out.records(THING_LABELS, labels)


def _name(
    job: Job, addresses: Addresses, people: list[Person], tracks: list[Track]
) -> tuple[list[Person], list[Mention]]:
    siglip = job.models.siglip(job.settings.image_model)
    looks = typical_looks(tracks, job.folder.vectors(TRACK_VECTORS))
    male = {who: float(maleness(crops[None], siglip)[0]) for who, crops in looks.items()}
    return name_people(addresses, people, tracks, job.folder.read("shots.jsonl", Shot), male, job.settings.inference)
