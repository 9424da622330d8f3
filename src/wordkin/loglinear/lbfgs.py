"""Batch training: L-BFGS, in the orthant-wise form that can take an L1 penalty (Andrew and Gao 2007).

SciPy's has no L1, and keeps 25 numbers of 64 bits for each weight, where this keeps 18 of 32.
"""

from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Float32s, Ints
from wordkin.core.threads import slices
from wordkin.kernels import lanes
from wordkin.kernels.decorators import inline, kernel
from wordkin.kernels.lanes import SHORT
from wordkin.loglinear.features import Features
from wordkin.loglinear.objective import Problem, Workspace, find_errors, find_partial_errors, workspace_for
from wordkin.loglinear.rows import add_scaled

Objective = Callable[[Float32s], tuple[float, Float32s]]

_MEMORY = 5
_MOST_HALVINGS, _ENOUGH_DESCENT = 20, 1e-4
_SETTLED_OVER = 5
_WORK_PER_CALL = 100_000_000
_RUN = 16 * SHORT


def loss_and_gradient(problem: Problem, weights: Float32s) -> tuple[float, Float32s]:
    gradient, work = np.zeros_like(weights), workspace_for(problem)
    entries = np.diff(problem.features.starts[problem.sequences])
    costs = weights.shape[1] * (entries + len(problem.allowed) * (np.diff(problem.sequences) + 4))
    parts = slices(costs, range(0, int(costs.sum()), _WORK_PER_CALL))
    add = _add_partial_gradients if len(problem.choices) else _add_gradients
    loss = sum(add(problem, weights, work, gradient, part.start, part.stop) for part in parts)
    gradient[0] = 0
    return loss, gradient


class Penalties(NamedTuple):
    l1: float
    l2: float
    scales: Float32s | None
    """If given, the penalties are on weights / scales."""


def lbfgs_iterations(
    problem: Problem, weights: Float32s, penalties: Penalties, settled: float
) -> Iterator[float]:
    """Improve the weights until they settle, and yield the objective after each step."""
    l1, l2, scales = penalties
    used = weights[:, : problem.label_count]
    factors = np.float32(1) if scales is None else scales

    def smooth_part(point: Float32s) -> tuple[float, Float32s]:
        np.multiply(point.reshape(used.shape), factors, out=used)
        loss, gradient = loss_and_gradient(problem, weights)
        return loss + l2 / 2 * _dot(point, point), (
            gradient[:, : used.shape[1]] * factors
        ).ravel() + l2 * point

    yield from minimise(smooth_part, np.zeros(used.size, np.float32), l1, settled)


def minimise(objective: Objective, point: Float32s, l1: float, settled: float) -> Iterator[float]:
    """Of objective + l1 |point|. Whenever it yields or ends, the last call was at the best point."""
    value, gradient = objective(point)
    steps: deque[tuple[Float32s, Float32s, float]] = deque(maxlen=_MEMORY)
    values = [value + l1 * float(np.abs(point).sum())]
    while len(values) <= _SETTLED_OVER or values[-1 - _SETTLED_OVER] - values[-1] > settled * abs(values[-1]):
        slope = _steepest(point, gradient, l1)
        direction = _direction(slope, steps)
        if l1:
            direction[direction * slope >= 0] = 0
        for halvings in range(_MOST_HALVINGS):
            trial = point + direction * 0.5**halvings
            if l1:
                trial[trial * point < 0] = 0
            value, new_gradient = objective(trial)
            value += l1 * float(np.abs(trial).sum()) if l1 else 0
            if value < values[-1] + _ENOUGH_DESCENT * _dot(slope, step := trial - point):
                break
        else:
            objective(point)
            return
        if (curvature := _dot(step, change := new_gradient - gradient)) > 0:
            steps.append((step, change, curvature))
        point, gradient = trial, new_gradient
        values.append(value)
        yield value


def _steepest(point: Float32s, gradient: Float32s, l1: float) -> Float32s:
    """The smallest subgradient."""
    if not l1:
        return gradient
    return np.where(point == 0, gradient - gradient.clip(-l1, l1), gradient + l1 * np.sign(point))


def _direction(slope: Float32s, steps: deque[tuple[Float32s, Float32s, float]]) -> Float32s:
    """Minus the inverse Hessian times the slope, by the two-loop recursion."""
    if not steps:
        return slope / -max(_dot(slope, slope) ** 0.5, 1)
    direction, shares = -slope, []
    for step, change, curvature in reversed(steps):
        shares.append(_dot(step, direction) / curvature)
        _add_multiple(change, -shares[-1], direction)
    _, change, curvature = steps[-1]
    direction *= curvature / _dot(change, change)
    for step, change, curvature in steps:
        _add_multiple(step, shares.pop() - _dot(change, direction) / curvature, direction)
    return direction


@kernel
def _dot(left: Float32s, right: Float32s) -> float:
    """Summed in 64 bits, and in one order, which BLAS does not promise."""
    total, whole = 0.0, len(left) - len(left) % _RUN
    for start in range(0, whole, _RUN):
        sums = lanes.repeat_short(0)
        for first in range(start, start + _RUN, SHORT):
            sums = sums + lanes.load_short(left, first) * lanes.load_short(right, first)
        total += lanes.total(sums)
    for i in range(whole, len(left)):
        total += left[i] * right[i]
    return total


@kernel
def _add_multiple(vector: Float32s, factor: float, result: Float32s) -> None:
    for i in range(len(result)):
        result[i] += np.float32(factor) * vector[i]


@kernel
def _add_gradients(
    problem: Problem, weights: Float32s, work: Workspace, gradient: Float32s, first: int, last: int
) -> float:
    loss = 0.0
    for sequence in range(first, last):
        features, labels = _sequence(problem, sequence)
        loss += find_errors(problem, features, labels, weights, work)
        _add_errors(features, work.errors, work.chain.pairs[: len(problem.allowed)], gradient)
    return loss


@kernel
def _add_partial_gradients(
    problem: Problem, weights: Float32s, work: Workspace, gradient: Float32s, first: int, last: int
) -> float:
    """This is `_add_gradients` for partial labels. It stands apart because it takes far longer to compile."""
    loss = 0.0
    for sequence in range(first, last):
        features, labels = _sequence(problem, sequence)
        loss += find_partial_errors(problem, features, labels, weights, work)
        _add_errors(features, work.errors, work.chain.pairs[: len(problem.allowed)], gradient)
    return loss


@inline
def _sequence(problem: Problem, sequence: int) -> tuple[Features, Ints]:
    starts, rows, values = problem.features
    start, stop = problem.sequences[sequence], problem.sequences[sequence + 1]
    return Features(starts[start : stop + 1], rows, values), problem.labels[start:stop]


@inline
def _add_errors(features: Features, errors: Float32s, pair_errors: Float32s, gradient: Float32s) -> None:
    starts, rows, values = features
    for item in range(len(starts) - 1):
        for entry in range(starts[item], starts[item + 1]):
            add_scaled(errors[item], values[entry] if len(values) else 1, gradient[rows[entry]])
    for row in range(len(pair_errors)):
        add_scaled(pair_errors[row], 1, gradient[len(gradient) - len(pair_errors) + row])
