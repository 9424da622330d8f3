"""The negative log likelihood of one sequence, and its gradient: expected minus observed counts.

The weights are one table, whose last rows are the transitions of `chain`.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.core.arrays import Float32s, Ints
from wordkin.core.kernel import inline, kernel
from wordkin.loglinear.chain import START, STOP, Chain, empty_chain, forward_backward, set_moves
from wordkin.loglinear.features import Features, add_up
from wordkin.loglinear.rows import add_scaled, empty_rows, exponentiate, scale

INDEPENDENT, LOCAL, GLOBAL = range(3)
"""Each item alone; given the previous label, as in an MEMM; or the whole sequence at once, as in a CRF."""

NEVER = -1e4


class Problem(NamedTuple):
    structure: int
    features: Features
    labels: Ints
    sequences: Ints
    """Sequence s is the items from sequences[s] up to sequences[s + 1]. None is empty."""
    allowed: Float32s
    """1 for each transition that may occur, and otherwise 0. Independent items need no rows."""
    margins: Float32s
    """margins[right label, label] is added to the scores, so that the right one must win by as much."""


class Workspace(NamedTuple):
    errors: Float32s
    """For each item of a sequence, the probability of each label, less 1 for the right one."""
    chain: Chain
    """Its `pairs` are the same for the transitions."""


def margins_of(costs: NDArray[Any]) -> Float32s:
    """No probability goes to the padding."""
    margins = empty_rows(*costs.shape) + np.float32(NEVER)
    margins[:, : len(costs)] = costs
    return margins


def independent_problem(features: Features, labels: Ints, label_count: int) -> Problem:
    no_transitions, no_margins = empty_rows(0, label_count), margins_of(np.zeros((label_count, label_count)))
    return Problem(INDEPENDENT, features, labels, np.arange(len(labels) + 1), no_transitions, no_margins)


def workspace_for(problem: Problem) -> Workspace:
    labels, longest = len(problem.margins), int(np.diff(problem.sequences).max())
    return Workspace(empty_rows(longest, labels), empty_chain(labels if len(problem.allowed) else 0, longest))


@kernel
def find_errors(
    problem: Problem, features: Features, labels: Ints, weights: Float32s, work: Workspace
) -> float:
    """Fill in the workspace for a sequence with these features and labels. Return its loss."""
    scores, transitions = work.errors[: len(labels)], weights[len(weights) - len(problem.allowed) :]
    add_up(features, weights, scores)
    loss = 0.0
    for item, label in enumerate(labels):
        loss -= scores[item, label]
        add_scaled(problem.margins[label], 1, scores[item])
    if problem.structure == INDEPENDENT:
        for item in range(len(labels)):
            loss += _softmax(scores[item])
    else:
        if problem.structure == LOCAL:
            loss += _local_marginals(problem.allowed, transitions, labels, scores, work.chain.pairs)
        else:
            loss += set_moves(work.chain, transitions, problem.allowed) * (len(labels) + 1)
            loss += forward_backward(work.chain, scores) - transitions[STOP, labels[-1]]
            work.chain.pairs[STOP, labels[-1]] -= 1
        for item, label in enumerate(labels):
            previous = labels[item - 1] if item else START
            loss -= transitions[previous, label]
            work.chain.pairs[previous, label] -= 1
    for item, label in enumerate(labels):
        scores[item, label] -= 1
    return loss


@inline
def _local_marginals(
    allowed: Float32s, transitions: Float32s, labels: Ints, scores: Float32s, pairs: Float32s
) -> float:
    """Given the right previous labels. Return the sum of the log partition functions."""
    for row in range(len(pairs)):
        scale(pairs[row], 0, pairs[row])
    log_total = 0.0
    for item in range(len(labels)):
        previous = labels[item - 1] if item else START
        for label in range(scores.shape[1]):
            scores[item, label] += transitions[previous, label] if allowed[previous, label] else NEVER
        log_total += _softmax(scores[item])
        add_scaled(scores[item], 1, pairs[previous])
    return log_total


@inline
def _softmax(scores: Float32s) -> float:
    """Turn scores into probabilities. Return the log partition function."""
    top, total = exponentiate(scores), 0.0
    for potential in scores:
        total += potential
    scale(scores, 1 / total, scores)
    return top + math.log(total)
