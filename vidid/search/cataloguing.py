"""Keeping the catalogue in step with the index folders."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from vidid.english import wordnet
from vidid.errors import InputError, ModelError
from vidid.link.entities import gather
from vidid.link.species import sense
from vidid.link.tagger import Tagger
from vidid.models.loader import Models
from vidid.models.registry import FACE_MODEL, MINILM, NO_FACE_MODEL, SIGLIP
from vidid.ocr.kinds import credit_spans
from vidid.people.embeddings import identity_vectors, mean_vectors
from vidid.picture.keyframes import stretches
from vidid.progress import Reporter
from vidid.records import Entity, Person, Track
from vidid.settings import Settings
from vidid.store import layout
from vidid.store.catalogue import Catalogue, Entry, Likeness, Listed, Passage, open_catalogue
from vidid.store.folder import IndexFolder
from vidid.store.layout import KEYFRAME_VECTORS, MANIFEST
from vidid.vectors import Vectors
from vidid.view import Index

WEIGHTS = {"chapter": 0.85, "written": 0.85, "seen": 0.8, "linked": 0.6, "said": 0.7, "described": 0.7}
"""How far a match in each source is to be trusted."""
SMALL_PRINT = 0.6
"""A share of that for logos, credits and incidental writing."""
BROADER = 0.8
"""A share of that for a word that names a whole kind, as "bird" does a cockatoo."""
TOO_BROAD = {"entity", "physical entity", "object", "whole", "unit", "thing", "being", "matter", "physical object"}
CHAPTER_SECONDS = 10.0
"""A chapter's hit is its opening, since the whole would swallow every other hit inside it."""
CONTENT = 4
"""Raised when more is catalogued of an index, so that each is read again as it is next searched."""


def update(catalogue: Catalogue, folders: Iterable[Path], models: Models, reporter: Reporter) -> set[str]:
    """Returns the folders that can be searched. One whose manifest is unchanged is not opened."""
    known, stamps = catalogue.stamps(), {str(each): stamp for each in folders if (stamp := _stamp(each))}
    if changed := [folder for folder, stamp in stamps.items() if known.get(folder) != stamp]:
        with reporter.task("Updating the catalogue", len(changed)) as advance:
            for done, folder in enumerate(changed, 1):
                try:
                    catalogue.put(folder, stamps[folder], _entry(Index(IndexFolder(Path(folder))), models))
                except (InputError, ValueError, IndexError) as error:
                    if not isinstance(error, InputError) and _stamp(Path(folder)) == stamps[folder]:
                        raise  # otherwise it was being indexed, and its files were of two runs
                    reporter.warning(f"left out of the search: {error}")
                    del stamps[folder]
                advance(done)
        for folder in known.keys() - stamps.keys():  # an archive that is only unmounted has lost its parent too
            if not _stamp(Path(folder)) and Path(folder).parent.exists():
                catalogue.forget(folder)
    return set(stamps)


def remember(index: Index, models: Models, reporter: Reporter) -> None:
    """After an edit. Other indexes enter the catalogue when they are searched."""
    export = SIGLIP.export(index.settings.image_model, models.device)
    if not (export and export.ready):  # an edit must not start a download
        return
    try:
        with open_catalogue() as catalogue:
            update(catalogue, [index.path], models, Reporter())
    except InputError as error:
        reporter.warning(f"its names will not be suggested in other videos: {error}")


def _stamp(folder: Path) -> str | None:
    try:
        facts = (folder / MANIFEST).stat()
    except OSError:
        return None
    return f"{facts.st_mtime_ns} {facts.st_size} {facts.st_ino} {CONTENT}"


def _entry(index: Index, models: Models) -> Entry:
    manifest = index.manifest
    written = {name for run in manifest.stages.values() for name in run.files}
    if not {layout.PEOPLE.name, layout.SHOTS.name} <= written:
        raise InputError(f"{index.path}: is unfinished. Run `vidid index` on the video.")
    image_model, face_model = face_models(index)
    vectors, people = index.folder.read(KEYFRAME_VECTORS), index.everyone
    spans = [(each.start, each.end) for each in stretches(index.shots)]
    sight = Tagger(models.open(SIGLIP, image_model))
    best_name = np.maximum(sight.common(vectors), sight.drawn(vectors)).max(axis=1)
    for start, end in credit_spans(index.text, spans[-1][1]):
        is_roll = start > spans[-1][1] / 2  # SigLIP sees any word in a screen of print
        best_name[[is_roll and start <= (a + b) / 2 <= end for a, b in spans]] = 99
    sentences, meanings = list(_sentences(index)), None
    with suppress(ModelError):  # without the model, words are still found
        meanings = models.open(MINILM)([each.text for each in sentences]) if sentences else None
    entities = index.folder.optional(layout.ENTITIES) or []
    entities = [
        *_people_as_entities(people, index.all_tracks, entities),
        *(each for each in entities if each.kind != "person"),
    ]
    faces = faces_of(index)
    return Entry(
        source=manifest.source,
        model=image_model,
        recogniser=recognisers(image_model, face_model),
        facts=np.column_stack([spans, best_name]),
        vectors=vectors,
        passages=[*sentences, *_writing(index), *_entity_passages(entities, people)],
        meanings=meanings,
        entities=_speakers(index)
        + [
            Listed(
                e.id, e.kind, e.name, [(a.start, a.end) for a in e.appearances], [(m.start, m.end) for m in e.mentions]
            )
            for e in entities
        ],
        faces=[
            Likeness(p.id, p.name if p.name_source in {"user", "cast"} else None, faces[p.id])
            for p in people
            if p.id in faces
        ],
    )


def face_models(index: Index) -> tuple[str, str]:
    """The image model and the recogniser that made its vectors. The default recogniser may not have been there."""
    made = next(run for run in index.manifest.stages.values() if layout.RECOGNISER_VECTORS.name in run.files)
    settings = Settings().changed(made.settings)
    has_recogniser = index.folder.read(layout.RECOGNISER_VECTORS).size > 0
    return settings.image_model, (settings.face_model or FACE_MODEL) if has_recogniser else NO_FACE_MODEL


def recognisers(image_model: str, face_model: str) -> str:
    """Faces can be compared only if this is the same."""
    return f"{image_model}\n{'' if face_model == NO_FACE_MODEL else face_model}"


def faces_of(index: Index) -> dict[str, Vectors]:
    """For each person, the vector by which their face is compared with another video's."""
    vectors = index.folder.read(layout.TRACK_VECTORS), index.folder.read(layout.RECOGNISER_VECTORS)
    return mean_vectors(index.tracks, identity_vectors(*vectors))


def _people_as_entities(people: Sequence[Person], tracks: Sequence[Track], entities: Sequence[Entity]) -> list[Entity]:
    """They are searched even if `link` has not run, or was told to leave them out."""
    mentions = {each.id: each.mentions for each in entities}
    found = gather(people, tracks, [], [], [])
    for each in found:
        each.mentions = mentions.get(each.id, [])
    return found


def _speakers(index: Index) -> list[Listed]:
    """Each is listed under their person's id too."""
    spans = defaultdict(list)
    for each in index.utterances:
        spans[each.speaker].append((each.start, each.end))
    speakers = index.folder.optional(layout.SPEAKERS) or []
    return [Listed(who, "speaker", x.name or "", spans[x.id], []) for x in speakers for who in (x.id, x.person) if who]


def _sentences(index: Index) -> Iterator[Passage]:
    """A model's line counts by its confidence, and is marked by a weight under the full one."""
    for cue in index.utterances:
        if cue.text:
            yield Passage("said", cue.start, cue.end, " ".join(cue.text.split()), WEIGHTS["said"], cue.text)
    for chapter in index.folder.optional(layout.CHAPTERS) or []:
        end = min(chapter.end, chapter.start + CHAPTER_SECONDS)
        yield Passage("chapter", chapter.start, end, chapter.title, WEIGHTS["chapter"], chapter.title)
    for line in index.script:
        share = 1.0 if line.origin == "user" else min(0.99, line.confidence)
        yield Passage(
            "described", line.start, line.end, " ".join(line.text.split()), WEIGHTS["described"] * share, line.text
        )
    told = {line.template for line in index.script}
    names = {person.id: person.name or "" for person in index.everyone}
    for event in index.folder.optional(layout.EVENTS) or []:
        if event.template not in told:
            words = " ".join([event.text, *(names.get(who, "") for who in event.people)])
            yield Passage(
                "described", event.start, event.end, event.text, WEIGHTS["described"] * event.confidence, words
            )


def _writing(index: Index) -> Iterator[Passage]:
    for block in index.text:
        weight = WEIGHTS["written"] * (1.0 if block.kind == "title" else SMALL_PRINT)
        yield Passage("written", block.start, block.end, " ".join(block.text.split()), weight, block.text)


def _broader(entity: Entity) -> list[str]:
    if entity.kind == "person":
        return []
    things = (x for x in wordnet.senses(entity.name) if wordnet.is_a(x, "physical entity"))
    synset = sense(entity.name, entity.kind) if entity.kind == "animal" else next(things, None)
    kinds = {
        word for each in (() if synset is None else wordnet.ancestors(synset)) for word in wordnet.synonyms(each)[:2]
    }
    return sorted(word for word in {*kinds, entity.kind} - TOO_BROAD - {entity.name} if " " not in word)


def _entity_passages(entities: Sequence[Entity], people: Sequence[Person]) -> Iterator[Passage]:
    labels = {each.id: f"{each.label} {each.id}" for each in people}
    for entity in entities:
        words = f"{entity.name} {labels.get(entity.id, '').removeprefix(entity.name)}"
        for each in entity.appearances:
            yield Passage("seen", each.start, each.end, entity.name, WEIGHTS["seen"] * each.confidence, words)
        if broader := " ".join(_broader(entity)):
            weight = BROADER * WEIGHTS["seen"]
            yield from (
                Passage("seen", x.start, x.end, entity.name, weight * x.confidence, broader) for x in entity.appearances
            )
        for said in entity.mentions:
            if entity.name.casefold() not in said.text.casefold():
                text = f'"{said.text}" means {entity.name}'
                yield Passage("linked", said.start, said.end, text, WEIGHTS["linked"], entity.name)
