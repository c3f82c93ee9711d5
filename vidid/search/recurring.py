"""Grouping the people of many videos, so that someone who recurs is named once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from vidid.archive.reencoding import SAME_LENGTH_SECONDS, same_people
from vidid.atomic import digest
from vidid.models.registry import NO_FACE_MODEL
from vidid.people.embeddings import face_distance
from vidid.people.recognition import NAMED_DISTANCE
from vidid.records import Person, Source, Track
from vidid.search.cataloguing import face_models, faces_of, recognisers
from vidid.search.words import words_of
from vidid.store import layout
from vidid.store.folder import IndexFolder
from vidid.vectors import Vectors
from vidid.view import Index

SAME_LOOK_DISTANCE = 0.08
"""Without a recogniser. A little further apart are strangers in the same light."""
REENCODED = -1.0
"""The distance given to one person in two encodings of a film, which is surer than any likeness."""
NEIGHBOURS = 8
"""A film is compared with so many of those nearest in length: an archive may have thousands of 30 s spots."""
BLOCK_ROWS = 512
ID_LETTERS = 8


@dataclass(frozen=True)
class Member:
    """A person of one video."""

    video: Path
    index: Path
    source: Source
    person: Person
    face: Vectors | None
    embedder: str
    """Only faces from the same networks can be compared."""
    reach: float
    """The distance within which another face is taken for theirs."""


@dataclass(frozen=True)
class Group:
    members: list[Member]
    """Each is like the first, who is seen the longest, or is another member in another encoding."""

    @property
    def recurs(self) -> bool:
        return len(self.members) > 1

    @property
    def name(self) -> str | None:
        """The fullest that any member has."""
        return max((member.person.name or "" for member in self.members), key=len) or None

    @property
    def id(self) -> str:
        """It changes with the members, so a name is never given to someone who was not listed."""
        members = sorted((str(m.index), m.source.fingerprint, m.person.id, m.person.thumbnail) for m in self.members)
        return f"GROUP-{digest(repr(members).encode())[:ID_LETTERS]}"

    def admits(self, member: Member) -> bool:
        """Not a second person of one video, nor one who has quite another name."""
        return all(other.index != member.index and _may_be_one(other.person, member.person) for other in self.members)


def _may_be_one(first: Person, second: Person) -> bool:
    """As "Ann" and "Dr. Ann Lee" may."""
    one, other = (set(words_of(person.name or "")) for person in (first, second))
    return one <= other or other <= one


def members_of(video: Path, index: Index) -> list[Member]:
    people = index.everyone
    if not people:
        return []
    source, faces = index.manifest.source, faces_of(index)
    image_model, face_model = face_models(index)
    embedder = recognisers(image_model, face_model)
    reach = SAME_LOOK_DISTANCE if face_model == NO_FACE_MODEL else NAMED_DISTANCE
    return [Member(video, index.path, source, person, faces.get(person.id), embedder, reach) for person in people]


def grouped(members: Sequence[Member]) -> list[Group]:
    """Everyone, the largest group first. A chain of likenesses would join strangers, so none is followed."""
    members = sorted(members, key=lambda member: (-member.person.screen_time, member.index, member.person.id))
    earlier: dict[int, list[tuple[float, int]]] = defaultdict(list)
    for distance, first, second in (*_alike(members), *_reencoded(members)):
        earlier[max(first, second)].append((distance, min(first, second)))
    groups: list[Group] = []
    group_of: list[Group] = []
    for row, member in enumerate(members):
        candidates = (
            group_of[other]
            for distance, other in sorted(earlier[row])
            if distance == REENCODED or group_of[other].members[0] is members[other]
        )
        group = next((group for group in candidates if group.admits(member)), None)
        if group is None:
            groups.append(group := Group([]))
        group.members.append(member)
        group_of.append(group)
    return sorted(groups, key=lambda group: -len(group.members))


def _alike(members: Sequence[Member]) -> Iterator[tuple[float, int, int]]:
    """Pairs of rows, each with its distance."""
    comparable = defaultdict(list)
    for row, member in enumerate(members):
        if member.face is not None:
            comparable[member.embedder].append((row, member.face))
    for own in comparable.values():
        rows, faces = [row for row, _ in own], np.stack([face for _, face in own])
        for first in range(0, len(rows), BLOCK_ROWS):
            distances = face_distance(faces[first : first + BLOCK_ROWS], faces[: first + BLOCK_ROWS])
            for one, other in np.argwhere(np.tril(distances <= members[rows[0]].reach, first - 1)).tolist():
                yield float(distances[one, other]), rows[first + one], rows[other]


def _reencoded(members: Sequence[Member]) -> Iterator[tuple[float, int, int]]:
    """Pairs of rows in two encodings of one film. In a plain copy, the faces are alike anyway."""
    rows = {(member.index, member.person.id): row for row, member in enumerate(members)}
    films = sorted({member.index: member.source for member in members}.items(), key=lambda film: film[1].duration)

    @lru_cache(2 * NEIGHBOURS)
    def tracks(index: Path) -> list[Track]:
        return IndexFolder(index).read(layout.TRACKS)

    for place, (index, source) in enumerate(films):
        for other, other_source in films[place + 1 : place + 1 + NEIGHBOURS]:
            is_as_long = other_source.duration - source.duration <= SAME_LENGTH_SECONDS
            if is_as_long and other_source.fingerprint != source.fingerprint:
                for one, twin in same_people(tracks(index), tracks(other)).items():
                    if (index, one) in rows and (other, twin) in rows:
                        yield REENCODED, rows[index, one], rows[other, twin]
