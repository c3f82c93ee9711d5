"""From tracks to the video's people: who counts, their ids, labels and portraits."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace
from PIL import Image

from vidid.models.siglip import Siglip
from vidid.people.beings import are_statues, being, never_moves
from vidid.people.clustering import NO_NAMES, CaptionName, Clusters, cluster, film_likeness
from vidid.people.embeddings import mean_vector
from vidid.people.fitted import typical_portrait
from vidid.people.labels import Features, unused_label, visible_features
from vidid.people.likeness import Metric, is_drawn, looks_of
from vidid.people.presence import is_character, is_extra, prominence, screen_time
from vidid.records import Body, Double, Person, Track
from vidid.vectors import Vectors

MIN_COLOUR = 4.0
"""Spread of a portrait's chroma, out of 255. Below it the film is grey or tinted, and colours are guesses."""
LEAD_SHARE = 0.1
"""A lead is seen for this share of the time of whoever is seen most, and is no extra."""
RECURRING_SHOTS = 3
GLIMPSE_SECONDS = 3.0
"""Someone who is seen for less, and may well be another who is seen for more, is not listed."""
OFFERED = 0.6
"""The least chance at which two people are shown as perhaps the same."""


@dataclass(frozen=True)
class Labeller:
    """`vectors` is (tracks, 2, width): each track's face, then its head and shoulders."""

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

    def label_the_rest(self, people: Sequence[Person]) -> None:
        """Give those who have no label one that nobody has, and leave the others' as they are. Leads choose first."""
        rows, typical = defaultdict(list), typical_portrait(self.vectors, self.siglip)
        for row, track in enumerate(self.tracks):
            rows[track.person].append(row)
        wanted = (person for person in people if not (person.label and person.extra))
        seen = {person.id: self._features(person, rows[person.id], typical) for person in wanted}
        taken = {person.label for person in people}
        ranked = sorted(people, key=lambda person: -person.screen_time)
        for person in (person for person in ranked if not person.label):
            others = [seen[other.id] for other in people if other is not person and not other.extra]
            is_lead = not person.extra and person.screen_time >= LEAD_SHARE * ranked[0].screen_time
            person.label = unused_label(seen[person.id], others, taken, is_lead)
            taken.add(person.label)

    def _features(self, person: Person, rows: Sequence[int], typical: Vectors) -> Features:
        tracks = [self.tracks[row] for row in rows]
        crops = mean_vector(tracks, self.vectors[rows])
        chroma = np.asarray(self.load(person.thumbnail).convert("YCbCr"))[..., 1:]
        seen = visible_features(crops, typical, chroma.std(axis=(0, 1)).max() >= MIN_COLOUR, self.siglip)
        is_odd = tracks[0].kind == "face" and being(crops, self.siglip) == "odd"
        return Features("character", seen.chances, seen.suspicions) if is_odd else seen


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
    faces = None if is_drawn(vectors, siglip) else recognised  # a recogniser knows only real faces
    likeness = film_likeness(tracks, looks_of(vectors, siglip), Metric.plain(siglip), faces)
    clusters = cluster(tracks, likeness, distance, names)
    tracks = [replace(track) for track in tracks]
    groups = _characters(clusters, tracks, vectors, siglip, names)
    lead, people = max(map(screen_time, groups.values()), default=0), {}
    for number, (key, own) in enumerate(groups.items(), 1):
        portrait = max(own, key=prominence).portrait
        people[key] = Person(
            f"PERSON{number}", None, None, [], "", screen_time(own), portrait, None, is_extra(own, lead)
        )
        for track in own:
            track.person = people[key].id
    for first, second, chance in clusters.doubles:
        if first in people and second in people and chance >= OFFERED:
            people[first].may_be.append(Double(people[second].id, chance))
            people[second].may_be.append(Double(people[first].id, chance))
    Labeller(tracks, vectors, siglip, load).label_the_rest(list(people.values()))
    return tracks, list(people.values())


def _characters(
    clusters: Clusters, tracks: Sequence[Track], vectors: Vectors, siglip: Siglip, names: Mapping[int, CaptionName]
) -> dict[int, list[Track]]:
    """The tracks of each group that is to be listed, by its place among the groups."""
    statues = are_statues(vectors, siglip)
    groups = [[tracks[row] for row in rows] for rows in clusters.groups]
    seconds = [screen_time(own) for own in groups]
    pairs = (sorted(pair, key=lambda key: seconds[key]) for *pair, _ in clusters.doubles)
    fragments = {lesser for lesser, greater in pairs if seconds[lesser] < GLIMPSE_SECONDS <= seconds[greater]}
    stills = [never_moves(own) for own in groups]
    lively_shots = {track.shot for own, is_still in zip(groups, stills, strict=True) if not is_still for track in own}
    listed = {}
    for key, own in enumerate(groups):
        shots = {track.shot for track in own}
        kind = being(mean_vector(own, vectors[clusters.groups[key]]), siglip)
        if kind == "thing" or (kind == "odd" and (stills[key] or len(shots) < RECURRING_SHOTS)):
            continue
        is_poster = stills[key] and shots <= lively_shots  # a photograph that has a shot to itself is of someone
        is_named = any(names[track.id].is_sure for track in own if track.id in names)
        living = [tracks[row] for row in clusters.groups[key] if not statues[row]]
        if living and (is_named or (is_character(living) and not is_poster and key not in fragments)):
            listed[key] = living
    return listed
