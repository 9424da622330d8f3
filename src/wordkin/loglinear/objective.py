"""The negative log likelihood of one sequence, and its gradient: expected minus observed counts.

The weights are one table, whose last rows are the transitions of `chain`. The errors of an item or a
transition are the gradient of the loss with respect to its scores.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.core.arrays import Float32s, Ints, Matrix
from wordkin.core.threads import slices
from wordkin.kernels.decorators import inline, subroutine
from wordkin.loglinear.chain import START, STOP, Chain, empty_chain, forward_backward, set_transitions
from wordkin.loglinear.features import Features, add_up
from wordkin.loglinear.partial import (
    ConstrainedCounts,
    constrain,
    memm_as_chain,
    memm_expectations,
    next_label_probabilities,
    normalise_alone,
    normalise_in_chain,
)
from wordkin.loglinear.rows import NEVER, add_scaled, scale, softmax, zero_rows

INDEPENDENT, LOCAL, GLOBAL = range(3)
"""A model normalises each item alone, or given the previous label (MEMM), or a whole sequence (CRF)."""

_NO_CHOICES = np.zeros((0, 0), np.float32)
_WORK_PER_CALL = 100_000_000


class Problem(NamedTuple):
    """The training data of a log-linear model, with the structure of the model."""

    structure: int
    """This is INDEPENDENT, LOCAL or GLOBAL."""
    features: Features
    labels: Ints
    """Each item has its right label. A number past the last label stands for a row of `choices`."""
    sequences: Ints
    """Sequence s is the items from sequences[s] up to sequences[s + 1]. None is empty."""
    allowed: Matrix[np.float32]
    """This is 1 for each transition that may occur, and otherwise 0. Independent items need no rows."""
    margins: Matrix[np.float32]
    """margins[right label, label] is added to the scores, so that the right one must win by as much."""
    choices: Matrix[np.float32] = _NO_CHOICES
    """Each row is a set of labels, marked by 1s, for items whose label is known only to be one of those.

    `margins` ends in a row for each of these sets.
    """

    @property
    def label_count(self) -> int:
        """The number of labels, without the padding or the sets of `choices`."""
        return len(self.margins) - len(self.choices)


class GradientWorkspace(NamedTuple):
    """The arrays in which the errors of one sequence are worked out."""

    errors: Matrix[np.float32]
    """Each item has the probability of each label, less 1 for the right one."""
    chain: Chain
    """The errors of the transitions are left in its `pairs`."""
    constrained: ConstrainedCounts
    """Only a sequence with partial labels uses these."""


def margins_of(costs: NDArray[Any]) -> Float32s:
    """Pad a table of costs[right label, label] into margins, which give the padding no probability."""
    margins = zero_rows(*costs.shape) + np.float32(NEVER)
    margins[:, : costs.shape[1]] = costs
    return margins


def independent_problem(features: Features, labels: Ints, label_count: int) -> Problem:
    """Pose plain logistic regression: each item is a sequence of its own, and there are no margins."""
    no_transitions, no_margins = zero_rows(0, label_count), margins_of(np.zeros((label_count, label_count)))
    return Problem(INDEPENDENT, features, labels, np.arange(len(labels) + 1), no_transitions, no_margins)


def workspace_for(problem: Problem) -> GradientWorkspace:
    """Allocate a workspace for the longest sequence. The parts that the problem does not use are empty."""
    labels, longest = problem.label_count, int(np.diff(problem.sequences).max())
    chain = empty_chain(labels if len(problem.allowed) else 0, longest)
    constrained = ConstrainedCounts(
        marginals=zero_rows(longest if len(problem.choices) else 0, labels),
        pairs=zero_rows(len(problem.allowed), labels),
        next_labels=zero_rows(1, labels),
    )
    return GradientWorkspace(zero_rows(longest, labels), chain, constrained)


def sequence_costs(problem: Problem, weights: Float32s) -> Ints:
    """Estimate how many operations the errors of each sequence take."""
    features, items = np.diff(problem.features.starts[problem.sequences]), np.diff(problem.sequences)
    costs: Ints = weights.shape[1] * (features + len(problem.allowed) * (items + 4))
    return costs


def short_calls(costs: Ints) -> list[slice]:
    """Cut some sequences into slices, each so quick that Ctrl-C need not wait long for a kernel."""
    return slices(costs, range(0, int(costs.sum()), _WORK_PER_CALL))


@subroutine
def find_errors(
    problem: Problem, features: Features, labels: Ints, weights: Float32s, work: GradientWorkspace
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
            loss += _memm_marginals(
                problem.allowed, transitions, labels, scores, work.chain.transition_counts
            )
        else:
            loss += set_transitions(work.chain, transitions, problem.allowed) * (len(labels) + 1)
            loss += forward_backward(work.chain, scores) - transitions[STOP, labels[-1]]
            work.chain.transition_counts[STOP, labels[-1]] -= 1
        for item, label in enumerate(labels):
            previous = labels[item - 1] if item else START
            loss -= transitions[previous, label]
            work.chain.transition_counts[previous, label] -= 1
    for item, label in enumerate(labels):
        scores[item, label] -= 1
    return loss


@subroutine
def find_partial_errors(
    problem: Problem, features: Features, labels: Ints, weights: Float32s, work: GradientWorkspace
) -> float:
    """Do as `find_errors` does, for a problem with `choices`. Other problems need not compile this."""
    label_count, highest = len(problem.margins) - len(problem.choices), 0
    for label in labels:
        highest = max(highest, label)
    if highest < label_count:
        return find_errors(problem, features, labels, weights, work)
    scores, chain = work.errors[: len(labels)], work.chain
    constrained = work.constrained.marginals[: len(labels)]
    transitions = weights[len(weights) - len(problem.allowed) :]
    add_up(features, weights, scores)
    for item, label in enumerate(labels):
        scale(scores[item], 1, constrained[item])
        add_scaled(problem.margins[label], 1, scores[item])
    loss = 0.0
    if problem.structure != INDEPENDENT:
        log_factor = set_transitions(chain, transitions, problem.allowed)  # In a CRF, it cancels out.
        if problem.structure == LOCAL:
            scale(problem.allowed[STOP], 1, chain.transitions[STOP])  # An MEMM has no weights for the stop.
            log_first = memm_as_chain(problem.allowed, transitions, scores, work.constrained)
            loss += log_first - log_factor * len(labels)
    loss -= constrain(labels, problem.choices, label_count, constrained)
    if problem.structure == INDEPENDENT:
        loss -= normalise_alone(constrained)
        for item in range(len(labels)):
            loss += softmax(scores[item])
    else:
        loss -= normalise_in_chain(chain, constrained, work.constrained.pairs)
        if problem.structure == LOCAL:
            memm_expectations(problem.allowed, transitions, scores, work.constrained, chain)
        else:
            loss += forward_backward(chain, scores)
    for item in range(len(labels)):
        add_scaled(constrained[item], -1, scores[item])
    for row in range(len(problem.allowed)):
        add_scaled(work.constrained.pairs[row], -1, chain.transition_counts[row])
    return loss


@inline
def _memm_marginals(
    allowed: Float32s, transitions: Float32s, labels: Ints, scores: Float32s, pairs: Float32s
) -> float:
    """Turn an MEMM's scores into probabilities, given the right previous labels, and sum them in `pairs`.

    Return the sum of the log partition functions.
    """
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
