"""Linear support vector machines for eight labels at once, each against the rest.

Each minimises  1/2 sum_f w_f² / variance_f  +  sum_i cost_i max(0, 1 - sign_i (w·x_i + intercept))²,
by coordinate descent on the dual problem (Hsieh, Chang, Lin, Keerthi and Sundararajan 2008).
"""

from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Bools, Float32s, Floats, Ints, Matrix
from wordkin.core.threads import slices
from wordkin.kernels import lanes
from wordkin.kernels.decorators import kernel
from wordkin.kernels.hints import AHEAD, prefetch
from wordkin.kernels.lanes import SHORT
from wordkin.loglinear.features import Features
from wordkin.loglinear.rows import zero_rows

PASSES = 6
"""More passes than this come closer to the optimum, but no longer change the accuracy."""

_FEATURES_PER_CALL = 1 << 23


class _Dual(NamedTuple):
    """The dual problem and its solution so far. Every array has a lane for each label."""

    signs: Matrix[np.float32]
    """A text has 1 for a label of its own, -1 for another, and 0 in a lane that is padding."""
    ridges: Matrix[np.float32]
    """Each text has 1 / (2 cost)."""
    alphas: Matrix[np.float32]
    """Each text has its dual variable, which is 0 unless it is a support vector."""
    table: Matrix[np.float32]
    """Each feature has its weights and then their variances, which together fill one cache line."""
    intercept: float


class SvmProblem(NamedTuple):
    """What there is to learn for up to `SHORT` labels, each of which is a column of the tables."""

    features: Features
    texts: Ints
    """Only these items of `features` are learned from."""
    is_own: Bools
    """This has a row for each item, which tells the labels that it has."""
    costs: Floats
    """This has a row for each item, with the cost of its falling short of the margin."""
    variances: Float32s
    """This has a row for each feature, with the variances of its weights' priors."""
    intercept: float
    """This is the score of a text with no features. It is fixed, and not learned."""


def fit_svms(problem: SvmProblem, rng: np.random.Generator, passes: int = PASSES) -> Float32s:
    """Return a row of weights for each feature, with a column for each label."""
    (items, labels), features = problem.is_own.shape, problem.features
    signs, ridges, alphas = (zero_rows(items, SHORT) for _ in range(3))
    signs[:, :labels] = np.where(problem.is_own, 1, -1)
    ridges[:] = 1
    ridges[problem.texts, :labels] = 0.5 / problem.costs[problem.texts]
    table = zero_rows(len(problem.variances), 2 * SHORT)
    table[:, SHORT : SHORT + labels] = problem.variances
    dual, sizes = _Dual(signs, ridges, alphas, table, problem.intercept), np.diff(features.starts)
    cuts = range(_FEATURES_PER_CALL, len(features.rows), _FEATURES_PER_CALL)
    for _ in range(passes):
        order = rng.permutation(problem.texts)
        for part in slices(sizes[order], cuts):
            _descend(features, order[part], dual)
    return table[:, :labels]


@kernel
def _descend(features: Features, texts: Ints, dual: _Dual) -> None:
    """Give each text's alphas their best values in turn, and keep w = variance * sum_i alpha_i sign_i x_i."""
    for text in texts:
        span = slice(features.starts[text], features.starts[text + 1])
        rows, values = features.rows[span], features.values[span]
        scores, curvatures = lanes.repeat_short(dual.intercept), lanes.load_short(dual.ridges[text], 0)
        for i in range(len(rows)):
            prefetch(dual.table, rows[min(i + AHEAD, len(rows) - 1)] * 2 * SHORT)
            row = dual.table[rows[i]]
            scores = scores + lanes.load_short(row, 0) * values[i]
            curvatures = curvatures + lanes.load_short(row, SHORT) * (values[i] * values[i])

        signs, old = lanes.load_short(dual.signs[text], 0), lanes.load_short(dual.alphas[text], 0)
        slopes = signs * scores + lanes.load_short(dual.ridges[text], 0) * old - 1
        new = lanes.maximum(old - slopes / curvatures, 0.0)
        lanes.store(dual.alphas[text], 0, new)
        steps = (new - old) * signs
        if lanes.largest(steps * steps) > 0:
            for i in range(len(rows)):
                row = dual.table[rows[i]]
                change = lanes.load_short(row, SHORT) * (steps * values[i])
                lanes.store(row, 0, lanes.load_short(row, 0) + change)
