"""From tracks to the video's people: who counts, their ids, labels and portraits."""

from collections.abc import Callable, Sequence

import numpy as np
from msgspec.structs import replace
from PIL import Image

from vidid.english.grammar import ORDINALS
from vidid.models.siglip import Siglip
from vidid.people.clustering import cluster
from vidid.people.embeddings import mean_vector, mean_vectors
from vidid.people.labels import is_human, labels, visible_features
from vidid.people.presence import is_character, prominence, screen_time
from vidid.records import Person, Track, portrait_name
from vidid.vectors import Vectors

MIN_COLOUR = 4.0
"""Spread of a portrait's chroma, out of 255. Below it the film is grey or tinted, and colours are guesses."""


def find_people(
    tracks: Sequence[Track],
    vectors: Vectors,
    identities: Vectors,
    distance: float,
    siglip: Siglip,
    load: Callable[[str], Image.Image],
) -> tuple[list[Track], list[Person]]:
    """The tracks with their `person` filled in (None for passers-by and false faces), and the people."""
    groups = cluster(tracks, identities, distance)
    members = [(rows, [tracks[row] for row in rows]) for rows in groups]
    found = [(own, mean_vector(own, vectors[rows])) for rows, own in members if is_character(own)]
    found = [(own, crops) for own, crops in found if is_human(crops, screen_time(own), siglip)]
    if not found:
        return list(tracks), []
    portraits = [portrait_name(max(own, key=prominence).id) for own, _ in found]
    in_colour = [_in_colour(load(name)) for name in portraits]
    called = labels(visible_features(np.stack([crops for _, crops in found]), in_colour, siglip))
    cast = []
    person_of: dict[int, str] = {}
    for number, ((own, _), label, portrait) in enumerate(zip(found, called, portraits, strict=True), 1):
        cast.append(Person(f"PERSON{number}", None, None, [], label, screen_time(own), portrait))
        person_of |= {track.id: cast[-1].id for track in own}
    return [replace(track, person=person_of.get(track.id)) for track in tracks], cast


def _in_colour(portrait: Image.Image) -> bool:
    return bool(np.asarray(portrait.convert("YCbCr"))[..., 1:].std(axis=(0, 1)).max() >= MIN_COLOUR)


def label_newcomers(
    cast: Sequence[Person],
    tracks: Sequence[Track],
    vectors: Vectors,
    siglip: Siglip,
    load: Callable[[str], Image.Image],
) -> None:
    """Give those who have no label one that nobody has, and leave the others' as they are."""
    crops = mean_vectors(tracks, vectors)
    seen = visible_features(
        np.stack([crops[p.id] for p in cast]), [_in_colour(load(p.thumbnail)) for p in cast], siglip
    )
    for person, label, features in zip(cast, labels(seen), seen, strict=True):
        options = [label, *(f"the {each} {features.noun}" for each in ORDINALS[1:]), f"the {features.noun} {person.id}"]
        person.label = person.label or next(each for each in options if all(each != p.label for p in cast))
