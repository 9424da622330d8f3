"""Products of matrices, summed in one order, which BLAS does not promise.

So a row of a product depends neither on the other rows nor on the number of threads. The right-hand matrix
must have a multiple of `WIDTH` columns.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordkin.core.arrays import Float32s, Matrix
from wordkin.kernels import lanes
from wordkin.kernels.decorators import inline, kernel
from wordkin.kernels.lanes import WIDTH, aligned_zeros

_BLOCK_ROWS = 72
"""A block of so many rows, and `WIDTH` columns, fits well in the first level of the cache."""


def zero_matrix(rows: int, columns: int) -> Float32s:
    """Allocate a matrix that is aligned for vector loads."""
    return aligned_zeros(rows * columns, np.float32).reshape(rows, columns)


def aligned_copy(matrix: NDArray[Any]) -> Float32s:
    """Copy a matrix, or any view of one, into the form that kernels read fastest."""
    copy = zero_matrix(*matrix.shape)
    copy[:] = matrix
    return copy


def matrix_product(left: Float32s, right: Float32s) -> Float32s:
    """Work out `left @ right`."""
    result, block = zero_matrix(len(left), right.shape[1]), zero_matrix(_BLOCK_ROWS, WIDTH)
    _multiply(np.ascontiguousarray(left), np.ascontiguousarray(right), block, result)
    return result


@kernel
def _multiply(
    left: Matrix[np.float32], right: Matrix[np.float32], block: Matrix[np.float32], result: Matrix[np.float32]
) -> None:
    """Copy one block of `right` at a time, and take all of `left` through it."""
    for first in range(0, result.shape[1], WIDTH):
        for start in range(0, len(right), _BLOCK_ROWS):
            stop = min(start + _BLOCK_ROWS, len(right))
            for row in range(start, stop):
                lanes.store(block[row - start], 0, lanes.load(right[row], first))
            for row in range(len(left)):
                add_product(left[row][start:stop], block, result[row][first:], 0)


@inline
def add_product(vector: Float32s, matrix: Matrix[np.float32], result: Float32s, first: int) -> None:
    """Do `result += vector @ matrix`, for the `WIDTH` columns from `first` on."""
    total = lanes.load(result, first)
    for row in range(len(vector)):
        total = total + lanes.load(matrix[row], first) * vector[row]
    lanes.store(result, first, total)
