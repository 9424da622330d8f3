"""The one-sided models count how often each class stands beside each word. Each such count is a cell.

A context is a word on one side: 2v where v follows, 2v + 1 where v precedes. With f(x) = x ln x, the
log-likelihood of P(w|c) P(c|previous word) is

    sum of f(N[context, c])  -  sum of f(N[c])

over the preceding contexts. That of P(w|previous class) is the same over the following ones. The two
sides are weighed so that the weights add up to 2, which makes gains as large as the two-sided model's.
"""

from typing import NamedTuple

import numpy as np

from wordkin.clustering.contexts import NeighbourGraph
from wordkin.clustering.tables import (
    Moves,
    WordPartition,
    growth,
    is_worthwhile,
    record_move,
    size_gain,
    x_log_x,
)
from wordkin.core.arrays import Array3D, Floats, Ints, Matrix, UInt16s, UInt32s
from wordkin.kernels import lanes
from wordkin.kernels.decorators import inline, kernel
from wordkin.kernels.lanes import WIDTH

WIDE = -1
"""In the place of a list's length, this marks a context that has a whole row."""
START, LENGTH = 0, 1
"""These are the columns of `Cells.spans`."""
_CLASSES_PER_NEIGHBOUR = 16
"""A listed count takes about as long to screen as this many of a whole row's."""


class Cells(NamedTuple):
    """This is N[context, class]. A context with many neighbours has a whole row, and the rest have lists."""

    spans: Matrix[np.int64]
    """Each context has the start and length of its list here, or the number of its row and WIDE."""
    classes: UInt16s
    counts: Ints
    """The lists lie end to end in `classes` and `counts`."""
    wide: Matrix[np.int64]
    """These are the whole rows."""
    weights: Floats
    """These weigh the following and the preceding contexts."""


def empty_cells(graph: NeighbourGraph, padded_classes: int, forward_share: float) -> Cells:
    """Give each context a row, or a list that is long enough for all its neighbours."""
    degrees = np.bincount(graph.neighbours, minlength=2 * len(graph.frequencies))
    is_wide = degrees * _CLASSES_PER_NEIGHBOUR > padded_classes
    capacities = degrees * ~is_wide
    starts = np.where(is_wide, is_wide.cumsum() - 1, capacities.cumsum() - capacities)
    return Cells(
        spans=np.column_stack([starts, np.where(is_wide, WIDE, 0)]),
        classes=np.zeros(capacities.sum(), np.uint16),
        counts=np.zeros(capacities.sum(), np.int64),
        wide=np.zeros((is_wide.sum(), padded_classes), np.int64),
        weights=np.array([2 - 2 * forward_share, 2 * forward_share], np.float64),
    )


def log_likelihood(by_class: NeighbourGraph, weights: Floats) -> float:
    """Compute the log-likelihood from the counts as `list_by_class` gives them."""
    cells = (weights[by_class.neighbours & 1] * x_log_x(by_class.counts)).sum()
    return float(cells / 2 - x_log_x(by_class.frequencies).sum())


def list_by_class(cells: Cells, partition: WordPartition) -> NeighbourGraph:
    """Turn the counts into a graph whose words are the classes."""
    lengths, nothing = np.zeros(len(partition.sizes), np.int64), np.zeros(0, np.int64)
    _list_cells(cells, lengths, np.zeros(0, np.uint32), nothing)
    starts = np.insert(lengths.cumsum(), 0, 0)
    graph = NeighbourGraph(
        starts, np.empty(starts[-1], np.uint32), np.empty(starts[-1], np.int64), nothing, partition.sizes
    )
    _list_cells(cells, starts[:-1].copy(), graph.neighbours, graph.counts)
    return graph


@kernel
def _list_cells(cells: Cells, free: Ints, contexts: UInt32s, counts: Ints) -> None:
    """List each class's cells from its position in `free`. If `counts` is empty, only count them."""
    for context in range(len(cells.spans)):
        start, length = cells.spans[context, START], cells.spans[context, LENGTH]
        row = cells.wide[start] if length == WIDE else cells.counts[start : start + length]
        for i in range(len(row)):
            if row[i]:
                number = i if length == WIDE else np.int64(cells.classes[start + i])
                if len(counts):
                    contexts[free[number]], counts[free[number]] = context, row[i]
                free[number] += 1


@kernel
def add_words(
    graph: NeighbourGraph, cells: Cells, rows: Array3D[np.uint16], class_of: UInt16s, words: Ints
) -> None:
    """Add the words' counts to the cells of their classes."""
    for word in words:
        for i in range(graph.starts[word], graph.starts[word + 1]):
            _add(cells, rows, graph.neighbours[i], class_of[word], graph.counts[i])


@kernel
def make_moves(
    graph: NeighbourGraph,
    cells: Cells,
    rows: Array3D[np.uint16],
    partition: WordPartition,
    moves: Moves,
    fewest: int,
) -> float:
    """Make the good moves out of classes with more than `fewest` words, and return the gain.

    `rows` is the snapshot's copy of the whole rows, which is kept up to date.
    """
    total = 0.0
    for m in range(len(moves.words)):
        word, target = moves.words[m], moves.targets[m]
        home = partition.class_of[word]
        if home == target or partition.members[home] <= fewest:
            continue
        gain = exact_gain(graph, cells, partition, word, home, target)
        if is_worthwhile(gain, moves.bonuses[m]):
            for i in range(graph.starts[word], graph.starts[word + 1]):
                _add(cells, rows, graph.neighbours[i], home, -graph.counts[i])
                _add(cells, rows, graph.neighbours[i], target, graph.counts[i])
            record_move(partition, word, graph.frequencies[word], target)
            total += gain
    return total / 2


@inline
def exact_gain(
    graph: NeighbourGraph, cells: Cells, partition: WordPartition, word: int, home: int, target: int
) -> float:
    """Compute twice the gain in log-likelihood of moving a word from `home` to `target`."""
    gain = size_gain(partition, home, target, graph.frequencies[word])
    for i in range(np.uint64(graph.starts[word]), np.uint64(graph.starts[word + 1])):
        context, count = graph.neighbours[i], graph.counts[i]
        at_home, at_target = _counts_with(cells, context, home, target)
        change = growth(partition.x_log_x, at_home, -count) + growth(partition.x_log_x, at_target, count)
        gain += cells.weights[context & 1] * change
    return gain


@inline
def _counts_with(cells: Cells, context: int, a: int, b: int) -> tuple[int, int]:
    """Look up a context's counts with two classes."""
    start, length = cells.spans[context, START], cells.spans[context, LENGTH]
    if length == WIDE:
        return cells.wide[start, a], cells.wide[start, b]
    with_a = with_b = 0
    for i in range(np.uint64(start), np.uint64(start + length)):
        # Multiplying by the comparison saves a branch.
        with_a += cells.counts[i] * (cells.classes[i] == a)
        with_b += cells.counts[i] * (cells.classes[i] == b)
    return with_a, with_b


@inline
def _add(cells: Cells, rows: UInt16s, context: int, number: int, change: int) -> None:
    """Change one cell. A list drops a cell that falls to zero."""
    start, length = cells.spans[context, START], cells.spans[context, LENGTH]
    if length == WIDE:
        cells.wide[start, number] += change
        weighted = cells.weights[context & 1] * cells.wide[start, number]
        rows[number // WIDTH, start, lanes.place_of_half(number % WIDTH)] = lanes.to_half(weighted)
        return
    place, last = start, start + length - 1
    while place <= last and cells.classes[place] != number:
        place += 1
    if place > last:
        cells.classes[place], cells.counts[place] = number, change
        cells.spans[context, LENGTH] += 1
    elif cells.counts[place] + change:
        cells.counts[place] += change
    else:
        cells.classes[place], cells.counts[place] = cells.classes[last], cells.counts[last]
        cells.spans[context, LENGTH] -= 1
