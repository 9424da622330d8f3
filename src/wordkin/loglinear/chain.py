"""The forward-backward algorithm for training, which rescales 32-bit numbers and takes no logarithms.

Transitions have a row for each previous label, then one for the start and one for the stop. A score more
than 20 below the best of its row counts as 20 below, which keeps every product in range.
"""

import math
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Float32s, Matrix
from wordkin.kernels import lanes
from wordkin.kernels.decorators import inline, kernel, subroutine
from wordkin.kernels.lanes import SHORT
from wordkin.loglinear.rows import (
    add_scaled,
    exponentiate,
    normalised_product,
    scale,
    vector_times_matrix,
    zero_rows,
)

START, STOP = -2, -1
"""These index the rows of the transitions that start and stop a sequence."""

_UNLIKELY = np.float32(1e-5)
"""A label whose marginal is no more than this adds nothing to the expected counts of transitions."""


class Chain(NamedTuple):
    """The arrays in which forward-backward works."""

    transitions: Matrix[np.float32]
    """These are the potentials of the transitions: exp(their scores), up to a factor."""
    transposed: Matrix[np.float32]
    """This is the transpose of `transitions`, without the start and the stop."""
    transition_counts: Matrix[np.float32]
    """The backward pass leaves the expected count of each transition here."""
    forward: Matrix[np.float32]
    """Each position has a row of forward probabilities, which sums to 1."""
    backward: Matrix[np.float32]
    """Its two rows hold the backward scores of one position, and those times its potentials."""


def empty_chain(labels: int, longest: int) -> Chain:
    """Allocate a chain for sequences of up to `longest` items."""
    return Chain(
        transitions=zero_rows(labels + 2, labels),
        transposed=zero_rows(labels, labels),
        transition_counts=zero_rows(labels + 2, labels),
        forward=zero_rows(longest, labels),
        backward=zero_rows(2, labels),
    )


@kernel
def set_transitions(chain: Chain, transitions: Matrix[np.float32], allowed: Matrix[np.float32]) -> float:
    """Give a chain the potentials of some transitions, and return the log of the factor taken out of each.

    `allowed` is 1 for each transition that may occur, and otherwise 0.
    """
    tops = lanes.repeat_short(0)
    for row in range(len(transitions)):
        for first in range(0, transitions.shape[1], SHORT):
            tops = lanes.maximum(tops, lanes.load_short(transitions[row], first))
    top = lanes.largest(tops)
    for row in range(len(transitions)):
        for first in range(0, transitions.shape[1], SHORT):
            move = lanes.exp(lanes.load_short(transitions[row], first) - top)
            lanes.store(chain.transitions[row], first, move * lanes.load_short(allowed[row], first))
    for previous in range(len(chain.transposed)):
        for label in range(len(chain.transposed)):
            chain.transposed[label, previous] = chain.transitions[previous, label]
    return top


@subroutine
def forward_backward(chain: Chain, scores: Float32s) -> float:
    """Replace a sequence's scores with its marginals, and set `pairs`. Return the log partition function."""
    log_total = 0.0
    for position in range(len(scores)):
        log_total += exponentiate(scores[position])
    return log_total + marginals_of_potentials(chain, scores)


@inline
def marginals_of_potentials(chain: Chain, potentials: Float32s) -> float:
    """Do as `forward_backward` does, from scores that are exponentiated already."""
    log_total = _forward(chain, potentials)
    _backward(chain, potentials)
    return log_total


@inline
def _forward(chain: Chain, potentials: Float32s) -> float:
    """forward[t, y] ∝ potentials[t, y] * the sum over x of forward[t - 1, x] * transitions[x, y]."""
    log_total, product = 0.0, 1.0
    for position in range(len(potentials)):
        here = chain.forward[position]
        if position:
            vector_times_matrix(chain.forward[position - 1], chain.transitions[:START], here)
        product *= normalised_product(
            here if position else chain.transitions[START], potentials[position], here
        )
        if product < 1e-200 or product > 1e200:
            log_total, product = log_total + math.log(product), 1.0
    last = normalised_product(
        chain.forward[len(potentials) - 1], chain.transitions[STOP], chain.transition_counts[STOP]
    )
    return log_total + math.log(product * last)


@inline
def _backward(chain: Chain, potentials: Float32s) -> None:
    """backward[t - 1, x] is in proportion to the sum over y of transitions[x, y] * ahead[t, y]."""
    backward, ahead, last = chain.backward[0], chain.backward[1], len(potentials) - 1
    sums = chain.transition_counts[:START]
    for previous in range(len(sums)):
        scale(sums[previous], 0, sums[previous])
    normalised_product(potentials[last], chain.transitions[STOP], ahead)
    scale(chain.transition_counts[STOP], 1, potentials[last])
    for position in range(last - 1, -1, -1):
        forward, marginals = chain.forward[position], chain.transition_counts[START]
        vector_times_matrix(ahead, chain.transposed, backward)
        total = normalised_product(forward, backward, marginals)
        for previous in range(len(sums)):
            if marginals[previous] > _UNLIKELY:
                add_scaled(ahead, forward[previous] / total, sums[previous])
        normalised_product(potentials[position], backward, ahead)
        scale(marginals, 1, potentials[position])
    scale(potentials[0], 1, chain.transition_counts[START])
    for previous in range(len(sums)):
        for first in range(0, sums.shape[1], SHORT):
            counts = lanes.load_short(sums[previous], first) * lanes.load_short(
                chain.transitions[previous], first
            )
            lanes.store(sums[previous], first, counts)
