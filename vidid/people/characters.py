"""From tracks to the video's people: who counts, their ids, labels and portraits."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace
from PIL import Image

from vidid.models.siglip import Siglip
from vidid.people.clustering import NO_NAMES, CaptionName, cluster
from vidid.people.embeddings import mean_vector
from vidid.people.labels import Features, is_human, labels, unused_label, visible_features
from vidid.people.likeness import Likeness, is_drawn, look_vectors
from vidid.people.presence import is_character, is_extra, prominence, screen_time
from vidid.records import Body, Double, Person, Track
from vidid.vectors import Vectors

MIN_COLOUR = 4.0
"""Spread of a portrait's chroma, out of 255. Below it the film is grey or tinted, and colours are guesses."""


@dataclass(frozen=True)
class Labeller:
    """`vectors` has each track's crops, as `visible_features` takes them."""

    tracks: Sequence[Track]
    vectors: Vectors
    siglip: Siglip
    load: Callable[[str], Image.Image]

    @classmethod
    def of(
        cls,
        tracks: Sequence[Track],
        face_vectors: Vectors,
        bodies: Sequence[Body],
        figure_vectors: Vectors | None,
        siglip: Siglip,
        load: Callable[[str], Image.Image],
    ) -> "Labeller":
        """It goes by a person's faces, and by their bodies only if they have no face."""
        faced = {track.person for track in tracks}
        faceless = [body.as_track() for body in bodies if body.person not in faced]
        if figure_vectors is None or not faceless:
            return cls(tracks, face_vectors, siglip, load)
        first_figure = len(tracks) + 1
        crops = figure_vectors[[body.id - first_figure for body in faceless]]
        return cls([*tracks, *faceless], np.concatenate([face_vectors, np.stack([crops] * 2, axis=1)]), siglip, load)

    def features(self, person: Person) -> Features:
        rows = [row for row, track in enumerate(self.tracks) if track.person == person.id]
        weights = np.array([prominence(self.tracks[row]) + 1e-6 for row in rows])
        chroma = np.asarray(self.load(person.thumbnail).convert("YCbCr"))[..., 1:]
        return visible_features(self.vectors[rows], weights, chroma.std(axis=(0, 1)).max() >= MIN_COLOUR, self.siglip)

    def label_the_rest(self, people: Sequence[Person]) -> None:
        """Give those who have no label one that nobody has, and leave the others' as they are."""
        seen = {each.id: self.features(each) for each in people if not (each.label and each.extra)}
        for person in (each for each in people if not each.label):
            others = [seen[each.id] for each in people if each is not person and not each.extra]
            person.label = unused_label(seen[person.id], others, {each.label for each in people})


def find_people(
    tracks: Sequence[Track],
    vectors: Vectors,
    recognised: Vectors,
    distance: float,
    siglip: Siglip,
    load: Callable[[str], Image.Image],
    names: Mapping[int, CaptionName] = NO_NAMES,
) -> tuple[list[Track], list[Person]]:
    """The tracks with their `person` filled in (None for passers-by and false faces), and the people.

    `names` has the name caption of each track that has one, by the track's id.
    """
    if not tracks:
        return [], []
    drawn = is_drawn(vectors, siglip)  # and then a recogniser, which knows only real faces, is no help
    likeness = Likeness.of(tracks, look_vectors(vectors, siglip), None if drawn else recognised)
    clusters = cluster(tracks, likeness, distance, drawn, names)
    tracks = [replace(track) for track in tracks]
    groups = {}
    for key, rows in enumerate(clusters.groups):
        own = [tracks[row] for row in rows]
        counts = is_character(own) or any(names[track.id].is_sure for track in own if track.id in names)
        if counts and is_human(mean_vector(own, vectors[rows]), screen_time(own), siglip):
            groups[key] = own
    lead, people = max(map(screen_time, groups.values()), default=0), {}
    for number, (key, own) in enumerate(groups.items(), 1):
        portrait = max(own, key=prominence).portrait
        people[key] = Person(
            f"PERSON{number}", None, None, [], "", screen_time(own), portrait, None, is_extra(own, lead)
        )
        for track in own:
            track.person = people[key].id
    for first, second, chance in clusters.doubles:
        if first in people and second in people:
            people[first].may_be.append(Double(people[second].id, chance))
            people[second].may_be.append(Double(people[first].id, chance))
    labeller, main = Labeller(tracks, vectors, siglip, load), [each for each in people.values() if not each.extra]
    for person, label in zip(main, labels(list(map(labeller.features, main))), strict=True):
        person.label = label
    labeller.label_the_rest(list(people.values()))
    return tracks, list(people.values())
