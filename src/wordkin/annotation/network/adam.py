"""Adam (Kingma and Ba 2015), for whole matrices and for the few rows of embeddings that a batch uses."""

from typing import NamedTuple

import numpy as np

from wordkin.annotation.network.products import zero_matrix
from wordkin.core.arrays import Float32s, Ints, Matrix, UInt32s
from wordkin.kernels import lanes
from wordkin.kernels.decorators import kernel
from wordkin.kernels.lanes import WIDTH
from wordkin.loglinear.features import NO_VALUES, Features, scores_of

_MEAN_RATE, _SQUARE_RATE, _EPSILON = 0.1, 0.05, 1e-6


class AdamState(NamedTuple):
    """This is a matrix of weights, with the moving means of their gradients and of the squares of those."""

    weights: Matrix[np.float32]
    means: Matrix[np.float32]
    squares: Matrix[np.float32]


def adam_for(weights: Float32s) -> AdamState:
    """Prepare to change some weights in place."""
    return AdamState(weights, zero_matrix(*weights.shape), zero_matrix(*weights.shape))


def summed_rows(sources: Ints | UInt32s, gradient: Float32s) -> tuple[Ints, Float32s]:
    """Take a gradient back through `table[sources].sum(axis=1)`. List the rows used, and their gradients."""
    order = sources.argsort(axis=None, kind="stable")
    rows, starts = np.unique(sources.ravel()[order], return_index=True)
    users = Features(np.append(starts, len(order)), (order // sources.shape[1]).astype(np.uint32), NO_VALUES)
    return rows.astype(np.int64), scores_of(users, gradient)


@kernel
def adam_step(state: AdamState, rows: Ints, gradients: Matrix[np.float32], rate: float) -> None:
    """Move some rows of weights, each of which has a row of `gradients`."""
    for place, row in enumerate(rows):
        weights, means, squares = state.weights[row], state.means[row], state.squares[row]
        for first in range(0, len(weights), WIDTH):
            gradient = lanes.load(gradients[place], first)
            mean = (1 - _MEAN_RATE) * lanes.load(means, first) + _MEAN_RATE * gradient
            square = (1 - _SQUARE_RATE) * lanes.load(squares, first) + _SQUARE_RATE * gradient * gradient
            step = rate * mean / (lanes.sqrt(square) + _EPSILON)
            lanes.store(means, first, mean)
            lanes.store(squares, first, square)
            lanes.store(weights, first, lanes.load(weights, first) - step)
