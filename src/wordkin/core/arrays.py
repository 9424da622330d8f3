"""Short names for array types.

A kernel is compiled for the types that it is annotated with. There, a name such as `Ints` means an array of
one dimension, and others must be a `Matrix` or an `Array3D`. Elsewhere, `Ints` may have any shape.
"""

from typing import Annotated, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Scalar = TypeVar("Scalar", bound=np.generic)

Bools = np.ndarray[Any, np.dtype[np.bool_]]
Bytes = np.ndarray[Any, np.dtype[np.uint8]]
UInt16s = np.ndarray[Any, np.dtype[np.uint16]]
UInt32s = np.ndarray[Any, np.dtype[np.uint32]]
UInt64s = np.ndarray[Any, np.dtype[np.uint64]]
Ints = np.ndarray[Any, np.dtype[np.int64]]
Float32s = np.ndarray[Any, np.dtype[np.float32]]
Floats = np.ndarray[Any, np.dtype[np.float64]]

Matrix = Annotated[np.ndarray[Any, np.dtype[Scalar]], 2]
Array3D = Annotated[np.ndarray[Any, np.dtype[Scalar]], 3]


def for_kernels(array: NDArray[Any]) -> NDArray[Any]:
    """Copy an array if need be, so that it is contiguous, aligned and writable."""
    return np.require(array, requirements=["C", "ALIGNED", "WRITEABLE"])
