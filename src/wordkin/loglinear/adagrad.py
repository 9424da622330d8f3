"""AdaGrad, the online trainer, which learns from one sequence at a time and hides features at random."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from wordkin.core.arrays import Float32s, Ints, Matrix
from wordkin.kernels import lanes
from wordkin.kernels.decorators import inline, kernel
from wordkin.kernels.keys import mixed
from wordkin.kernels.lanes import SHORT
from wordkin.loglinear.features import Features, prefetch_rows
from wordkin.loglinear.objective import (
    GradientWorkspace,
    Problem,
    find_errors,
    find_partial_errors,
    sequence_costs,
    short_calls,
    workspace_for,
)
from wordkin.loglinear.rows import largest_square, zero_rows

_NEGLIGIBLE = 0.01
"""An item whose probabilities are all this close to right changes no weight."""


class AdaGradSettings(NamedTuple):
    """The hyperparameters of AdaGrad."""

    rate: float
    """The learning rate, which is divided by the root of each weight's accumulator."""
    initial_accumulator: float
    """Each weight's sum of squared gradients starts at this value."""
    dropout: float
    """This share of the features is hidden in each pass."""
    l1: float
    l2: float


class _AdaGradState(NamedTuple):
    """The arrays that AdaGrad changes as it learns."""

    weights: Matrix[np.float32]
    accumulators: Matrix[np.float32]
    """Each weight has the sum of its squared gradients here."""
    kept: Features
    """This buffer holds the features of the current sequence that dropout has left."""


def adagrad_epochs(
    problem: Problem, weights: Float32s, settings: AdaGradSettings, seed: int
) -> Iterator[float]:
    """Improve the weights in place for ever, and yield the loss after each pass."""
    random, work = np.random.default_rng(seed), workspace_for(problem)
    state = _AdaGradState(weights, zero_rows(*weights.shape), _buffer_for_one_sequence(problem))
    state.accumulators[:] = settings.initial_accumulator
    costs = sequence_costs(problem, weights)
    learn = _learn_from_partial_labels if len(problem.choices) else learn_from_labels
    while True:
        order, salt = random.permutation(len(costs)), int(random.integers(2**62))
        loss = sum(
            learn(problem, state, work, order[part], settings, salt) for part in short_calls(costs[order])
        )
        if settings.l1 or settings.l2:
            _apply_penalties(state, settings)
        yield loss


def _buffer_for_one_sequence(problem: Problem) -> Features:
    """Allocate features that can hold those of any sequence, and one more, which `_drop_features` needs."""
    items = int(np.diff(problem.sequences).max())
    entries = int(np.diff(problem.features.starts[problem.sequences]).max()) + 1
    values = np.empty(entries if len(problem.features.values) else 0, np.float32)
    return Features(np.zeros(items + 1, np.int64), np.empty(entries, np.uint32), values)


@kernel
def learn_from_labels(
    problem: Problem,
    state: _AdaGradState,
    work: GradientWorkspace,
    order: Ints,
    settings: AdaGradSettings,
    salt: int,
) -> float:
    """Take a step on each of the sequences in `order`, and return the sum of their losses."""
    loss = 0.0
    for sequence in order:
        start, stop = problem.sequences[sequence], problem.sequences[sequence + 1]
        _drop_features(problem.features, start, stop, state.kept, settings.dropout, salt)
        loss += find_errors(problem, state.kept, problem.labels[start:stop], state.weights, work)
        _update(
            state,
            work.errors[: stop - start],
            work.chain.transition_counts[: len(problem.allowed)],
            settings.rate,
        )
    return loss


@kernel
def _learn_from_partial_labels(
    problem: Problem,
    state: _AdaGradState,
    work: GradientWorkspace,
    order: Ints,
    settings: AdaGradSettings,
    salt: int,
) -> float:
    """This is `learn_from_labels` for partial labels. It stands apart, as it is far slower to compile."""
    loss = 0.0
    for sequence in order:
        start, stop = problem.sequences[sequence], problem.sequences[sequence + 1]
        _drop_features(problem.features, start, stop, state.kept, settings.dropout, salt)
        loss += find_partial_errors(problem, state.kept, problem.labels[start:stop], state.weights, work)
        _update(
            state,
            work.errors[: stop - start],
            work.chain.transition_counts[: len(problem.allowed)],
            settings.rate,
        )
    return loss


@inline
def _update(state: _AdaGradState, errors: Float32s, pair_errors: Float32s, rate: float) -> None:
    """Update the weights of a sequence's features, and then the transitions, which are the last rows."""
    for item in range(len(errors)):
        if largest_square(errors[item]) > _NEGLIGIBLE**2:
            _update_item(state, item, errors[item], rate)
    for row in range(len(pair_errors)):
        _update_row(state, len(state.weights) - len(pair_errors) + row, pair_errors[row], 1, rate)


@inline
def _drop_features(
    features: Features, start: int, stop: int, kept: Features, dropout: float, salt: int
) -> None:
    """Copy the known features of some items to `kept`, without those that a hash with `salt` drops."""
    count, threshold = 0, np.uint64(dropout * 2.0**64)
    for item in range(start, stop):
        for entry in range(features.starts[item], features.starts[item + 1]):
            kept.rows[np.uint64(count)] = row = features.rows[np.uint64(entry)]
            if len(kept.values):
                kept.values[np.uint64(count)] = features.values[np.uint64(entry)]
            # Every feature is written and only a kept one is counted, as a branch would be unpredictable.
            count += (mixed(np.uint64(salt), np.uint64(entry)) >= threshold) & (row != 0)
        kept.starts[item - start + 1] = count


@inline
def _update_item(state: _AdaGradState, item: int, errors: Float32s, rate: float) -> None:
    """Update the weights of each feature that one item has kept."""
    starts, rows, values = state.kept
    prefetch_rows(state.accumulators, rows[starts[item] : starts[item + 1]])
    for entry in range(starts[item], starts[item + 1]):
        _update_row(state, rows[entry], errors, values[entry] if len(values) else 1, rate)


@inline
def _update_row(state: _AdaGradState, row: int, errors: Float32s, value: float, rate: float) -> None:
    """Move a row of weights against its gradient, errors * value, by rate / sqrt(accumulator)."""
    weights, accumulators = state.weights[row], state.accumulators[row]
    for first in range(0, len(weights), SHORT):
        gradient = lanes.load_short(errors, first) * value
        square = lanes.load_short(accumulators, first) + gradient * gradient
        lanes.store(accumulators, first, square)
        change: Any = gradient * rate / lanes.sqrt(square)
        lanes.store(weights, first, lanes.load_short(weights, first) - change)


@kernel
def _apply_penalties(state: _AdaGradState, settings: AdaGradSettings) -> None:
    """Take the proximal step for the L1 and L2 penalties, which count once in each pass."""
    for row in range(len(state.weights)):
        for first in range(0, state.weights.shape[1], SHORT):
            rate = settings.rate / lanes.sqrt(lanes.load_short(state.accumulators[row], first))
            old, shrinkage = lanes.load_short(state.weights[row], first), rate * settings.l1
            shrunk = lanes.maximum(old - shrinkage, 0) - lanes.maximum(0 - old - shrinkage, 0)
            weight: Any = shrunk / (rate * settings.l2 + 1)
            lanes.store(state.weights[row], first, weight)
