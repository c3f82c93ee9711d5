"""LSMDC's own files as a corpus, for those who have signed for it."""

import re
from collections.abc import Iterator
from pathlib import Path

from vidid.errors import InputError
from vidid.fillin.scripts import read_script
from vidid.metrics.id_files import read_ids
from vidid.records import SET_LINES
from vidid.training.corpora import Document

VALIDATION_SHARE = 10
"""Every tenth film sets the merge cost, and is not trained on."""


def load(sentences: Path, labels: Path, encoding: str | None = None) -> Iterator[Document]:
    """Labels must hold across a film, or else across each set of five from the film's start.

    With ids that hold only within a set, each set is a document, and no overlapping sets can be made.
    """
    script, ids = read_script(sentences, encoding=encoding), dict(read_ids(labels, encoding))
    for number, (clip, line) in enumerate(zip(script.clips, script.lines, strict=True), 1):
        if clip not in ids or len(ids[clip]) != len(line.spans):
            raise InputError(f"{labels}: does not give {len(line.spans)} ids for line {number} of {sentences}")
    clips = iter(script.clips)
    for number, film in enumerate(script.films(), 1):
        people = [ids[next(clips)] for _ in film]
        sets = [slice(start, start + SET_LINES) for start in range(0, len(film), SET_LINES)]
        firsts = [[person for each in people[part] for person in each][:1] for part in sets]
        local = all(re.fullmatch(r"\[?PERSON1\]?", person) for first in firsts for person in first)
        split = "train" if number % VALIDATION_SHARE else "valid"
        for part in sets if local else [slice(None)]:
            named = [[f"{number}:{part.start}:{person}" for person in each] for each in people[part]]
            yield Document("lsmdc", split, film[part], named)
