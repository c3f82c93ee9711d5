"""Audio description whose people are known: scripts with ids, and indexes that a chat describer has written."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from vidid.errors import InputError
from vidid.fillin.onscreen import OnScreen
from vidid.media.text import read_text
from vidid.script.formats import parse_script
from vidid.store import layout
from vidid.training.corpora import DESCRIPTION, Document, document, masked, timed
from vidid.view import Index

ID = re.compile(r"\[?\b((?:PERSON|UNSEEN)\d+)\b\]?")
VALIDATION_SHARE = 6
"""Every sixth script sets the merge cost, and is not trained on."""


@dataclass(frozen=True)
class Film:
    name: str
    documents: dict[str, Document]
    """The script, and the events that it was written from. They are for validation: the network does not read them."""
    screen: OnScreen
    """As the describer and the user have corrected it, so that its people are the script's. It is no fair test."""


def read_film(index: Index) -> Film:
    if not index.folder.optional(layout.OBSERVED):
        raise InputError(f"{index.path}: no chat describer has described it. Run `vidid describe` with --describer.")
    name = Path(index.manifest.source.path).name
    documents = {
        "script": _labelled(name, "valid", ((line.template, line.start, line.end) for line in index.descriptions)),
        "events": _labelled(name, "valid", ((event.template, event.start, event.end) for event in index.events)),
    }
    if not any(documents["events"].people):
        raise InputError(f"{index.path}: its description has no people to learn from. Leave it out.")
    return Film(name, documents, OnScreen(index.everyone, index.all_tracks))


def read_scripts(paths: Sequence[Path], encoding: str | None = None) -> list[Document]:
    """Their people are PERSON1 or UNSEEN1, as `--ids film` writes them."""
    scripts = []
    for number, path in enumerate(paths, 1):
        _, rows = parse_script(read_text(path, encoding), path)
        script = _labelled(
            str(path),
            "train" if number % VALIDATION_SHARE else "valid",
            ((row.text, row.start, row.end) for row in rows),
        )
        if not any(script.people):
            raise InputError(f"{path}: has no ids to learn from. Write each person as PERSON1, PERSON2 and so on.")
        scripts.append(script)
    return scripts


def _labelled(source: str, split: str, rows: Iterable[tuple[str, float | None, float | None]]) -> Document:
    """A person is the source, a colon and the id."""
    lines = []
    for text, start, end in rows:
        people = ((found.span(), f"{source}:{found[1]}") for found in ID.finditer(text))
        lines.append(timed(masked(text, people), start, end))
    return document(DESCRIPTION, split, lines)
