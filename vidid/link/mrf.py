"""A Markov random field over binary nodes, and three ways to infer them.

It is equation 2 of the entity-linking paper (see docs/linking.md) in log form:

    log P(x) = Σ bias[i] x[i] + Σ weight[e] x[first[e]] x[second[e]] + constant

Any 2 × 2 edge potential can be written so. Every step works on all edges at once.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import expit

Floats = NDArray[np.float64]

MAX_ROUNDS, TOLERANCE, DAMPING = 100, 1e-4, 0.3
SWEEPS, BURN_IN, CHAINS = 40, 10, 16


@dataclass(frozen=True)
class Field:
    bias: Floats
    first: NDArray[np.int64]
    second: NDArray[np.int64]
    weight: Floats


def _pass_messages(field: Field, combine: Callable[[Any, Any], Floats]) -> Floats:
    """A message is a log-odds. `combine` sums over the sender's two states, or takes the better one."""
    senders, receivers = np.concatenate([field.first, field.second]), np.concatenate([field.second, field.first])
    weight, messages, belief = np.tile(field.weight, 2), np.zeros(len(senders)), field.bias
    for _ in range(MAX_ROUNDS if len(senders) else 0):
        without_receiver = belief[senders] - np.roll(messages, len(field.first))
        step = combine(0, without_receiver + weight) - combine(0, without_receiver) - messages
        messages += (1 - DAMPING) * step
        belief = field.bias + np.bincount(receivers, messages, len(field.bias))
        if np.abs(step).max() < TOLERANCE:
            break
    return expit(belief)


def lbp(field: Field) -> Floats:
    """Loopy belief propagation: each node's probability, exact on a tree."""
    return _pass_messages(field, np.logaddexp)


def viterbi(field: Field) -> Floats:
    """Max-product: above 0.5 where the node is on in the likeliest assignment, exact on a tree."""
    return _pass_messages(field, np.maximum)


def gibbs(field: Field, sweeps: int = SWEEPS) -> Floats:
    """Gibbs sampling, in several chains at once. Nodes that share no edge are drawn together."""
    count, random = len(field.bias), np.random.default_rng(0)
    links = csr_array((field.weight.astype(np.float32), (field.first, field.second)), shape=(count, count))
    links = links + links.T
    groups = [(nodes, links[nodes], field.bias[nodes, None].astype(np.float32)) for nodes in _unlinked_groups(links)]
    state = (random.random((count, CHAINS)) < expit(field.bias)[:, None]).astype(np.float32)
    total = np.zeros(count)
    for sweep in range(BURN_IN + sweeps):
        for nodes, weights, bias in groups:
            chance = expit(bias + weights @ state)
            state[nodes] = random.random(chance.shape, np.float32) < chance
            if sweep >= BURN_IN:
                total[nodes] += chance.mean(axis=1)
    return total / sweeps


def _unlinked_groups(links: Any) -> list[NDArray[np.int64]]:
    """A greedy colouring. The paper's bipartite graph needs two colours."""
    colours, starts, neighbours = [-1] * links.shape[0], links.indptr.tolist(), links.indices.tolist()
    for node in range(len(colours)):
        taken = {colours[other] for other in neighbours[starts[node] : starts[node + 1]]}
        colours[node] = next(colour for colour in range(len(taken) + 1) if colour not in taken)
    return [np.flatnonzero(np.equal(colours, colour)) for colour in sorted(set(colours))]


METHODS: dict[str, Callable[[Field], Floats]] = {
    "lbp": lbp,
    "viterbi": viterbi,
    "gibbs": gibbs,
    "none": lambda field: expit(field.bias),
}
