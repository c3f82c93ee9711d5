"""Putting one index, and its people's faces, into the catalogue."""

import msgspec

from vidid.atomic import digest
from vidid.errors import InputError
from vidid.models.loader import Models
from vidid.models.registry import FACE_MODEL, NO_FACE_MODEL
from vidid.people.embeddings import identity_vectors, mean_vectors
from vidid.progress import Reporter
from vidid.search import words
from vidid.search.entries import entry_of
from vidid.search.passages import CONTENT
from vidid.settings import Settings
from vidid.store import layout
from vidid.store.catalogue import Catalogue, Likeness, open_catalogue
from vidid.store.folder import IndexFolder
from vidid.store.location import video_of
from vidid.vectors import Vectors
from vidid.view import Index


def remember(index: Index, reporter: Reporter) -> None:
    """After an edit, so that its names are suggested in other videos. The next search reads the rest."""
    try:
        with open_catalogue() as catalogue:
            _put_faces(catalogue, index)
    except InputError as error:
        reporter.warning(f"its names will not be suggested in other videos: {error}")


def put(catalogue: Catalogue, folder: IndexFolder, stamp: str, models: Models) -> None:
    """An index that was only moved or copied says the same, and is not read again."""
    index = Index(folder)
    manifest = index.manifest
    source = manifest.source
    files = sorted(file for run in manifest.stages.values() for file in run.files.items())
    required = {layout.PEOPLE.name, layout.SHOTS.name} if source.has_picture else {layout.SPEECH.name}
    if not required <= {name for name, _ in files}:
        raise InputError(f"{index.path}: is unfinished. Run `vidid index` on the video.")
    content = digest(msgspec.json.encode([CONTENT, source.fingerprint, files, index.edits.script]))
    entry = None
    if not catalogue.has(content):
        image_model = face_models(index)[0] if source.has_picture else ""
        entry = entry_of(index, image_model, catalogue.known_meanings(source.fingerprint), models)
    _put_faces(catalogue, index)
    file_words = words.words_of(video_of(index.path, source).stem)
    catalogue.put(str(index.path), stamp, source, file_words, content, entry)


def _put_faces(catalogue: Catalogue, index: Index) -> None:
    if not index.manifest.source.has_picture:
        return
    names = {person.id: person.name for person in index.people if person.name_source in {"user", "cast"}}
    faces = [Likeness(person, names.get(person), vector) for person, vector in faces_of(index).items()]
    catalogue.put_faces(str(index.path), recognisers(*face_models(index)), faces)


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
