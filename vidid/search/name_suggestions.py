"""Suggesting, in one video, the names that the user gave in others."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from vidid.archive.reencoding import SAME_LENGTH_SECONDS, face_paths, same_people
from vidid.errors import InputError
from vidid.models.registry import NO_FACE_MODEL
from vidid.people.embeddings import face_distance
from vidid.people.names import joined
from vidid.people.recognition import likelihood
from vidid.records import Person, Suggestion
from vidid.search.cataloguing import face_models, faces_of, recognisers
from vidid.search.recurring import SAME_LOOK_DISTANCE
from vidid.store.catalogue import Likeness, open_catalogue
from vidid.store.folder import IndexFolder
from vidid.view import Index

REENCODED_CHANCE = 0.95
"""Either index may still have mixed two people up."""

Named = Sequence[tuple[str, Likeness]]
"""Faces that the user has named, each with its index folder."""


def with_suggestions(index: Index) -> list[Person]:
    """The index's people. These suggestions are not stored: the index would then depend on other videos."""
    people = index.everyone
    named = _named_elsewhere(index, people) if people else []
    if not named:
        return people
    offers = [*_by_face(index, named), *_by_path(index, named)]

    def suggested(person: Person) -> Person:
        own = [suggestion for who, suggestion in offers if who == person.id]
        return replace(person, suggestions=joined([*person.suggestions, *own], None))

    return [person if person.name else suggested(person) for person in people]


def _named_elsewhere(index: Index, people: Sequence[Person]) -> Named:
    taken = {person.name for person in people}
    with suppress(InputError), open_catalogue() as catalogue:
        named = catalogue.named_faces(recognisers(*face_models(index)))
        others = [(folder, face) for folder, face in named if folder != str(index.path) and Path(folder).exists()]
        return [(folder, face) for folder, face in others if face.user_name not in taken]
    return []


def _by_face(index: Index, named: Named) -> Iterator[tuple[str, Suggestion]]:
    """Without a recogniser they must look all but the same, or a stranger in like clothes would be offered the name."""
    faces = faces_of(index)
    has_recogniser = face_models(index)[1] != NO_FACE_MODEL
    for _, known in named if faces else ():
        distance, nearest = min((float(face_distance(face, known.vector)), who) for who, face in faces.items())
        if (has_recogniser or distance <= SAME_LOOK_DISTANCE) and (chance := likelihood(distance)):
            yield nearest, Suggestion(known.user_name or "", chance)


def _by_path(index: Index, named: Named) -> Iterator[tuple[str, Suggestion]]:
    """From other encodings of this film."""
    duration = index.manifest.source.duration
    paths = face_paths(index.tracks)
    names = {(folder, face.entity): face.user_name for folder, face in named}
    for folder in dict.fromkeys(folder for folder, _ in named):
        other = Index(IndexFolder(Path(folder)))
        with suppress(InputError):
            if abs(other.manifest.source.duration - duration) <= SAME_LENGTH_SECONDS:
                for who, twin in same_people(paths, face_paths(other.tracks)).items():
                    if name := names.get((folder, twin)):
                        yield who, Suggestion(name, REENCODED_CHANCE)
