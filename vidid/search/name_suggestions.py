"""Suggesting, in one video, the names that the user gave in others."""

from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from vidid.errors import InputError
from vidid.models.registry import NO_FACE_MODEL
from vidid.people.embeddings import face_distance
from vidid.people.names import joined
from vidid.people.recognition import likelihood
from vidid.records import Person, Suggestion
from vidid.search.cataloguing import face_models, faces_of, recognisers
from vidid.store.catalogue import open_catalogue
from vidid.view import Index


def with_suggestions(index: Index) -> list[Person]:
    """The index's people. These suggestions are not stored: the index would then depend on other videos.

    They need a recogniser. By appearance alone, a stranger in the same clothes would be offered the name.
    """
    people = index.everyone
    image_model, face_model = face_models(index)
    if face_model == NO_FACE_MODEL:
        return people
    known = []
    with suppress(InputError), open_catalogue() as catalogue:
        named = catalogue.named_faces(recognisers(image_model, face_model))
        known = [face for folder, face in named if folder != str(index.path) and Path(folder).exists()]
    if not (known := [each for each in known if all(each.user_name != person.name for person in people)]):
        return people
    faces = faces_of(index)
    found: dict[str, list[Suggestion]] = {person.id: [] for person in people}
    for each in known if faces else ():
        distance, nearest = min((float(face_distance(face, each.vector)), who) for who, face in faces.items())
        if chance := likelihood(distance):
            found[nearest].append(Suggestion(each.user_name or "", chance))
    return [replace(p, suggestions=joined([*p.suggestions, *found[p.id]], None)) if not p.name else p for p in people]
