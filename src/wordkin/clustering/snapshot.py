"""The class counts as screening reads them: compact, and still while moves change the real ones."""

import math
from typing import NamedTuple

import numpy as np

from wordkin.clustering.tables import FIRST_CLASS, Tables
from wordkin.core import lanes
from wordkin.core.arrays import Float32s, UInt16s
from wordkin.core.kernel import kernel
from wordkin.core.lanes import WIDTH, aligned_zeros


class Snapshot(NamedTuple):
    class_of: UInt16s
    rows: UInt16s
    """rows[group, context] has the context's counts with a group of WIDTH classes, for `load_halves`."""
    sizes: Float32s
    pull: Float32s
    """A bonus for being in each class; -inf closes it."""


def empty_snapshot(tables: Tables) -> Snapshot:
    classes, padded = tables.bigrams.shape
    rows = aligned_zeros(padded * (2 * classes + 1), np.uint16).reshape(padded // WIDTH, -1, WIDTH)
    sizes, pull = aligned_zeros(padded, np.float32), aligned_zeros(padded, np.float32)
    pull[:] = -np.inf
    return Snapshot(tables.class_of.copy(), rows, sizes, pull)


@kernel
def copy_groups(tables: Tables, snapshot: Snapshot, start: int, stop: int, pull: float) -> None:
    """Bring some groups of classes up to date. Each class pulls by `pull` * ln(its number of words)."""
    rows, classes = snapshot.rows, len(tables.sizes)
    for group in range(start, stop):
        numbers = range(group * WIDTH, min((group + 1) * WIDTH, classes))
        for number in numbers:
            for other in range(len(rows)):
                lanes.pack_halves(tables.bigrams[number, other * WIDTH :], rows[other, 2 * number + 1])
            place = lanes.place_of_half(number % WIDTH)
            rows[group, -1, place] = rows[group, 2 * number + 1, place]
            snapshot.sizes[number] = tables.sizes[number]
            is_open = number >= FIRST_CLASS and tables.members[number] > 0
            snapshot.pull[number] = pull * math.log(tables.members[number]) if is_open else -np.inf
        # The columns of N come from the rows just written, which are still in the cache.
        for other in range(classes):
            column = rows[other // WIDTH, 2 * group * WIDTH + 1 :, lanes.place_of_half(other % WIDTH)]
            for lane in range(len(numbers)):
                rows[group, 2 * other, lanes.place_of_half(lane)] = column[2 * lane]
