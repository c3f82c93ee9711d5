"""Links what is said to what is seen, and gives people their names."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from vidid.errors import InputError
from vidid.models.loader import Models
from vidid.records import Cue, Mention, Person, ScreenText, Shot, Surveyed, Track, Turn, Utterance
from vidid.settings import FILTERS, Settings
from vidid.stages.declaration import Stage
from vidid.stages.external import MENTION_FILE
from vidid.stages.job import Job
from vidid.store import layout
from vidid.store.folder import IndexFolder
from vidid.store.writer import Staging

if TYPE_CHECKING:
    from vidid.link.dialogue import Dialogue
    from vidid.link.linker import Linker
    from vidid.link.vocatives import Addresses


def link(job: Job, out: Staging) -> None:
    from vidid.link import joint
    from vidid.link.dialogue import Dialogue
    from vidid.link.linker import StrayMention
    from vidid.link.person_names import name_creatures
    from vidid.link.species import Names
    from vidid.link.vocatives import find_addresses
    from vidid.media.text import read_records

    folder, settings = job.folder, job.settings
    dialogue = read_dialogue(folder)
    if not dialogue.is_english:
        dialogue = Dialogue([])
        job.warn(f"{job.video}: its dialogue is not English, so it gives no names or mentions")
    linker = load_linker(dialogue, folder, settings, job.models)
    tracks, people = folder.read(layout.FOUND_TRACKS, Track), folder.read(layout.FOUND_PEOPLE, Person)
    names = Names(settings.kind, settings.vocabulary)
    with job.reporter.task("Linking words to pictures"):
        given = settings.mentions if settings.mentions in FILTERS else read_records(Path(settings.mentions), Mention)
        addresses = find_addresses(linker.dialogue, linker.encoder, folder.read(layout.TEXT, ScreenText))
        try:
            named, evidence = linker.gather(names, given, [x.mention for x in addresses.uses if x.mention.cue >= 0])
        except StrayMention as error:
            raise InputError(f"{settings.mentions}: {error}. Are these mentions in this video's subtitles?") from error
        mentions, labels = linker.decide(named, evidence, joint.infer(evidence, linker.weights, settings.inference))
        labels += linker.unprompted(settings.kind, names.own, evidence)
        spoken_to: list[Mention] = []
        if "person" in settings.kind and addresses:
            people, spoken_to = _name(job, addresses, people, tracks)
        survey = folder.read(layout.SURVEY, Surveyed) if "survey" in job.available and "animal" in settings.kind else []
        called = name_creatures([*spoken_to, *addresses.other_calls], survey)
        mentions += called[: len(spoken_to)] + [each for each in called[len(spoken_to) :] if each.entity]
        creatures = {each.text.casefold() for each in called if ":" in (each.entity or "")}
        for person in people:
            person.suggestions = [each for each in person.suggestions if each.name.casefold() not in creatures]
    out.records(layout.NAMED_PEOPLE, people)
    out.records(layout.FOUND_MENTIONS, sorted(mentions, key=lambda mention: (mention.cue, mention.span)))
    out.records(layout.THING_LABELS, labels)


def read_dialogue(folder: IndexFolder) -> Dialogue:
    """The speech records, with any speakers' names that the subtitles keep apart from the words."""
    from vidid.link.dialogue import Dialogue

    voices = {number: cue.speaker for number, cue in enumerate(folder.read(layout.CUES, Cue)) if cue.speaker}
    return Dialogue(folder.dialogue(), voices)


def load_linker(dialogue: Dialogue, folder: IndexFolder, settings: Settings, models: Models) -> Linker:
    from vidid.link import joint
    from vidid.link.linker import Linker
    from vidid.link.tagger import Tagger
    from vidid.link.visual_scores import tiles
    from vidid.picture.keyframes import stretches

    siglip, keyframes = models.siglip(settings.image_model), list(stretches(folder.read(layout.SHOTS, Shot)))
    return Linker(
        dialogue,
        keyframes,
        folder.vectors(layout.KEYFRAME_VECTORS),
        lambda row: siglip.pictures(tiles(folder.picture(keyframes[row].keyframe.thumbnail))),
        Tagger(siglip),
        lambda: models.text,
        joint.Weights.shipped(),
    )


def _name(
    job: Job, addresses: Addresses, people: list[Person], tracks: list[Track]
) -> tuple[list[Person], list[Mention]]:
    from vidid.link.person_names import name_people
    from vidid.people.embeddings import mean_vectors
    from vidid.people.labels import maleness
    from vidid.speech.speakers import tie_voices

    siglip = job.models.siglip(job.settings.image_model)
    faces = mean_vectors(tracks, job.folder.vectors(layout.TRACK_VECTORS))
    male = {who: float(maleness(crops[None], siglip)[0]) for who, crops in faces.items()}
    said = job.folder.read(layout.HEARD, Utterance) if "speakers" in job.available else []
    ties = tie_voices([Turn(each.start, each.end, each.speaker) for each in said], tracks)
    for each in said:
        each.person = ties.get(each.speaker)
    return name_people(
        addresses, people, tracks, job.folder.read(layout.SHOTS, Shot), male, job.settings.inference, said
    )


def _prepare(models: Models, settings: Settings) -> None:
    from vidid.link.tagger import Tagger

    tagger = Tagger(models.siglip(settings.image_model))
    tagger.drawn(tagger.read(["cat"]))


STAGE = Stage(
    link,
    "link",
    inputs=("subtitles", "speech", "picture", "text", "people", MENTION_FILE),
    optional=("speakers", "survey"),
    files=(layout.NAMED_PEOPLE, layout.FOUND_MENTIONS, layout.THING_LABELS),
    settings=("kind", "vocabulary", "inference", "mentions"),
    models=("image_model", "distilbert"),
    revision=2,
    prepare=_prepare,
)
