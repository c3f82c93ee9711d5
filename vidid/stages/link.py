"""Links what is said and written to what is seen, and gives people their names."""

from functools import partial

from vidid.errors import InputError
from vidid.link import joint
from vidid.link.dialogue import Dialogue
from vidid.link.entities import unless_overruled
from vidid.link.linker import Linker, StrayMention
from vidid.link.name_captions import captioned, with_caption_names
from vidid.link.person_names import name_creatures, name_people
from vidid.link.species import Names
from vidid.link.tagger import Tagger
from vidid.link.vocatives import Addresses, find_addresses
from vidid.link.written import written_names
from vidid.media.text import read_records
from vidid.models.registry import DISTILBERT, SIGLIP
from vidid.people.embeddings import mean_vectors
from vidid.people.labels import maleness
from vidid.picture.keyframes import stretches
from vidid.records import Mention, Person, Turn
from vidid.speech.speakers import tie_voices
from vidid.stages.declaration import MENTION_FILE
from vidid.stages.job import Job
from vidid.store import layout


def run(job: Job) -> None:
    settings, people = job.settings, job.read(layout.FOUND_PEOPLE)
    dialogue = Dialogue.of(job.read(layout.DIALOGUE), job.read(layout.CUES))
    if not dialogue.is_english:
        dialogue = Dialogue([])
        job.warn(f"{job.source.path}: its dialogue is not English, so it gives no names or mentions")
    pictures = job.read(layout.SHOTS), job.read(layout.KEYFRAME_VECTORS), job.picture
    names = Names(settings.kind, settings.vocabulary)
    list(names.find(dialogue))  # of two synonyms, the one that is spoken names the entity
    written = written_names(job.read(layout.TEXT), names, list(stretches(pictures[0])))
    with job.reporter.task("Linking words to pictures"):
        linker = Linker.of(dialogue, *pictures, job.model(SIGLIP), partial(job.model, DISTILBERT), written)
        file = job.read(MENTION_FILE)
        given = read_records(file, Mention) if file else settings.mentions
        addresses = find_addresses(dialogue, linker.encoder)
        try:
            named, evidence = linker.gather(names, given, [use.mention for use in addresses.uses])
        except StrayMention as error:
            raise InputError(f"{file}: {error}. Are these mentions in this video's subtitles?") from error
        mentions, labels = linker.decide(named, evidence, joint.infer(evidence, linker.weights, settings.inference))
        guesses = linker.unprompted(settings.kind, names.own, evidence)
        read = {(label.time, label.entity) for label in linker.written_labels()}
        captions = [label for label in labels if (label.time, label.entity) in read]
        labels = unless_overruled([*labels, *guesses], labels, captions)
        spoken_to: list[Mention] = []
        if "person" in settings.kind:
            people, spoken_to = _name(job, addresses, people)
        survey = job.optional(layout.SURVEY) if "animal" in settings.kind else None
        called = name_creatures([*spoken_to, *addresses.other_calls], survey or [])
        mentions += called[: len(spoken_to)] + [call for call in called[len(spoken_to) :] if call.entity]
        creatures = {call.text.casefold() for call in called if ":" in (call.entity or "")}
        for person in people:
            person.suggestions = [offer for offer in person.suggestions if offer.name.casefold() not in creatures]
    job.write(layout.NAMED_PEOPLE, people)
    job.write(layout.FOUND_MENTIONS, sorted(mentions, key=lambda mention: (mention.cue, mention.span)))
    job.write(layout.THING_LABELS, labels)
    job.write(layout.WRITTEN_NAMES, linker.written_labels())


def prepare(job: Job) -> None:
    tagger = Tagger(job.model(SIGLIP))
    tagger.drawn(tagger.read(["cat"]))


def _name(job: Job, addresses: Addresses, people: list[Person]) -> tuple[list[Person], list[Mention]]:
    tracks = job.read(layout.FOUND_TRACKS)
    captions = captioned(job.read(layout.TEXT), tracks)
    utterances = job.optional(layout.HEARD) or []
    turns = [Turn(said.start, said.end, said.speaker) for said in utterances]
    ties = tie_voices(turns, tracks, [(caption.span, caption.track) for caption in captions if caption.is_sure])
    spoken_to: list[Mention] = []
    if addresses:
        faces = mean_vectors(tracks, job.read(layout.TRACK_VECTORS))
        male = {who: float(maleness(crops[None], job.model(SIGLIP))[0]) for who, crops in faces.items()}
        for said in utterances:
            said.person = ties.get(said.speaker)
        shots = job.read(layout.SHOTS)
        people, spoken_to = name_people(addresses, people, tracks, shots, male, job.settings.inference, utterances)
    return with_caption_names(people, captions, turns, ties), spoken_to
