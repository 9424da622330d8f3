"""Online training: AdaGrad, a sequence at a time, with dropout of features."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from wordkin.core.arrays import Float32s, Ints
from wordkin.core.threads import slices
from wordkin.kernels import lanes
from wordkin.kernels.decorators import inline, kernel
from wordkin.kernels.keys import mixed
from wordkin.kernels.lanes import SHORT
from wordkin.loglinear.features import Features, prefetch_rows
from wordkin.loglinear.objective import Problem, Workspace, find_errors, find_partial_errors, workspace_for
from wordkin.loglinear.rows import empty_rows, largest_square

_NEGLIGIBLE = 0.01
"""An item whose probabilities are all this close to right changes no weight."""
_WORK_PER_CALL = 100_000_000


class Schedule(NamedTuple):
    rate: float
    inertia: float
    """Where each weight's sum of squared gradients starts."""
    dropout: float
    l1: float
    l2: float


class _State(NamedTuple):
    weights: Float32s
    squares: Float32s
    kept: Features
    """Room for the features of a sequence that are not dropped."""


def adagrad_epochs(problem: Problem, weights: Float32s, schedule: Schedule, seed: int) -> Iterator[float]:
    """Improve the weights for ever, and yield the loss after each pass."""
    random, work = np.random.default_rng(seed), workspace_for(problem)
    entries, width = np.diff(problem.features.starts[problem.sequences]), weights.shape[1]
    room = int(entries.max()) + 1
    values = np.empty(room if len(problem.features.values) else 0, np.float32)
    kept = Features(np.zeros(len(work.errors) + 1, np.int64), np.empty(room, np.uint32), values)
    state = _State(weights, empty_rows(*weights.shape), kept)
    state.squares[:] = schedule.inertia
    costs = width * (entries + len(problem.allowed) * (np.diff(problem.sequences) + 4))
    learn = _learn_partly if len(problem.choices) else _learn
    while True:
        order, salt = random.permutation(len(entries)), int(random.integers(2**62))
        parts = slices(costs[order], range(0, int(costs.sum()), _WORK_PER_CALL))
        loss = sum(learn(problem, state, work, order[part], schedule, salt) for part in parts)
        if schedule.l1 or schedule.l2:
            _shrink(state, schedule)
        yield loss


@kernel
def _learn(
    problem: Problem, state: _State, work: Workspace, order: Ints, schedule: Schedule, salt: int
) -> float:
    loss = 0.0
    for sequence in order:
        start, stop = problem.sequences[sequence], problem.sequences[sequence + 1]
        _drop_some(problem.features, start, stop, state.kept, schedule.dropout, salt)
        loss += find_errors(problem, state.kept, problem.labels[start:stop], state.weights, work)
        _update(state, work.errors[: stop - start], work.chain.pairs[: len(problem.allowed)], schedule.rate)
    return loss


@kernel
def _learn_partly(
    problem: Problem, state: _State, work: Workspace, order: Ints, schedule: Schedule, salt: int
) -> float:
    """This is `_learn` for partial labels. It stands apart because it takes far longer to compile."""
    loss = 0.0
    for sequence in order:
        start, stop = problem.sequences[sequence], problem.sequences[sequence + 1]
        _drop_some(problem.features, start, stop, state.kept, schedule.dropout, salt)
        loss += find_partial_errors(problem, state.kept, problem.labels[start:stop], state.weights, work)
        _update(state, work.errors[: stop - start], work.chain.pairs[: len(problem.allowed)], schedule.rate)
    return loss


@inline
def _update(state: _State, errors: Float32s, pair_errors: Float32s, rate: float) -> None:
    for item in range(len(errors)):
        if largest_square(errors[item]) > _NEGLIGIBLE**2:
            _correct(state, item, errors[item], rate)
    for row in range(len(pair_errors)):
        _step(state, len(state.weights) - len(pair_errors) + row, pair_errors[row], 1, rate)


@inline
def _drop_some(features: Features, start: int, stop: int, kept: Features, dropout: float, salt: int) -> None:
    count, least = 0, np.uint64(dropout * 2.0**64)
    for item in range(start, stop):
        for entry in range(features.starts[item], features.starts[item + 1]):
            kept.rows[np.uint64(count)] = row = features.rows[np.uint64(entry)]
            if len(kept.values):
                kept.values[np.uint64(count)] = features.values[np.uint64(entry)]
            count += (mixed(np.uint64(salt), np.uint64(entry)) >= least) & (row != 0)
        kept.starts[item - start + 1] = count


@inline
def _correct(state: _State, item: int, errors: Float32s, rate: float) -> None:
    starts, rows, values = state.kept
    prefetch_rows(state.squares, rows[starts[item] : starts[item + 1]])
    for entry in range(starts[item], starts[item + 1]):
        _step(state, rows[entry], errors, values[entry] if len(values) else 1, rate)


@inline
def _step(state: _State, row: int, errors: Float32s, value: float, rate: float) -> None:
    weights, squares = state.weights[row], state.squares[row]
    for first in range(0, len(weights), SHORT):
        gradient = lanes.load_short(errors, first) * value
        square = lanes.load_short(squares, first) + gradient * gradient
        lanes.store(squares, first, square)
        change: Any = gradient * rate / lanes.sqrt(square)
        lanes.store(weights, first, lanes.load_short(weights, first) - change)


@kernel
def _shrink(state: _State, schedule: Schedule) -> None:
    """The proximal step for the penalties, which count once in each pass."""
    for row in range(len(state.weights)):
        for first in range(0, state.weights.shape[1], SHORT):
            rate = schedule.rate / lanes.sqrt(lanes.load_short(state.squares[row], first))
            old, pull = lanes.load_short(state.weights[row], first), rate * schedule.l1
            shrunk = lanes.maximum(old - pull, 0) - lanes.maximum(0 - old - pull, 0)
            weight: Any = shrunk / (rate * schedule.l2 + 1)
            lanes.store(state.weights[row], first, weight)
