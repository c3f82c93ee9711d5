"""Audio description whose people are known: scripts with ids, and indexes that a chat describer has written."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from vidid.errors import InputError
from vidid.fillin.onscreen import OnScreen
from vidid.media.text import read_text
from vidid.records import Description, Event, all_tracks
from vidid.script.formats import parse_script
from vidid.store import layout
from vidid.training.corpora import DESCRIPTION, Document, document, masked, timed
from vidid.view import Index

ID = re.compile(r"\[?\b((?:PERSON|UNSEEN)\d+)\b\]?")
VALIDATION_SHARE = 6
"""Every sixth script that has no film sets the merge cost, and is not trained on."""


@dataclass(frozen=True)
class Film:
    name: str
    documents: list[Document]
    screen: OnScreen
    """The people as the index first found them. What a describer or a user has corrected is part of the answer."""

    def counterparts(self) -> dict[str, str]:
        """For each person of the documents, the one of the index who is most on screen in their lines, one to one."""
        together: dict[str, np.ndarray] = {}
        for each in self.documents:
            for line, people in zip(each.lines, each.people, strict=True):
                start, end = line.times
                for person in people:
                    together[person] = together.get(person, 0) + self.screen.seconds(line.times) / (end - start)
        names, shares = list(together), np.array(list(together.values()))
        pairs = zip(*linear_sum_assignment(shares, maximize=True), strict=True)
        return {names[row]: self.screen.people[column].id for row, column in pairs if shares[row, column]}


def load(
    videos: Sequence[Path], scripts: Sequence[Path], index_dir: Path | None = None, encoding: str | None = None
) -> tuple[list[Film], list[Document]]:
    """The films, and the scripts that have none. A film's scripts are named after it, as in sintel.mp4.srt."""
    left = list(scripts)
    films = []
    for video in videos:
        index = Index.of(video, index_dir)
        name = Path(index.manifest.source.path).name
        own = [path for path in left if path.name.startswith(f"{name}.")]
        left = [path for path in left if path not in own]
        documents = [_timed_script(path, name, encoding) for path in own] or _chat_described(index, name)
        found = index.folder.read(layout.FOUND_PEOPLE) + index.folder.read(layout.FOUND_UNSEEN)
        tracks = all_tracks(index.folder.read(layout.FOUND_TRACKS), index.folder.read(layout.FOUND_BODIES))
        films.append(Film(name, documents, OnScreen(found, tracks)))
    others = [_script(path, path.name, encoding) for path in left]
    for row in range(VALIDATION_SHARE - 1, len(others), VALIDATION_SHARE):
        others[row] = replace(others[row], split="valid")
    return films, others


def _script(path: Path, film: str, encoding: str | None) -> Document:
    _, rows = parse_script(read_text(path, encoding), path)
    script = _labelled(film, ((row.text, row.start, row.end) for row in rows))
    if not any(script.people):
        raise InputError(f"{path}: has no ids to learn from. Write each person as PERSON1, PERSON2 and so on.")
    return script


def _timed_script(path: Path, film: str, encoding: str | None) -> Document:
    script = _script(path, film, encoding)
    if any(line.start is None for line in script.lines):
        raise InputError(f"{path}: has lines with no time to find in {film}. Add times, or leave out the film.")
    return script


def _chat_described(index: Index, film: str) -> list[Document]:
    """The script, and the events that it was written from, which are twice as many."""
    if not index.folder.optional(layout.OBSERVED):
        raise InputError(f"{index.path}: no chat describer has described it. Give its script, named as {film}.srt.")
    parts: list[Sequence[Description | Event]] = [index.descriptions, index.events]
    documents = [_labelled(film, ((line.template, line.start, line.end) for line in part)) for part in parts]
    if not any(documents[1].people):
        raise InputError(f"{index.path}: its description has no people to learn from. Leave it out.")
    return documents


def _labelled(film: str, rows: Iterable[tuple[str, float | None, float | None]]) -> Document:
    lines = []
    for text, start, end in rows:
        people = ((found.span(), f"{film}:{found[1]}") for found in ID.finditer(text))
        lines.append(timed(masked(text, people), start, end))
    return document(DESCRIPTION, "train", lines)
