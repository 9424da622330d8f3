"""Hints to the processor, for kernels that read large arrays out of order.

`compiler/hints.py` has their machine code.
"""

from typing import Any, TypeVar

from numpy.typing import NDArray

Number = TypeVar("Number")

AHEAD = 32
"""Memory takes about this many turns of a short loop to arrive."""


def prefetch(array: NDArray[Any], place: Any) -> None:
    """Ask for memory before it is needed. `place` counts elements, and may be out of range."""


def either(condition: object, if_true: Number, if_false: Any) -> Number:
    """Choose between two numbers with no branch, for a condition that cannot be predicted."""
    return if_true if condition else if_false
