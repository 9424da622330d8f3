"""Hints to the processor, for kernels that read large arrays out of order, and arrays by their addresses.

`compiler/hints.py` has their machine code.
"""

import ctypes
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Number = TypeVar("Number")

AHEAD = 32
"""Memory takes about this many turns of a short loop to arrive."""


def prefetch(array: NDArray[Any], place: Any) -> None:
    """Ask for memory before it is needed. `place` counts elements, and may be out of range."""


def either(condition: object, if_true: Number, if_false: Any) -> Number:
    """Choose between two numbers with no branch, for a condition that cannot be predicted."""
    return if_true if condition else if_false


def array_at(address: Any, length: Any, scalar: type[np.generic]) -> NDArray[Any]:
    """See the memory at an address as an array, so that one table of addresses can stand for many arrays.

    Nothing is checked. Whoever made the table must keep its arrays, and must never pickle it.
    """
    memory = (ctypes.c_char * (int(length) * np.dtype(scalar).itemsize)).from_address(int(address))
    return np.frombuffer(memoryview(memory), scalar)
