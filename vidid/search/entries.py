"""What the catalogue is to hold of one index."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

import numpy as np
from msgspec.structs import replace

from vidid.archive.item import item_of
from vidid.english import wordnet
from vidid.errors import ModelError
from vidid.intervals import spans, union
from vidid.link.entities import gather
from vidid.link.species import sense
from vidid.link.tagger import NAMES, Tagger
from vidid.models.loader import Models
from vidid.models.registry import MINILM, SIGLIP
from vidid.ocr.kinds import credit_spans
from vidid.picture.keyframes import stretches
from vidid.records import Entity, Item, Person, Track, Utterance
from vidid.search.passages import CARRIED_WORDS, CHAPTER_SECONDS, TRUST, run_from
from vidid.search.words import is_mostly_latin, stems_of, words_of
from vidid.store import layout
from vidid.store.catalogue import Entry, Listed, Passage
from vidid.vectors import Vectors, unit
from vidid.view import Index

BROADER = 0.8
"""The share of an entity's confidence that goes to a word for its whole kind, as "bird" is for a cockatoo."""
TOO_BROAD = {"entity", "physical entity", "object", "whole", "unit", "thing", "being", "matter", "physical object"}


def entry_of(index: Index, image_model: str, known: Mapping[str, Vectors], models: Models) -> Entry:
    """`known` has the vectors of sentences that need not be embedded again."""
    item = item_of(index)
    people = index.everyone if item.has_picture else []
    found = index.folder.optional(layout.ENTITIES) or []
    entities = [entity for entity in found if entity.kind != "person"]
    entities += _people_as_entities(people, index.all_tracks, found) if people else []
    sentences = [*map(spoken_passage, index.utterances), *_chapters(index), *_described(index, people)]
    sentences = [sentence for sentence in sentences if sentence.words]
    passages = [*sentences, *_writing(index), *_entity_passages(entities, people), *_record(item)]
    vectors = index.folder.read(layout.KEYFRAME_VECTORS) if item.has_picture else np.zeros((0, 0), np.float32)
    sight = Tagger(models.open(SIGLIP, image_model)) if len(vectors) else None
    return Entry(
        fingerprint=item.fingerprint,
        model=image_model,
        date=item.date,
        frames=_frames(index, vectors, sight) if sight else [],
        vectors=vectors,
        text_axis=unit(sight.read(NAMES).mean(axis=0)) if sight else vectors,
        passages=passages,
        stems=[lookup_stems(passages, row) for row in range(len(passages))],
        meanings=_meanings([sentence.text for sentence in sentences], known, models),
        entities=[*_speakers(index), *map(_listed, entities)],
    )


def _frames(index: Index, vectors: Vectors, sight: Tagger) -> list[tuple[float, float, float]]:
    times = [(stretch.start, stretch.end) for stretch in stretches(index.shots)]
    duration = times[-1][1]
    best_names = np.maximum(sight.common(vectors), sight.drawn(vectors)).max(axis=1)
    for start, end in credit_spans(index.text, duration):
        if start > duration / 2:  # nothing is guessed in the closing credits: SigLIP sees any word in so much print
            best_names[[start <= (a + b) / 2 <= end for a, b in times]] = np.inf
    return [(*span, best_name) for span, best_name in zip(times, best_names.tolist(), strict=True)]


def lookup_stems(passages: Sequence[Passage], row: int) -> str:
    """A caption is also looked up by the words that follow it, since a phrase may run on."""
    following = (passages[later] for later in range(row + 1, len(passages)))
    run = run_from(passages[row], following, CARRIED_WORDS)
    return " ".join(stems_of([word for passage in run for word in passage.words]))


def _meanings(texts: Sequence[str], known: Mapping[str, Vectors], models: Models) -> Vectors:
    vectors = {text: known[text] for text in texts if text in known}
    new = list(dict.fromkeys(text for text in texts if text not in known and is_mostly_latin(text)))
    with suppress(ModelError):  # without the model, words are still found
        vectors |= zip(new, models.open(MINILM)(new) if new else (), strict=True)
    if not vectors:
        return np.zeros((0, 0), np.float32)
    unread = np.zeros_like(next(iter(vectors.values())))
    return np.stack([vectors.get(text, unread) for text in texts])


def _people_as_entities(people: Sequence[Person], tracks: Sequence[Track], entities: Sequence[Entity]) -> list[Entity]:
    """They are searched even if `link` has not run, or was told to leave them out."""
    mentions = {each.id: each.mentions for each in entities}
    found = gather(people, tracks, [], [], [])
    for each in found:
        each.mentions = mentions.get(each.id, [])
    return found


def _listed(entity: Entity) -> Listed:
    return Listed(entity.id, entity.kind, entity.name, union(spans(entity.appearances)), union(spans(entity.mentions)))


def _speakers(index: Index) -> Iterator[Listed]:
    """Each is listed under their person's id too."""
    times = defaultdict(list)
    for utterance in index.utterances:
        times[utterance.speaker].append((utterance.start, utterance.end))
    for speaker in index.folder.optional(layout.SPEAKERS) or []:
        entity = " ".join(filter(None, (speaker.id, speaker.person)))
        yield Listed(entity, "speaker", speaker.name or "", union(times[speaker.id]), [])


def _passage(source: str, start: float, end: float, text: str, trust: float, is_guess: bool = False) -> Passage:
    return Passage(source, start, end, " ".join(text.split()), words_of(text), trust, is_guess)


def spoken_passage(utterance: Utterance) -> Passage:
    passage = _passage("said", utterance.start, utterance.end, utterance.text, TRUST["own words"])
    heard = utterance.words if utterance.source == "model" else []
    starts = [word.start for word in heard for _ in words_of(word.text)]
    return replace(passage, speaker=utterance.speaker, word_starts=starts if len(starts) == len(passage.words) else [])


def _chapters(index: Index) -> Iterator[Passage]:
    for chapter in index.folder.optional(layout.CHAPTERS) or []:
        end = min(chapter.end, chapter.start + CHAPTER_SECONDS)
        yield _passage("chapter", chapter.start, end, chapter.title, TRUST["chapter"])


def _described(index: Index, people: Sequence[Person]) -> Iterator[Passage]:
    """The script's lines, and the events that no line tells. Each is found by its people's names too."""
    names = {person.id: person.name or "" for person in people}
    script = index.lines
    told = {listed.description.template for listed in script}
    for listed in script:
        line = listed.description
        is_guess = not listed.is_approved
        trust = line.confidence if is_guess else TRUST["own words"]
        yield _passage("described", line.start, line.end, line.text, trust, is_guess)
    for event in index.folder.optional(layout.EVENTS) or []:
        if event.template not in told:
            passage = _passage("described", event.start, event.end, event.text, event.confidence, is_guess=True)
            unsaid = " ".join(name for who in event.people if (name := names.get(who, "")) not in event.text)
            yield replace(passage, words=passage.words + words_of(unsaid))


def _writing(index: Index) -> Iterator[Passage]:
    for block in index.folder.optional(layout.TEXT) or []:
        trust = TRUST["own words" if block.kind == "title" else "small print"]
        yield _passage("written", block.start, block.end, block.text, trust)


def _record(item: Item) -> Iterator[Passage]:
    """Its people, subjects, names and chapters are found at their own moments."""
    for field in ("title", "description", "creator", "place", "date", "rights", "summary"):
        if text := getattr(item, field):
            passage = _passage("record", 0.0, min(item.duration, CHAPTER_SECONDS), text, TRUST["record"])
            yield replace(passage, text=f"{field}: {passage.text}")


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
    labels = {person.id: f"{person.label} {person.id}" for person in people}
    for entity in entities:
        name = words_of(f"{entity.name} {labels.get(entity.id, '').removeprefix(entity.name)}")
        broader = words_of(" ".join(_broader(entity)))
        is_guess = entity.kind != "person"
        for seen in entity.appearances:
            trust = seen.confidence if is_guess else TRUST["person"]
            yield Passage("seen", seen.start, seen.end, entity.name, name, trust, is_guess)
            if broader:
                yield Passage("seen", seen.start, seen.end, entity.name, broader, BROADER * trust, is_guess)
        for said in entity.mentions:
            if entity.name.casefold() not in said.text.casefold():
                text = f'"{said.text}" means {entity.name}'
                yield Passage("linked", said.start, said.end, text, words_of(entity.name), TRUST["linked"])
