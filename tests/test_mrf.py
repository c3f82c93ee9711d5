"""Each way of inferring, against exact enumeration."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vidid.link.mrf import METHODS, Field, gibbs, lbp, viterbi

sizes, seeds = st.integers(2, 8), st.integers(0, 10**6)


def tree(size, seed, strength=2.0):
    random = np.random.default_rng(seed)
    children = np.arange(1, size)
    return Field(random.normal(0, 1.5, size), random.integers(children), children, random.normal(0, strength, size - 1))


def loopy(size, seed):
    random = np.random.default_rng(seed)
    first, second = np.triu_indices(size, 1)
    return Field(random.normal(0, 1.5, size), first, second, random.normal(0, 0.6, len(first)))


def enumerated(field):
    """The exact marginals, and the likeliest assignment."""
    states = np.array(list(product((0, 1), repeat=len(field.bias))))
    chances = np.exp(states @ field.bias + (states[:, field.first] * states[:, field.second]) @ field.weight)
    return chances @ states / chances.sum(), states[chances.argmax()]


@given(sizes, seeds)
def test_belief_propagation_is_exact_on_a_tree(size, seed):
    assert lbp(tree(size, seed)) == pytest.approx(enumerated(tree(size, seed))[0], abs=1e-3)


@given(sizes, seeds)
def test_belief_propagation_is_close_with_loops(size, seed):
    assert lbp(loopy(size, seed)) == pytest.approx(enumerated(loopy(size, seed))[0], abs=0.03)


@given(sizes, seeds)
def test_max_product_finds_the_likeliest_assignment_of_a_tree(size, seed):
    assert (viterbi(tree(size, seed)) > 0.5).tolist() == enumerated(tree(size, seed))[1].tolist()


@settings(max_examples=15)
@given(sizes, seeds)
def test_gibbs_sampling_converges_with_loops(size, seed):
    assert gibbs(loopy(size, seed), sweeps=300) == pytest.approx(enumerated(loopy(size, seed))[0], abs=0.02)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("bias", [[], [0.0]])
def test_a_field_without_edges_keeps_its_own_odds(method, bias):
    none = np.zeros(0, np.int64)
    assert METHODS[method](Field(np.array(bias), none, none, np.zeros(0))).tolist() == [0.5] * len(bias)
