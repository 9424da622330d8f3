"""Filling Brown's window with all the classes of a tree at once.

Admitting them one by one would pass over every class for each count. Here a count meets only the others in
its context, which are few when the classes are many.
"""

from collections.abc import Iterator

import numpy as np

from wordkin.clustering.contexts import FOLLOWING, NeighbourGraph
from wordkin.clustering.tables import FIRST_CLASS, growth
from wordkin.clustering.window import Window
from wordkin.core.arrays import Floats, Ints, Matrix, UInt16s
from wordkin.kernels.decorators import inline, kernel

_CLASSES_PER_CALL = 16


def fill_window(window: Window, graph: NeighbourGraph, slot_of: UInt16s) -> Iterator[float]:
    """Give each class of a graph a slot in an empty window. Now and then, yield the share that is done."""
    classes = len(slot_of) - 2  # The rare token and the boundary have their slots already.
    slot_of[:classes] = FIRST_CLASS + np.arange(classes)
    window.end[0], window.rises[:] = FIRST_CLASS + classes, np.inf
    following_before = np.insert(np.cumsum(graph.neighbours & 1 == FOLLOWING), 0, 0)[graph.starts]
    middles = graph.starts[:-1] + np.diff(following_before)
    bounds = np.column_stack([graph.starts[:-1], middles, graph.starts[1:]])
    for first in range(0, classes, _CLASSES_PER_CALL):
        stop = min(first + _CLASSES_PER_CALL, classes)
        _add_classes(window, graph, bounds, slot_of, np.arange(first, stop))
        yield (stop / classes) ** 2


@kernel
def _add_classes(
    window: Window, graph: NeighbourGraph, bounds: Matrix[np.int64], slot_of: UInt16s, numbers: Ints
) -> None:
    """Set the counts of some classes, and the gains of merging each with those before it.

    The neighbours on one side of class c lie from bounds[c, side] to bounds[c, side + 1], in order.
    """
    for number in numbers:
        slot = FIRST_CLASS + number
        gains, table = window.halves[slot, FIRST_CLASS:], window.work.x_log_x
        window.sizes[slot], window.repeats[slot] = graph.frequencies[number], graph.repeats[number]
        for i in range(graph.starts[number], graph.starts[number + 1]):
            other, side = divmod(np.int64(graph.neighbours[i]), 2)
            window.counts[2 * slot + 1 - side, slot_of[other]] = count = graph.counts[i]
            window.counts[2 * slot_of[other] + side, slot] = count
            for j in range(np.uint64(bounds[other, 1 - side]), np.uint64(bounds[other, 2 - side])):
                if graph.neighbours[j] >= 2 * number:
                    break
                gains[graph.neighbours[j] >> 1] += _gain_of_pooling(table, count, graph.counts[j])
        for partner in range(number):
            gains[partner] += _gain_within(window, slot, FIRST_CLASS + partner)


@inline
def _gain_within(window: Window, a: int, b: int) -> float:
    """Compute what a merge gains as the pair's four counts become one, and as its two sizes do."""
    table = window.work.x_log_x
    aa, bb = int(window.repeats[a]), int(window.repeats[b])
    ba, ab = int(window.counts[2 * a, b]), int(window.counts[2 * a + 1, b])
    gain = _gain_of_pooling(table, aa, bb) + _gain_of_pooling(table, ba, ab)
    gain += _gain_of_pooling(table, aa + bb, ba + ab)
    return gain - 2 * _gain_of_pooling(table, int(window.sizes[a]), int(window.sizes[b]))


@inline
def _gain_of_pooling(table: Floats, a: int, b: int) -> float:
    """Compute h(a, b) = f(a + b) - f(a) - f(b), where f(x) = x ln x."""
    return growth(table, a, b) - growth(table, 0, b) if b else 0.0
