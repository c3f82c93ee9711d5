"""Filling a whole script: each set by the network, then the sets joined."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from vidid.fillin import text_features
from vidid.fillin.blanks import Line
from vidid.fillin.decoding import Linking, decide, draw
from vidid.fillin.matching import Evidence, match
from vidid.fillin.onscreen import OnScreen
from vidid.models.fillin import FillinNetwork
from vidid.models.text import TextEncoder
from vidid.records import SET_LINES, Person
from vidid.vectors import Vectors

JOIN_CHANCE = 0.5


@dataclass(frozen=True)
class Answer:
    person: str
    confidence: float


@dataclass(frozen=True)
class Filler:
    encoder: TextEncoder
    network: Callable[[list[dict[str, Vectors]]], Sequence[Sequence[Vectors]]]
    merge_cost: float
    clue_weights: Mapping[str, float]
    screen: OnScreen | None = None
    """None without a video."""

    @classmethod
    def of(cls, network: FillinNetwork, encoder: TextEncoder, screen: OnScreen | None = None) -> "Filler":
        return cls(encoder, network, network.merge_cost, network.clue_weights, screen)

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
                vectors += list(next(text_features.encode(lines[start:end], self.encoder)))
                own, sure = self._identify(lines[start:end], np.array(vectors[first[start] :]))
                keys += [key if isinstance(key, str) else first[start] + key for key in own]
                confidences += sure
                # A window across the boundary, on the vectors already read, carries people from set to set.
                back, ahead = max(0, start - 3), min(start + 2, end)
                if first[back] < first[start] < first[ahead]:
                    window = self.link(lines[back:ahead], np.array(vectors[first[back] : first[ahead]]))[0]
                    _join(keys, confidences, window.same, first[back], first[start])
            if advance:
                advance(end)
        return numbered(lines, keys, confidences, self.screen.people if self.screen else None)

    def link(self, lines: Sequence[Line], vectors: Vectors) -> tuple[Linking, Vectors]:
        """What the text says of one set: which blanks are one person, and their genders, from -1 to 1."""
        inputs = text_features.inputs(lines, vectors)
        links, new, log_odds = self.network([inputs])[0]
        apart = text_features.must_differ(lines)
        genders = np.where(inputs["stated"], inputs["stated"], np.tanh(log_odds / 2))
        return decide(draw(links, new, apart), apart, self.merge_cost), genders

    def _identify(self, lines: Sequence[Line], vectors: Vectors) -> tuple[list[str | int], list[float]]:
        """Blanks take the index's people where they can. The rest have the number of the first blank like them."""
        linking, genders = self.link(lines, vectors)
        people: list[str | None] = [None] * len(vectors)
        chances = [1.0] * len(vectors)
        if self.screen:
            seen = evidence(lines, linking, genders, self.screen)
            people, chances = match(seen, self.clue_weights, text_features.must_differ(lines))
        firsts: dict[int, int] = {}
        keys: list[str | int] = []
        for blank, person in enumerate(people):
            keys.append(person or firsts.setdefault(linking.ids[blank], blank))
            if person is None:
                chances[blank] *= linking.confidence(blank)
        return keys, chances


def evidence(lines: Sequence[Line], linking: Linking, genders: Vectors, screen: OnScreen) -> Evidence:
    line_numbers = np.repeat(np.arange(len(lines)), [len(line.spans) for line in lines])
    return Evidence(*screen.clues(lines, genders), linking.same, line_numbers)


def numbered(
    lines: Sequence[Line], keys: Iterable[Hashable], confidences: Iterable[float], known: Sequence[Person] | None
) -> list[list[Answer]]:
    """A key that is no known person's id gets a new one: a PERSON without a video, and with one the next UNSEEN."""
    ids: dict[Hashable, str] = {person.id: person.id for person in known or ()}
    prefix = "PERSON" if known is None else "UNSEEN"
    last = max((int(who.removeprefix(prefix)) for who in ids.values() if who.startswith(prefix)), default=0)
    answers = []
    for key, confidence in zip(keys, confidences, strict=True):
        if key not in ids:
            last += 1
            ids[key] = f"{prefix}{last}"
        answers.append(Answer(ids[key], round(confidence, 3)))
    first = [0, *accumulate(len(line.spans) for line in lines)]
    return [answers[start:end] for start, end in pairwise(first)]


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
