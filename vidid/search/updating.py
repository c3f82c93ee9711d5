"""Keeping the catalogue in step with the index folders."""

import os
from collections.abc import Iterable
from pathlib import Path

from vidid.errors import InputError
from vidid.models.loader import Models
from vidid.progress import Reporter
from vidid.search.passages import CONTENT
from vidid.store import layout
from vidid.store.catalogue import Catalogue
from vidid.store.folder import IndexFolder


def update(catalogue: Catalogue, folders: Iterable[Path], models: Models, reporter: Reporter) -> set[str]:
    """Returns the folders that can be searched. One whose manifest is unchanged is not opened."""
    known = catalogue.stamps()
    stamps = {folder: stamp for folder in map(str, folders) if (stamp := stamp_of(folder))}
    if changed := [folder for folder, stamp in stamps.items() if known.get(folder) != stamp]:
        from vidid.search.cataloguing import put  # noqa: PLC0415, since it takes as long to import as a search does

        with reporter.task("Updating the catalogue", len(changed)) as advance:
            for done, folder in enumerate(changed, 1):
                try:
                    put(catalogue, IndexFolder(Path(folder)), stamps[folder], models)
                except (InputError, ValueError, IndexError) as error:
                    if not isinstance(error, InputError) and stamp_of(folder) == stamps[folder]:
                        raise  # otherwise it was being indexed, and its files were of two runs
                    reporter.warning(f"left out of the search: {error}")
                    del stamps[folder]
                advance(done)
        catalogue.note_missing([folder for folder in known.keys() - stamps.keys() if not stamp_of(folder)])
    return set(stamps)


def stamp_of(folder: str) -> str | None:
    try:
        facts = os.stat(f"{folder}{os.sep}{layout.MANIFEST}")  # noqa: PTH116, which is slow for a whole archive
    except OSError:
        return None
    return f"{facts.st_mtime_ns} {facts.st_size} {facts.st_ino} {CONTENT}"
