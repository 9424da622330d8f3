"""Dense algebra in bounded memory, with the same rounding on any number of threads."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from threadpoolctl import threadpool_limits

from wordkin.core.arrays import Float32s, Floats

_BLOCK_CELLS = 1 << 19


@contextmanager
def repeatable_algebra() -> Iterator[None]:
    """Hold the BLAS and OpenMP libraries that are loaded to one thread: their sums vary with the number.

    Work is shared among `Workers` instead, in `blocks`, which do not depend on the threads.
    """
    with threadpool_limits(1):
        yield


def blocks(rows: int, width: int) -> list[slice]:
    """Cut some rows into slices, each of which makes a table of a few megabytes at the given width."""
    step = max(_BLOCK_CELLS // width, 64)
    return [slice(start, start + step) for start in range(0, rows, step)]


def unit_rows(rows: Floats | Float32s) -> Floats:
    """Scale each row to length 1, unless it is all zeros.

    The result has 64 bits, in which no 32-bit number's square is out of range.
    """
    wide = rows.astype(np.float64)
    lengths = np.linalg.norm(wide, axis=-1, keepdims=True)
    np.divide(wide, lengths, out=wide, where=lengths > 0)
    return wide
