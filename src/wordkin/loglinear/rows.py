"""Vector arithmetic on rows of scores, which have a number for each label and are padded to fill lanes."""

import math

import numpy as np

from wordkin.core.arrays import Bools, Float32s, Matrix, UInt32s
from wordkin.kernels import lanes
from wordkin.kernels.decorators import inline, kernel
from wordkin.kernels.lanes import SHORT, aligned_zeros

NEVER = -1e4
"""A label with this score has no probability."""

_TINY = 1e-36
"""A smaller sum counts as this, so that it can be divided by."""


def zero_rows(rows: int, labels: int) -> Float32s:
    """Allocate rows of zeros, each padded to a multiple of `SHORT` and aligned for vector loads."""
    width = -(-labels // SHORT) * SHORT
    return aligned_zeros(rows * width, np.float32).reshape(rows, width)


def large_rows(rows: Float32s, least: float) -> Bools:
    """Tell for each row whether it has a number further than `least` from 0."""
    is_large = np.empty(len(rows), bool)
    _find_large(rows, float(least), is_large)
    return is_large


@kernel
def add_rows(table: Matrix[np.float32], rows: UInt32s, sums: Matrix[np.float32]) -> None:
    """Do `sums += table[rows]`, without copying the rows first."""
    for i, row in enumerate(rows):
        add_scaled(table[row], 1, sums[i])


@kernel
def _find_large(rows: Matrix[np.float32], least: float, is_large: Bools) -> None:
    for row in range(len(rows)):
        is_large[row] = largest_square(rows[row]) > least * least


@inline
def exponentiate(scores: Float32s) -> float:
    """Replace each score with exp(score - the best score), and return the best score."""
    tops = lanes.load_short(scores, 0)
    for first in range(SHORT, len(scores), SHORT):
        tops = lanes.maximum(tops, lanes.load_short(scores, first))
    top = lanes.largest(tops)
    for first in range(0, len(scores), SHORT):
        lanes.store(scores, first, lanes.exp(lanes.load_short(scores, first) - top))
    return top


@inline
def softmax(scores: Float32s) -> float:
    """Turn scores into probabilities. Return the log partition function."""
    top, total = exponentiate(scores), 0.0
    for potential in scores:
        total += potential
    scale(scores, 1 / total, scores)
    return top + math.log(total)


@inline
def normalised_product(left: Float32s, right: Float32s, result: Float32s) -> float:
    """Set `result` to left * right over its sum. Return the sum."""
    sums = lanes.repeat_short(0)
    for first in range(0, len(result), SHORT):
        product = lanes.load_short(left, first) * lanes.load_short(right, first)
        lanes.store(result, first, product)
        sums = sums + product
    total = max(lanes.total(sums), _TINY)
    scale(result, 1 / total, result)
    return total


@inline
def vector_times_matrix(vector: Float32s, matrix: Float32s, result: Float32s) -> None:
    """Set `result` to vector @ matrix."""
    for first in range(0, len(result), SHORT):
        total = lanes.repeat_short(0)
        for row in range(len(matrix)):
            total = total + lanes.load_short(matrix[row], first) * vector[row]
        lanes.store(result, first, total)


@inline
def scale(vector: Float32s, factor: float, result: Float32s) -> None:
    """Set `result` to factor * vector. A factor of 1 copies a row, and one of 0 clears it."""
    for first in range(0, len(result), SHORT):
        lanes.store(result, first, lanes.load_short(vector, first) * factor)


@inline
def add_scaled(vector: Float32s, factor: float, result: Float32s) -> None:
    """Add factor * vector to `result`."""
    for first in range(0, len(result), SHORT):
        lanes.store(result, first, lanes.load_short(result, first) + lanes.load_short(vector, first) * factor)


@inline
def largest_square(vector: Float32s) -> float:
    """Return the largest of the squares of a row's numbers."""
    tops = lanes.repeat_short(0)
    for first in range(0, len(vector), SHORT):
        values = lanes.load_short(vector, first)
        tops = lanes.maximum(tops, values * values)
    return lanes.largest(tops)
