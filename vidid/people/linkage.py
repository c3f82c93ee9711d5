"""Joining groups of tracks, the likeliest pair first, for as long as they are likely enough to be one person."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from scipy.sparse import csr_array

from vidid.vectors import Vectors

SHARPNESS = 10.0
"""Two groups' nearness is a soft maximum of their tracks' cosines: log(mean(exp(this × cosine))) / this.
So a person's looks are joined where they meet, as when someone walks from one light into another."""
LEAST_COHESION = 0.6
"""A looser group counts as this cohesive. Otherwise each wrong join would make the next one easier."""
COMPARED_TRACKS = 32
"""A group that is already formed is compared by this many of its tracks."""
BLOCK = 1000
"""Groups that are joined among themselves before they meet the rest, and tracks that are compared at once."""


class Calibration(Struct, frozen=True):
    """A logistic model of whether two groups are one person. Groups whose own tracks are all alike must be nearer."""

    nearness: float
    cohesion: float
    bias: float


class Likeness(NamedTuple):
    """Each has a unit vector for each track."""

    looks: Vectors
    """Cohesion goes by these alone, as it was calibrated on them."""
    evidence: Vectors
    """The looks, or those blended with a recogniser's vectors."""


class Pair(NamedTuple):
    first: int
    second: int
    log_odds: float


class Linkage:
    """A group is a list of rows, and none holds a pair that is `apart`."""

    def __init__(
        self,
        groups: Sequence[Sequence[int]],
        likeness: Likeness,
        weights: Vectors,
        apart: Sequence[tuple[int, int]],
        calibration: Calibration,
    ) -> None:
        self.groups = [list(group) for group in groups]
        """One that has been joined to another is left empty."""
        self._calibration = calibration
        compared = [group[:: -(-len(group) // COMPARED_TRACKS)] for group in self.groups]
        rows = np.concatenate(compared)
        owners = np.repeat(np.arange(len(groups)), [len(group) for group in compared])
        members = csr_array((weights[rows], (owners, np.arange(len(rows)))), dtype=np.float32)
        vectors = likeness.evidence[rows]
        self._weights = members.sum(axis=1)
        self._means = members @ likeness.looks[rows] / self._weights[:, None]
        self._lengths = np.linalg.norm(self._means, axis=1)
        self._sums = np.zeros((len(groups), len(groups)), np.float32)
        """Of exp(SHARPNESS × cosine) over two groups' pairs of tracks. NaN, which spreads, keeps them apart."""
        for start in range(0, len(rows), BLOCK):
            block = slice(start, start + BLOCK)
            own = slice(owners[block][0], owners[block][-1] + 1)
            self._sums[own] += members[own, block] @ (members @ np.exp(SHARPNESS * vectors @ vectors[block].T)).T
        group_of = {row: number for number, group in enumerate(groups) for row in group}
        for first, second in apart:
            if first in group_of and second in group_of:
                self.part(group_of[first], group_of[second])
        np.fill_diagonal(self._sums, np.nan)

    def measures(self, group: int) -> tuple[Vectors, Vectors]:
        """Its nearness to each group, and their cohesion: the geometric mean of the mean cosines within the two."""
        nearness = np.log(self._sums[group] / (self._weights[group] * self._weights)) / SHARPNESS
        return nearness, np.maximum(LEAST_COHESION, self._lengths[group] * self._lengths)

    def log_odds(self, group: int) -> Vectors:
        nearness, cohesion = self.measures(group)
        model = self._calibration
        return np.fmax(model.nearness * nearness + model.cohesion * cohesion + model.bias, -np.inf)

    def part(self, first: int, second: int) -> None:
        self._sums[first, second] = self._sums[second, first] = np.nan

    def join(self, kept: int, other: int) -> None:
        both = [kept, other]
        self._means[kept] = np.average(self._means[both], axis=0, weights=self._weights[both])
        self._lengths[kept] = np.linalg.norm(self._means[kept])
        self._weights[kept] += self._weights[other]
        self._sums[kept] = self._sums[:, kept] = self._sums[kept] + self._sums[other]
        self._sums[other] = self._sums[:, other] = np.nan
        self.groups[kept] += self.groups[other]
        self.groups[other] = []

    def likeliest(self, least: float) -> Iterator[Pair]:
        """The likeliest pair, again and again, while its log-odds reach `least`. The caller joins or parts each."""
        bounds = np.full(len(self.groups), np.inf)  # no pair's log-odds are above the bounds of both its groups
        while bounds[first := int(bounds.argmax())] >= least:
            log_odds = self.log_odds(first)
            second = int(log_odds.argmax())
            is_likeliest = log_odds[second] >= bounds[first]
            bounds[first] = log_odds[second]
            if is_likeliest:
                yield Pair(first, second, float(log_odds[second]))
                bounds[[first, second]] = np.inf

    def pairs(self, least: float) -> list[Pair]:
        """All whose log-odds reach `least`."""
        found = []
        for first in range(len(self.groups)):
            log_odds = self.log_odds(first)[:first]
            found += [Pair(int(k), first, float(log_odds[k])) for k in np.flatnonzero(log_odds >= least)]
        return found


def link(
    groups: Sequence[Sequence[int]],
    likeness: Likeness,
    weights: Vectors,
    apart: Sequence[tuple[int, int]],
    calibration: Calibration,
    least: float,
) -> Linkage:
    """Joins every pair whose log-odds reach `least`. A long film is taken a stretch at a time, and then whole."""
    if len(groups) > BLOCK:
        stretches = (groups[start : start + BLOCK] for start in range(0, len(groups), BLOCK))
        linked = (link(stretch, likeness, weights, apart, calibration, least) for stretch in stretches)
        groups = [group for linkage in linked for group in linkage.groups if group]
    linkage = Linkage(groups, likeness, weights, apart, calibration)
    for pair in linkage.likeliest(least):
        linkage.join(pair.first, pair.second)
    return linkage
