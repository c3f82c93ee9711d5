"""Sets of five lines, as the network is trained and scored on them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from vidid.fillin import text_features
from vidid.fillin.blanks import UNKNOWN, Line
from vidid.records import SET_LINES
from vidid.training.corpora import Document

BATCH = 48
STATED_SETS, STATED_BLANKS = 0.2, 0.5
"""In this share of sets, this share of blanks is told its gender, as "he", "she" or "a woman" would tell it."""
UNTIMED_SETS = 0.4
"""This share of sets has its times hidden, as a plain text has none."""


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
    def apart(self) -> np.ndarray:
        return text_features.must_differ(self.lines)


def examples(
    document: Document, vectors: np.ndarray, genders: Mapping[tuple[str, str], int], overlapping: bool
) -> Iterator[Example]:
    """A shifted set reuses the vectors that its blanks got in their own sets, so it costs no more encoding."""
    rows = np.cumsum([0, *map(len, document.people)])
    for numbers, shifted in _windows(document, overlapping):
        people = [person for number in numbers for person in document.people[number]]
        if len(people) < 2:
            continue
        lines, order = [document.lines[number] for number in numbers], list(dict.fromkeys(people))
        yield Example(
            document.corpus,
            lines,
            text_features.inputs(lines, np.concatenate([vectors[rows[k] : rows[k + 1]] for k in numbers])),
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


def tensors(batch: Sequence[Example], random: np.random.Generator) -> dict[str, torch.Tensor]:
    """The network's inputs and targets."""
    arrays = {name: np.stack([each.inputs[name] for each in batch]) for name in batch[0].inputs}
    arrays["gender"] = gender = np.stack([np.array(each.genders)[each.ids] for each in batch])
    told = (random.random(gender.shape) < STATED_BLANKS) & (random.random((len(batch), 1)) < STATED_SETS)
    arrays["stated"] = gender * told
    arrays["pairs"][random.random(len(batch)) < UNTIMED_SETS, ..., -text_features.TIMING_FEATURES :] = 0
    ids = torch.from_numpy(np.stack([each.ids for each in batch]))
    return {name: torch.from_numpy(array).float() for name, array in arrays.items()} | {"ids": ids}
