"""Training on labels that are known only in part, by summing over all the labellings that fit them.

With Z for the partition function, the loss is log Z less the log of that sum. The gradient is the expected
counts less the constrained counts, which are those expected among the labellings that fit. This module works
out the second half of each.
"""

import math
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Float32s, Ints, Matrix
from wordkin.kernels.decorators import inline, subroutine
from wordkin.loglinear.chain import START, STOP, Chain, marginals_of_potentials
from wordkin.loglinear.rows import NEVER, add_scaled, exponentiate, scale, softmax


class ConstrainedCounts(NamedTuple):
    """The arrays that hold the counts which are expected among the labellings that fit."""

    marginals: Matrix[np.float32]
    """Each item of a sequence has a row with the probability of each label."""
    pairs: Matrix[np.float32]
    """Each transition has its expected count here."""
    next_labels: Matrix[np.float32]
    """This one row holds an MEMM's distribution over the next label, while it is needed."""


@subroutine
def constrain(labels: Ints, choices: Float32s, label_count: int, scores: Float32s) -> float:
    """Turn scores into potentials, which are 0 for labels that do not fit. Return their factor's log."""
    log_factor = 0.0
    for item, label in enumerate(labels):
        row = scores[item]
        for other in range(len(row)):
            if not _fits(other, label, choices, label_count):
                row[other] = NEVER
        log_factor += exponentiate(row)
        for other in range(len(row)):
            if not _fits(other, label, choices, label_count):
                row[other] = 0
    return log_factor


@inline
def _fits(label: int, given: int, choices: Float32s, label_count: int) -> bool:
    """Tell whether a label is the given one, or is in the set of `choices` that the given one stands for."""
    return label == given if given < label_count else choices[given - label_count, label] > 0


@inline
def normalise_alone(potentials: Float32s) -> float:
    """Turn the potentials of independent items into marginals. Return the log of their sum."""
    log_total = 0.0
    for item in range(len(potentials)):
        total = 0.0
        for potential in potentials[item]:
            total += potential
        scale(potentials[item], 1 / total, potentials[item])
        log_total += math.log(total)
    return log_total


@inline
def normalise_in_chain(chain: Chain, potentials: Float32s, pairs: Float32s) -> float:
    """Turn the potentials of a chain into marginals, and set `pairs`. Return the log of their sum."""
    log_total = marginals_of_potentials(chain, potentials)
    for row in range(len(pairs)):
        scale(chain.transition_counts[row], 1, pairs[row])
    return log_total


@subroutine
def next_label_probabilities(
    scores: Float32s, transitions: Float32s, allowed: Float32s, result: Float32s
) -> float:
    """Set `result` to an MEMM's distribution after one label, whose rows are given. Return its log Z."""
    for label in range(len(result)):
        result[label] = scores[label] + (transitions[label] if allowed[label] else NEVER)
    return softmax(result)


@inline
def memm_as_chain(
    allowed: Float32s, transitions: Float32s, scores: Float32s, constrained: ConstrainedCounts
) -> float:
    """Make an MEMM a chain, by taking the log Z that follows each label off that label's constrained score.

    Return the log Z of the first item, which follows no label.
    """
    row = constrained.next_labels[0]
    for item in range(1, len(scores)):
        for previous in range(len(allowed) - 2):
            log_total = next_label_probabilities(scores[item], transitions[previous], allowed[previous], row)
            constrained.marginals[item - 1, previous] -= log_total
    return next_label_probabilities(scores[0], transitions[START], allowed[START], row)


@inline
def memm_expectations(
    allowed: Float32s, transitions: Float32s, scores: Float32s, constrained: ConstrainedCounts, chain: Chain
) -> None:
    """Replace an MEMM's scores with its probabilities, averaged over the previous labels that fit."""
    row, sums = constrained.next_labels[0], chain.backward[0]
    for previous in range(len(chain.transition_counts)):
        scale(chain.transition_counts[previous], 0, chain.transition_counts[previous])
    scale(constrained.pairs[STOP], 0, constrained.pairs[STOP])
    next_label_probabilities(scores[0], transitions[START], allowed[START], chain.transition_counts[START])
    scale(chain.transition_counts[START], 1, scores[0])
    for item in range(1, len(scores)):
        scale(sums, 0, sums)
        for previous in range(len(allowed) - 2):
            share = constrained.marginals[item - 1, previous]
            if share > 0:
                next_label_probabilities(scores[item], transitions[previous], allowed[previous], row)
                add_scaled(row, share, sums)
                add_scaled(row, share, chain.transition_counts[previous])
        scale(sums, 1, scores[item])
