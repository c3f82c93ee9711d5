"""Sets of five lines, as the network is trained and scored on them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from vidid.fillin import text_features
from vidid.fillin.blanks import UNKNOWN, Line
from vidid.fillin.evidence import Faces, face_inputs, text_inputs
from vidid.records import SET_LINES
from vidid.training.corpora import Document
from vidid.training.simulation import simulate

BATCH = 48
STATED_SETS, STATED_BLANKS = 0.2, 0.5
"""In this share of sets, this share of blanks is told its gender, as "he", "she" or "a woman" would tell it."""


@dataclass(frozen=True)
class Example:
    corpus: str
    lines: Sequence[Line]
    inputs: dict[str, np.ndarray]
    ids: np.ndarray
    genders: list[int]
    """By id."""
    shifted: bool
    """Whether only the overlapping-sets augmentation makes it."""

    @property
    def line_numbers(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.lines)), [len(line.spans) for line in self.lines])

    @property
    def apart(self) -> np.ndarray:
        return text_features.must_differ(self.lines)

    def faces(self, random: np.random.Generator | None) -> tuple[Faces, np.ndarray]:
        """Simulated faces, or none without a source of chance."""
        if random is None:
            return Faces.none(len(self.ids)), np.zeros((len(self.ids), 0), bool)
        return simulate(self.ids, self.line_numbers, self.genders, random)


def examples(
    document: Document, vectors: np.ndarray, genders: Mapping[tuple[str, str], int], overlapping: bool
) -> Iterator[Example]:
    """A shifted set reuses the vectors that its blanks got in their own sets, so it costs no more text_features."""
    rows = np.cumsum([0, *map(len, document.people)])
    for numbers, shifted in _windows(document, overlapping):
        people = [person for number in numbers for person in document.people[number]]
        if len(people) < 2:
            continue
        lines, order = [document.lines[number] for number in numbers], list(dict.fromkeys(people))
        yield Example(
            document.corpus,
            lines,
            text_inputs(lines) | {"text": np.concatenate([vectors[rows[k] : rows[k + 1]] for k in numbers])},
            np.array([order.index(person) for person in people]),
            [genders.get((document.corpus, person), UNKNOWN) for person in order],
            shifted,
        )


def _windows(document: Document, overlapping: bool) -> Iterator[tuple[Sequence[int], bool]]:
    """Line numbers, and whether only augmentation gives them. A document of one set is rotated, not slid along."""
    count = len(document.lines)
    for start in range(0, count, 1 if overlapping else SET_LINES):
        shifted = bool(start % SET_LINES)
        if count == SET_LINES:
            yield [(start + k) % count for k in range(count)], shifted
        elif not shifted or start + SET_LINES <= count:
            yield range(start, min(start + SET_LINES, count)), shifted


def batches(sets: Sequence[Example], random: np.random.Generator) -> list[list[Example]]:
    """Shuffled, and each of sets with equally many blanks."""
    by_size = defaultdict(list)
    for index in random.permutation(len(sets)):
        by_size[len(sets[index].ids)].append(sets[index])
    groups = [group[k : k + BATCH] for group in by_size.values() for k in range(0, len(group), BATCH)]
    return [groups[index] for index in random.permutation(len(groups))]


def tensors(batch: Sequence[Example], filmed: float, random: np.random.Generator) -> dict[str, torch.Tensor]:
    """The network's inputs and targets, with faces for the `filmed` share of the sets."""
    rows = []
    for each in batch:
        faces, right = each.faces(random if random.random() < filmed else None)
        gender = np.array(each.genders, np.float32)[each.ids]
        told = (random.random(len(gender)) < STATED_BLANKS) & (random.random() < STATED_SETS)
        targets = {"ids": each.ids, "gender": gender, "who": np.column_stack([~right.any(axis=1), right])}
        rows.append(each.inputs | face_inputs(faces) | targets | {"stated": gender * told})
    stacked = {}
    for name, first in rows[0].items():
        shape = np.max([row[name].shape for row in rows], axis=0)
        array = np.zeros((len(rows), *shape), np.float32 if first.dtype.kind == "f" else first.dtype)
        for target, row in zip(array, rows, strict=True):
            target[tuple(map(slice, row[name].shape))] = row[name]
        stacked[name] = torch.from_numpy(array)
    return stacked
