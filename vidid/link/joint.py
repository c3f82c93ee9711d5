"""Deciding mentions and keyframes together (section 4 of the entity-linking paper)."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import msgspec
import numpy as np
from scipy.special import expit

from vidid.link.anaphora import Doubt, text_potentials
from vidid.link.dialogue import Line
from vidid.link.mrf import METHODS, Field
from vidid.link.species import Name
from vidid.picture.keyframes import Stretch
from vidid.shipped import shipped
from vidid.vectors import Vectors

CUES_EITHER_SIDE = 5
SURE = 6.0
"""The log-odds of a node that is not in doubt: a mention that is the name itself."""


class Weights(msgspec.Struct):
    """Fitted on the validation documentary by benchmarks/link_fit.py."""

    text: list[float]
    picture: list[float]
    agreement: float
    """The shared edge potential: how much a mention and a keyframe at the same moment favour the same name."""
    discount: float
    """Taken off a keyframe's log-odds for each mention near it, or much talk would outweigh any picture."""
    chain: float
    """How much a pronoun favours the name of the mention that it continues. The paper has no such edge."""
    seen: float
    """How much a mention favours a name that some keyframe near it shows, over one that is only talked of."""
    fade_seconds: float
    """Edges weaken by a factor of e over this time. The paper's are all equal."""

    @classmethod
    def shipped(cls) -> "Weights":
        return msgspec.json.decode(shipped("link.json").read_bytes(), type=cls)


@dataclass(frozen=True)
class Said:
    """A name that is said outright."""

    name: Name
    line: int
    time: float


@dataclass(frozen=True)
class Evidence:
    said: Sequence[Said]
    doubts: Sequence[Doubt]
    doubt_lines: Sequence[int]
    pictures: Mapping[tuple[int, Name], Vectors]
    stretches: Sequence[Stretch]
    near: Sequence[range]
    """For each cue, the keyframes that it is linked to."""
    written: Sequence[tuple[int, Name]] = ()
    """Names on screen, each with its keyframe."""


@dataclass(frozen=True)
class Beliefs:
    mentions: list[np.ndarray]
    """For each doubt, the probability of each of its names."""
    keyframes: dict[tuple[int, Name], float]


def keyframes_near(cues: Sequence[Line], stretches: Sequence[Stretch], seconds: float = 30.0) -> list[range]:
    """For each cue, the keyframes within five cues of it, and within `seconds` however slow the narration."""
    times = [stretch.keyframe.time for stretch in stretches]
    near = []
    for number, cue in enumerate(cues):
        before, after = number - CUES_EITHER_SIDE, number + CUES_EITHER_SIDE
        start = max(cue.start - seconds, cues[before].start if before >= 0 else 0)
        end = min(cue.end + seconds, cues[after].end if after < len(cues) else np.inf)
        near.append(range(bisect_left(times, start), bisect_right(times, end)))
    return near


def wanted_pictures(said: Sequence[Said], near: Sequence[range]) -> dict[Name, list[int]]:
    rows: dict[Name, set[int]] = defaultdict(set)
    for each in said:
        rows[each.name].update(near[each.line])
    return {name: sorted(each) for name, each in rows.items()}


def infer(evidence: Evidence, weights: Weights, method: str) -> Beliefs:
    frames = {key: node for node, key in enumerate(evidence.pictures)}
    bias = [float(features @ weights.picture) for features in evidence.pictures.values()]
    unary = expit(bias)
    edges: list[tuple[int, int, float]] = []

    def add_mention(name: Name, cue: int, time: float, log_odds: float, share: float) -> int:
        node = len(bias)
        for row in evidence.near[cue]:
            stretch = evidence.stretches[row]
            closeness = np.exp(-max(stretch.start - time, time - stretch.end, 0) / weights.fade_seconds)
            if method != "none" and (row, name) in frames:
                edges.append((node, frames[row, name], weights.agreement * closeness))
                bias[frames[row, name]] -= weights.discount * closeness * share
        shown = [unary[frames[row, name]] for row in evidence.near[cue] if (row, name) in frames]
        bias.append(log_odds + (weights.seen * (max(shown, default=0) - 1) if method != "none" else 0))
        return node

    for each in evidence.said:
        add_mention(each.name, each.line, each.time, SURE, 1.0)
    for row, name in evidence.written if method != "none" else ():  # such a mention is of its own keyframe alone
        edges.append((len(bias), frames[row, name], weights.agreement))
        bias[frames[row, name]] -= weights.discount
        bias.append(SURE)
    groups: list[dict[Name, int]] = []
    for doubt, cue in zip(evidence.doubts, evidence.doubt_lines, strict=True):
        options = zip(doubt.names, text_potentials(doubt, weights.text), strict=True)
        nodes = {name: add_mention(name, cue, doubt.time, np.log(p + 1e-6), p) for name, p in options}
        if doubt.continues and method != "none":
            edges += [(node, groups[-1][name], weights.chain) for name, node in nodes.items() if name in groups[-1]]
        groups.append(nodes)
    first, second, weight = np.array(edges).reshape(-1, 3).T
    belief = METHODS[method](Field(np.array(bias), first.astype(np.int64), second.astype(np.int64), weight))
    odds = belief / (1 + 1e-9 - belief)  # a mention has one name, so its nodes' odds are shared out among them
    mentions = [(own := odds[list(nodes.values())]) / own.sum() for nodes in groups]
    return Beliefs(mentions, {key: float(belief[node]) for key, node in frames.items()})
