"""Suggesting, in one video, the names that the user gave in others."""

from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from vidid.errors import InputError
from vidid.models.cache import PRECISION, Export
from vidid.models.loader import Models
from vidid.models.registry import NO_FACE_MODEL
from vidid.people.embeddings import face_distance, mean_vectors
from vidid.people.names import joined
from vidid.people.recognition import likelihood
from vidid.progress import Reporter
from vidid.records import Person, Suggestion, Track
from vidid.search.cataloguing import recognisers, update
from vidid.settings import Settings
from vidid.stages.people import face_settings, identities
from vidid.store import layout
from vidid.store.catalogue import open_catalogue
from vidid.store.folder import IndexFolder


def remember(folder: IndexFolder, models: Models, reporter: Reporter) -> None:
    """After an edit. Other indexes enter the catalogue when they are searched."""
    model = Settings().changed(folder.require_manifest().settings).image_model
    if not Export("siglip", model, PRECISION[models.device]).ready:  # an edit must not start a download
        return
    try:
        with open_catalogue() as catalogue:
            update(catalogue, [folder.path], models, Reporter())
    except InputError as error:
        reporter.warning(f"its names will not be suggested in other videos: {error}")


def with_suggestions(folder: IndexFolder) -> list[Person]:
    """The index's people. These suggestions are not stored: the index would then depend on other videos.

    They need a recogniser. By appearance alone, a stranger in the same clothes would be offered the name.
    """
    people = folder.everyone()
    if (settings := face_settings(folder)).face_model == NO_FACE_MODEL:
        return people
    known = []
    with suppress(InputError), open_catalogue() as catalogue:
        videos = catalogue.videos(catalogue.stamps().keys() - {str(folder.path)})
        catalogue.confine(videos)
        known = [each for v, each in catalogue.faces(recognisers(settings), named=True) if Path(videos[v][0]).exists()]
    if not (known := [each for each in known if all(each.user_name != person.name for person in people)]):
        return people
    faces = mean_vectors(folder.read(layout.TRACKS, Track), identities(folder))
    found: dict[str, list[Suggestion]] = {person.id: [] for person in people}
    for each in known if faces else ():
        distance, nearest = min((float(face_distance(face, each.vector)), who) for who, face in faces.items())
        if chance := likelihood(distance):
            found[nearest].append(Suggestion(each.user_name or "", chance))
    return [replace(p, suggestions=joined([*p.suggestions, *found[p.id]], None)) if not p.name else p for p in people]
