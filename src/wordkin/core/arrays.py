"""Short names for the array types that kernels take."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
UInt16s = NDArray[np.uint16]
UInt32s = NDArray[np.uint32]
UInt64s = NDArray[np.uint64]
Ints = NDArray[np.int64]
Float32s = NDArray[np.float32]
Floats = NDArray[np.float64]


def for_kernels(array: NDArray[Any]) -> NDArray[Any]:
    """Copy an array if need be, so that it is contiguous, aligned and writable."""
    return np.require(array, requirements=["C", "ALIGNED", "WRITEABLE"])
