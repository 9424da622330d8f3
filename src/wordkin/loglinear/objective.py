"""The negative log likelihood of one sequence, and its gradient: expected minus observed counts.

The weights are one table, whose last rows are the transitions of `chain`.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.core.arrays import Float32s, Ints
from wordkin.kernels.decorators import inline, kernel
from wordkin.loglinear.chain import START, STOP, Chain, empty_chain, forward_backward, set_moves
from wordkin.loglinear.features import Features, add_up
from wordkin.loglinear.partial import (
    Fitting,
    divide_locally,
    expect_locally,
    keep_fitting,
    next_label_probabilities,
    normalise_alone,
    normalise_in_chain,
)
from wordkin.loglinear.rows import NEVER, add_scaled, empty_rows, scale, softmax

INDEPENDENT, LOCAL, GLOBAL = range(3)
"""Each item alone; given the previous label, as in an MEMM; or the whole sequence at once, as in a CRF."""

_NO_CHOICES = np.zeros((0, 0), np.float32)


class Problem(NamedTuple):
    structure: int
    features: Features
    labels: Ints
    """Of each item. A number past the last label stands for a row of `choices`."""
    sequences: Ints
    """Sequence s is the items from sequences[s] up to sequences[s + 1]. None is empty."""
    allowed: Float32s
    """1 for each transition that may occur, and otherwise 0. Independent items need no rows."""
    margins: Float32s
    """margins[right label, label] is added to the scores, so that the right one must win by as much."""
    choices: Float32s = _NO_CHOICES
    """For items whose label is not known: 1 for each that it may be. `margins` ends in a row for each."""

    @property
    def label_count(self) -> int:
        return len(self.margins) - len(self.choices)


class Workspace(NamedTuple):
    errors: Float32s
    """For each item of a sequence, the probability of each label, less 1 for the right one."""
    chain: Chain
    """Its `pairs` are the same for the transitions."""
    fitting: Fitting


def margins_of(costs: NDArray[Any]) -> Float32s:
    """No probability goes to the padding."""
    margins = empty_rows(*costs.shape) + np.float32(NEVER)
    margins[:, : costs.shape[1]] = costs
    return margins


def independent_problem(features: Features, labels: Ints, label_count: int) -> Problem:
    no_transitions, no_margins = empty_rows(0, label_count), margins_of(np.zeros((label_count, label_count)))
    return Problem(INDEPENDENT, features, labels, np.arange(len(labels) + 1), no_transitions, no_margins)


def workspace_for(problem: Problem) -> Workspace:
    labels, longest = problem.label_count, int(np.diff(problem.sequences).max())
    rows = longest if len(problem.choices) else 0, len(problem.allowed), 1
    chain = empty_chain(labels if len(problem.allowed) else 0, longest)
    return Workspace(empty_rows(longest, labels), chain, Fitting(*(empty_rows(n, labels) for n in rows)))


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
            loss += softmax(scores[item])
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


@kernel
def find_partial_errors(
    problem: Problem, features: Features, labels: Ints, weights: Float32s, work: Workspace
) -> float:
    """Do as `find_errors` does, for a problem with `choices`. Other problems need not compile this."""
    label_count, highest = len(problem.margins) - len(problem.choices), 0
    for label in labels:
        highest = max(highest, label)
    if highest < label_count:
        return find_errors(problem, features, labels, weights, work)
    scores, fitting, chain = work.errors[: len(labels)], work.fitting.marginals[: len(labels)], work.chain
    transitions = weights[len(weights) - len(problem.allowed) :]
    add_up(features, weights, scores)
    for item, label in enumerate(labels):
        scale(scores[item], 1, fitting[item])
        add_scaled(problem.margins[label], 1, scores[item])
    loss = 0.0
    if problem.structure != INDEPENDENT:
        log_move = set_moves(chain, transitions, problem.allowed)  # In a CRF, it cancels out.
        if problem.structure == LOCAL:
            scale(problem.allowed[STOP], 1, chain.moves[STOP])  # An MEMM has no weights for the stop.
            loss += divide_locally(problem.allowed, transitions, scores, work.fitting) - log_move * len(
                labels
            )
    loss -= keep_fitting(labels, problem.choices, label_count, fitting)
    if problem.structure == INDEPENDENT:
        loss -= normalise_alone(fitting)
        for item in range(len(labels)):
            loss += softmax(scores[item])
    else:
        loss -= normalise_in_chain(chain, fitting, work.fitting.pairs)
        if problem.structure == LOCAL:
            expect_locally(problem.allowed, transitions, scores, work.fitting, chain)
        else:
            loss += forward_backward(chain, scores)
    for item in range(len(labels)):
        add_scaled(fitting[item], -1, scores[item])
    for row in range(len(problem.allowed)):
        add_scaled(work.fitting.pairs[row], -1, chain.pairs[row])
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
        log_total += next_label_probabilities(
            scores[item], transitions[previous], allowed[previous], scores[item]
        )
        add_scaled(scores[item], 1, pairs[previous])
    return log_total
