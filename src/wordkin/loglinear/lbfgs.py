"""L-BFGS, the batch trainer, in the orthant-wise form that can take an L1 penalty (Andrew and Gao 2007).

SciPy's has no L1, and keeps 25 numbers of 64 bits for each weight, where this keeps 18 of 32.
"""

from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Float32s, Ints, Matrix
from wordkin.kernels import lanes
from wordkin.kernels.decorators import inline, kernel
from wordkin.kernels.lanes import SHORT
from wordkin.loglinear.features import Features
from wordkin.loglinear.objective import (
    GradientWorkspace,
    Problem,
    find_errors,
    find_partial_errors,
    sequence_costs,
    short_calls,
    workspace_for,
)
from wordkin.loglinear.rows import add_scaled

Objective = Callable[[Float32s], tuple[float, Float32s]]
"""An objective gives its value and its gradient at a point."""

_REMEMBERED_STEPS = 5
_MOST_HALVINGS = 20
_SUFFICIENT_DECREASE = 1e-4
"""The line search takes a step that gains this share of what the slope promises (Armijo's condition)."""
_CONVERGENCE_STEPS = 5
"""The search has converged when this many steps together gain less than the tolerance."""
_DOT_BLOCK = 16 * SHORT
"""A dot product sums this many terms in 32 bits, before they join the total in 64."""


class Penalties(NamedTuple):
    """The strengths of the L1 and L2 penalties."""

    l1: float
    l2: float
    scales: Float32s | None
    """If these are given, the penalties are on weights / scales."""


class _CurvaturePair(NamedTuple):
    """What L-BFGS remembers of a step: s, y and their dot product, in the textbooks' notation."""

    step: Float32s
    gradient_change: Float32s
    curvature: float


def loss_and_gradient(problem: Problem, weights: Float32s) -> tuple[float, Float32s]:
    """Sum the loss and its gradient over all the sequences, without any penalty."""
    gradient, work = np.zeros_like(weights), workspace_for(problem)
    parts = short_calls(sequence_costs(problem, weights))
    add = _add_partial_gradients if len(problem.choices) else _add_gradients
    loss = sum(add(problem, weights, work, gradient, part.start, part.stop) for part in parts)
    gradient[0] = 0  # Row 0 stands for unknown features, and must stay all zeros.
    return loss, gradient


def lbfgs_iterations(
    problem: Problem, weights: Float32s, penalties: Penalties, tolerance: float
) -> Iterator[float]:
    """Improve the weights in place until they converge, and yield the objective after each step."""
    l1, l2, scales = penalties
    unpadded = weights[:, : problem.label_count]
    factors = np.float32(1) if scales is None else scales

    def smooth_part(point: Float32s) -> tuple[float, Float32s]:
        np.multiply(point.reshape(unpadded.shape), factors, out=unpadded)
        loss, gradient = loss_and_gradient(problem, weights)
        value = loss + l2 / 2 * _dot(point, point)
        return value, (gradient[:, : problem.label_count] * factors).ravel() + l2 * point

    yield from minimise(smooth_part, np.zeros(unpadded.size, np.float32), l1, tolerance)


def minimise(objective: Objective, point: Float32s, l1: float, tolerance: float) -> Iterator[float]:
    """Minimise objective + l1 |point| from a starting point, and yield the value after each step.

    Whenever this yields or ends, the last call of the objective was at the best point so far.
    """
    value, gradient = objective(point)
    history: deque[_CurvaturePair] = deque(maxlen=_REMEMBERED_STEPS)
    values = [value + l1 * float(np.abs(point).sum())]
    while not _has_converged(values, tolerance):
        slope = _pseudo_gradient(point, gradient, l1)
        direction = _direction(slope, history)
        if l1:
            direction[direction * slope >= 0] = 0
        for halvings in range(_MOST_HALVINGS):
            trial = point + direction * 0.5**halvings
            if l1:
                trial[trial * point < 0] = 0
            value, new_gradient = objective(trial)
            if l1:
                value += l1 * float(np.abs(trial).sum())
            if value < values[-1] + _SUFFICIENT_DECREASE * _dot(slope, step := trial - point):
                break
        else:
            objective(point)
            return
        if (curvature := _dot(step, change := new_gradient - gradient)) > 0:
            history.append(_CurvaturePair(step, change, curvature))
        point, gradient = trial, new_gradient
        values.append(value)
        yield value


def _has_converged(values: list[float], tolerance: float) -> bool:
    """Tell whether the last few steps lowered the objective by no more than a share `tolerance` of it."""
    if len(values) <= _CONVERGENCE_STEPS:
        return False
    return values[-1 - _CONVERGENCE_STEPS] - values[-1] <= tolerance * abs(values[-1])


def _pseudo_gradient(point: Float32s, gradient: Float32s, l1: float) -> Float32s:
    """Return the smallest subgradient of the objective with its L1 penalty."""
    if not l1:
        return gradient
    return np.where(point == 0, gradient - gradient.clip(-l1, l1), gradient + l1 * np.sign(point))


def _direction(slope: Float32s, history: deque[_CurvaturePair]) -> Float32s:
    """Estimate minus the inverse Hessian times the slope, by the two-loop recursion."""
    if not history:
        return slope / -max(_dot(slope, slope) ** 0.5, 1)
    direction, shares = -slope, []
    for step, change, curvature in reversed(history):
        shares.append(_dot(step, direction) / curvature)
        _add_multiple(change, -shares[-1], direction)
    _, change, curvature = history[-1]
    direction *= curvature / _dot(change, change)
    for step, change, curvature in history:
        _add_multiple(step, shares.pop() - _dot(change, direction) / curvature, direction)
    return direction


@kernel
def _dot(left: Float32s, right: Float32s) -> float:
    """Sum the products in 64 bits, and in one order, which BLAS does not promise."""
    total, whole = 0.0, len(left) - len(left) % _DOT_BLOCK
    for start in range(0, whole, _DOT_BLOCK):
        sums = lanes.repeat_short(0)
        for first in range(start, start + _DOT_BLOCK, SHORT):
            sums = sums + lanes.load_short(left, first) * lanes.load_short(right, first)
        total += lanes.total(sums)
    for i in range(whole, len(left)):
        total += left[i] * right[i]
    return total


@kernel
def _add_multiple(vector: Float32s, factor: float, result: Float32s) -> None:
    """Add factor * vector to `result`, with no temporary array."""
    for i in range(len(result)):
        result[i] += np.float32(factor) * vector[i]


@kernel
def _add_gradients(
    problem: Problem,
    weights: Matrix[np.float32],
    work: GradientWorkspace,
    gradient: Matrix[np.float32],
    first: int,
    last: int,
) -> float:
    """Add the gradients of the sequences from `first` up to `last`, and return the sum of their losses."""
    loss = 0.0
    for sequence in range(first, last):
        features, labels = _sequence(problem, sequence)
        loss += find_errors(problem, features, labels, weights, work)
        _add_errors(features, work.errors, work.chain.transition_counts[: len(problem.allowed)], gradient)
    return loss


@kernel
def _add_partial_gradients(
    problem: Problem,
    weights: Matrix[np.float32],
    work: GradientWorkspace,
    gradient: Matrix[np.float32],
    first: int,
    last: int,
) -> float:
    """This is `_add_gradients` for partial labels. It stands apart because it takes far longer to compile."""
    loss = 0.0
    for sequence in range(first, last):
        features, labels = _sequence(problem, sequence)
        loss += find_partial_errors(problem, features, labels, weights, work)
        _add_errors(features, work.errors, work.chain.transition_counts[: len(problem.allowed)], gradient)
    return loss


@inline
def _sequence(problem: Problem, sequence: int) -> tuple[Features, Ints]:
    """Return the features and labels of one sequence, as views."""
    starts, rows, values = problem.features
    start, stop = problem.sequences[sequence], problem.sequences[sequence + 1]
    return Features(starts[start : stop + 1], rows, values), problem.labels[start:stop]


@inline
def _add_errors(features: Features, errors: Float32s, pair_errors: Float32s, gradient: Float32s) -> None:
    """Add each item's errors to the rows of its features, and the transitions' errors to the last rows."""
    starts, rows, values = features
    for item in range(len(starts) - 1):
        for entry in range(starts[item], starts[item + 1]):
            add_scaled(errors[item], values[entry] if len(values) else 1, gradient[rows[entry]])
    for row in range(len(pair_errors)):
        add_scaled(pair_errors[row], 1, gradient[len(gradient) - len(pair_errors) + row])
