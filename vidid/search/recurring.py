"""Grouping the people of many videos, so that someone who recurs is named once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vidid.archive.reencoding import SAME_LENGTH_SECONDS, FacePath, face_paths, same_people
from vidid.atomic import digest
from vidid.models.registry import NO_FACE_MODEL
from vidid.people.embeddings import face_distance
from vidid.people.recognition import NAMED_DISTANCE
from vidid.records import Person, Source
from vidid.search.cataloguing import face_models, faces_of, recognisers
from vidid.search.words import words_of
from vidid.store import layout
from vidid.store.folder import IndexFolder
from vidid.vectors import Vectors
from vidid.view import Index

SAME_LOOK_DISTANCE = 0.08
"""Without a recogniser. A little further apart are strangers in the same light."""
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


class Group:
    def __init__(self) -> None:
        self.members: list[Member] = []
        """Each is like the first, who is seen the longest, or is another member in another encoding."""
        self._indexes: set[Path] = set()
        self._names: set[frozenset[str]] = set()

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
        """Not a second person of one video, nor one with quite another name. "Ann" may be "Dr. Ann Lee"."""
        name = _name_words(member)
        return member.index not in self._indexes and all(name <= other or other <= name for other in self._names)

    def add(self, member: Member) -> None:
        self.members.append(member)
        self._indexes.add(member.index)
        self._names.add(_name_words(member))


def _name_words(member: Member) -> frozenset[str]:
    return frozenset(words_of(member.person.name or ""))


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
    twins = _twins(members)
    alike = {embedder: _alike(members, embedder) for embedder in {member.embedder for member in members}}
    is_first = np.zeros(len(members), bool)
    group_of: list[Group] = []
    for row, member in enumerate(members):
        near = next(alike[member.embedder]) if member.face is not None else np.zeros(0, int)
        candidates = (group_of[other] for other in (*twins[row], *near[is_first[near]]))
        group = next((group for group in candidates if group.admits(member)), Group())
        is_first[row] = not group.members
        group.add(member)
        group_of.append(group)
    return sorted(dict.fromkeys(group_of), key=lambda group: -len(group.members))


def _alike(members: Sequence[Member], embedder: str) -> Iterator[NDArray[np.int64]]:
    """For each face from this embedder in turn, the rows of the earlier ones within its reach, the nearest first."""
    own = {row: one.face for row, one in enumerate(members) if one.embedder == embedder and one.face is not None}
    rows, faces = np.array(list(own)), np.stack(list(own.values()))
    for first in range(0, len(rows), BLOCK_ROWS):
        block = face_distance(faces[first : first + BLOCK_ROWS], faces[: first + BLOCK_ROWS])
        for place, distances in enumerate(block, first):
            near = np.flatnonzero(distances[:place] <= members[rows[place]].reach)
            yield rows[near[np.argsort(distances[near], kind="stable")]]


def _twins(members: Sequence[Member]) -> dict[int, list[int]]:
    """For each row, the earlier rows that are the same person in another encoding of the film."""
    rows = {(member.index, member.person.id): row for row, member in enumerate(members)}
    lengths = {member.index: member.source.duration for member in members}
    films = sorted(lengths, key=lambda index: lengths[index])

    @lru_cache(2 * NEIGHBOURS)
    def paths(index: Path) -> dict[str, FacePath]:
        found = face_paths(IndexFolder(index).read(layout.TRACKS))
        return {person: path for person, path in found.items() if (index, person) in rows}

    twins = defaultdict(list)
    for place, index in enumerate(films):
        for other in films[place + 1 : place + 1 + NEIGHBOURS]:
            if lengths[other] - lengths[index] <= SAME_LENGTH_SECONDS:
                for one, twin in same_people(paths(index), paths(other)).items():
                    earlier, later = sorted((rows[index, one], rows[other, twin]))
                    twins[later].append(earlier)
    return twins
