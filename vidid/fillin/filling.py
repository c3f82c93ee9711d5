"""Filling a whole script: each set by the network, then the sets joined."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from vidid.fillin import text_features
from vidid.fillin.blanks import Line
from vidid.fillin.decoding import Linking, decide, draw
from vidid.fillin.evidence import Faces, face_inputs, text_inputs
from vidid.fillin.onscreen import OnScreen
from vidid.models.fillin import FillinNetwork
from vidid.models.text import TextEncoder
from vidid.records import SET_LINES
from vidid.vectors import Vectors

MIN_PERSON_CHANCE = 0.35
"""A blank less likely than this to be some known person gets an UNSEEN id: a wrong name is worse than none."""
LINK_WEIGHT = 0.5
"""Log-odds for giving a blank the person of another that it is surely linked to."""
JOIN_CHANCE = 0.5


@dataclass(frozen=True)
class Answer:
    person: str
    confidence: float


@dataclass(frozen=True)
class Filler:
    read: Callable[[Sequence[Line]], Vectors]
    """The text encoder's vector for each blank of a set."""
    network: Callable[[list[dict[str, Vectors]]], Sequence[Sequence[Vectors]]]
    merge_cost: float
    faces: Callable[[Sequence[Line]], tuple[Faces, list[str]]] | None = None
    """None without a video."""

    @classmethod
    def of(cls, network: FillinNetwork, encoder: TextEncoder, screen: OnScreen | None = None) -> "Filler":
        def read(lines: Sequence[Line]) -> Vectors:
            return np.vstack(list(text_features.encode(lines, encoder)))

        return cls(read, network, network.merge_cost, screen.faces if screen else None)

    def fill(self, lines: Sequence[Line], advance: Callable[[float], None] | None = None) -> list[list[Answer]]:
        """For each line, an answer per blank. Time grows in step with the lines, since sets are read alone."""
        first = [0, *accumulate(len(line.spans) for line in lines)]
        keys: list[Hashable] = []
        """A person's id, or the row of the first blank of someone who is not in the index."""
        confidences: list[float] = []
        vectors: list[Vectors] = []
        for start in range(0, len(lines), SET_LINES):
            end = min(start + SET_LINES, len(lines))
            if first[end] > first[start]:
                vectors += list(self.read(lines[start:end]))
                own, sure = self._identify(lines[start:end], np.array(vectors[first[start] :]))
                keys += [key if isinstance(key, str) else first[start] + key for key in own]
                confidences += sure
                # A window across the boundary, on the vectors already read, carries people from set to set.
                back, ahead = max(0, start - 3), min(start + 2, end)
                if first[back] < first[start] < first[ahead]:
                    window = self._link(lines[back:ahead], np.array(vectors[first[back] : first[ahead]]))[0]
                    _join(keys, confidences, window.same, first[back], first[start])
            if advance:
                advance(end)
        numbers: dict[Hashable, int] = {}
        prefix = "UNSEEN" if self.faces else "PERSON"
        answers = [
            Answer(key if isinstance(key, str) else f"{prefix}{numbers.setdefault(key, len(numbers) + 1)}", round(p, 3))
            for key, p in zip(keys, confidences, strict=True)
        ]
        return [answers[first[k] : first[k + 1]] for k in range(len(lines))]

    def _link(self, lines: Sequence[Line], vectors: Vectors) -> tuple[Linking, Vectors, list[str]]:
        faces, cast = self.faces(lines) if self.faces else (Faces.none(len(vectors)), [])
        links, new, who, _ = self.network([{"text": vectors} | text_inputs(lines) | face_inputs(faces)])[0]
        apart = text_features.must_differ(lines)
        return decide(draw(links, new, apart), apart, self.merge_cost), np.exp(who), cast

    def _identify(self, lines: Sequence[Line], vectors: Vectors) -> tuple[list[str | int], list[float]]:
        """Blanks take the index's people where they can, and the rest keep their local ids."""
        linking, who, cast = self._link(lines, vectors)
        faces = _assign(who, linking, text_features.must_differ(lines))
        keys: list[str | int] = []
        confidences = []
        for blank, face in enumerate(faces):
            fellows = (k for k, each in enumerate(faces) if not each and linking.ids[k] == linking.ids[blank])
            keys.append(cast[face - 1] if face else next(fellows))
            confidences.append(float(who[blank, face]) * (1.0 if face else linking.confidence(blank)))
        return keys, confidences


def _assign(who: Vectors, linking: Linking, apart: NDArray[np.bool_]) -> list[int]:
    """Each blank's column of `who`, 0 being nobody known. The surest go first, and lend weight to the rest."""
    faces = np.zeros(len(who), np.int64)
    allowed = (who >= MIN_PERSON_CHANCE) | (np.arange(who.shape[1]) == 0)
    scores = np.where(allowed, np.log(who + 1e-9), -np.inf)
    for _ in faces:
        blank, face = np.unravel_index(scores.argmax(), scores.shape)
        faces[blank], scores[blank] = face, -np.inf
        if face:
            scores[:, face] += LINK_WEIGHT * (2 * linking.same[blank] - 1)
            scores[apart[blank], face] = -np.inf
    return faces.tolist()


def _join(keys: list[Hashable], confidences: list[float], same: Vectors, offset: int, boundary: int) -> None:
    """Give the newest set's unknown people the keys of those before it whom they probably are, one to one."""
    votes: Counter[tuple[Hashable, Hashable]] = Counter()
    totals: dict[tuple[Hashable, Hashable], float] = {}
    for late in range(boundary, offset + len(same)):
        for early in range(offset, boundary):
            if not isinstance(keys[late], str) and not isinstance(keys[early], str):
                pair = (keys[late], keys[early])
                votes[pair] += 1
                totals[pair] = totals.get(pair, 0.0) + float(same[late - offset, early - offset])
    renamed: dict[Hashable, Hashable] = {}
    doubt: dict[Hashable, float] = {}
    for (new, old), count in sorted(votes.items(), key=lambda vote: -totals[vote[0]] / vote[1]):
        chance = totals[new, old] / count
        if chance >= JOIN_CHANCE and new not in renamed and old not in renamed.values():
            renamed[new], doubt[new] = old, chance
        doubt.setdefault(new, 1 - chance)
    for row in range(boundary, len(keys)):
        confidences[row] *= doubt.pop(keys[row], 1.0)  # of the first blank, on which the rest hang
        keys[row] = renamed.get(keys[row], keys[row])
