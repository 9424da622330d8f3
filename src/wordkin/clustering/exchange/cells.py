"""How often each class stands beside each word, and what a move does to the one-sided likelihoods.

A context is a word on one side: 2v where v follows, 2v + 1 where v precedes. With f(x) = x ln x, the
log-likelihood of P(w|c) P(c|previous word) is

    sum of f(N[context, c])  -  sum of f(N[c])

over the preceding contexts. That of P(w|previous class) is the same over the following ones. The two
sides are weighed so that the weights add up to 2, which makes gains as large as the two-sided model's.
"""

from typing import NamedTuple

import numpy as np

from wordkin.clustering.contexts import Graph
from wordkin.clustering.tables import Census, Moves, growth, is_worthwhile, resize, size_gain, x_log_x
from wordkin.core.arrays import Floats, Ints, UInt16s, UInt32s
from wordkin.kernels import lanes
from wordkin.kernels.decorators import inline, kernel
from wordkin.kernels.lanes import WIDTH

WIDE = -1
_CLASSES_PER_NEIGHBOUR = 16
"""A listed count takes about as long to screen as this many of a whole row's."""


class Cells(NamedTuple):
    """N[context, class]. A context with many neighbours has a whole row, and the others list their counts."""

    places: Ints
    """For each context, the start and length of its list, or its row and WIDE."""
    classes: UInt16s
    counts: Ints
    wide: Ints
    weights: Floats
    """Of the following and the preceding contexts."""


def empty_cells(graph: Graph, padded_classes: int, forward_share: float) -> Cells:
    degrees = np.bincount(graph.neighbours, minlength=2 * len(graph.frequencies))
    is_wide = degrees * _CLASSES_PER_NEIGHBOUR > padded_classes
    rooms = degrees * ~is_wide
    starts = np.where(is_wide, is_wide.cumsum() - 1, rooms.cumsum() - rooms)
    return Cells(
        places=np.column_stack([starts, WIDE * is_wide]),
        classes=np.zeros(rooms.sum(), np.uint16),
        counts=np.zeros(rooms.sum(), np.int64),
        wide=np.zeros((is_wide.sum(), padded_classes), np.int64),
        weights=np.array([2 - 2 * forward_share, 2 * forward_share], np.float64),
    )


def log_likelihood(by_class: Graph, weights: Floats) -> float:
    """From the counts as `list_by_class` gives them."""
    cells = (weights[by_class.neighbours & 1] * x_log_x(by_class.counts)).sum()
    return float(cells / 2 - x_log_x(by_class.frequencies).sum())


def list_by_class(cells: Cells, census: Census) -> Graph:
    """The counts as a graph whose words are the classes."""
    lengths, nothing = np.zeros(len(census.sizes), np.int64), np.zeros(0, np.int64)
    _list_cells(cells, lengths, np.zeros(0, np.uint32), nothing)
    starts = np.insert(lengths.cumsum(), 0, 0)
    graph = Graph(
        starts, np.empty(starts[-1], np.uint32), np.empty(starts[-1], np.int64), nothing, census.sizes
    )
    _list_cells(cells, starts[:-1].copy(), graph.neighbours, graph.counts)
    return graph


@kernel
def _list_cells(cells: Cells, free: Ints, contexts: UInt32s, counts: Ints) -> None:
    """Given no room to list them in, only count each class's cells."""
    for context in range(len(cells.places)):
        start, length = cells.places[context, 0], cells.places[context, 1]
        row = cells.wide[start] if length == WIDE else cells.counts[start : start + length]
        for i in range(len(row)):
            if row[i]:
                number = i if length == WIDE else np.int64(cells.classes[start + i])
                if len(counts):
                    contexts[free[number]], counts[free[number]] = context, row[i]
                free[number] += 1


@kernel
def add_words(graph: Graph, cells: Cells, rows: UInt16s, class_of: UInt16s, words: Ints) -> None:
    for word in words:
        for i in range(graph.starts[word], graph.starts[word + 1]):
            _add(cells, rows, graph.neighbours[i], class_of[word], graph.counts[i])


@kernel
def make_moves(graph: Graph, cells: Cells, rows: UInt16s, census: Census, moves: Moves, fewest: int) -> float:
    """Make the good moves out of classes with more than `fewest` words. `rows` is kept as the snapshot's."""
    total = 0.0
    for m in range(len(moves.words)):
        word, target = moves.words[m], moves.targets[m]
        home = census.class_of[word]
        if home == target or census.members[home] <= fewest:
            continue
        gain = exact_gain(graph, cells, census, word, home, target)
        if is_worthwhile(gain, moves.bonuses[m]):
            for i in range(graph.starts[word], graph.starts[word + 1]):
                _add(cells, rows, graph.neighbours[i], home, -graph.counts[i])
                _add(cells, rows, graph.neighbours[i], target, graph.counts[i])
            resize(census, word, graph.frequencies[word], target)
            total += gain
    return total / 2


@inline
def exact_gain(graph: Graph, cells: Cells, census: Census, word: int, home: int, target: int) -> float:
    """Twice the gain in log-likelihood."""
    gain = size_gain(census, home, target, graph.frequencies[word])
    for i in range(np.uint64(graph.starts[word]), np.uint64(graph.starts[word + 1])):
        context, count = graph.neighbours[i], graph.counts[i]
        at_home, at_target = _counts_with(cells, context, home, target)
        change = growth(census, at_home, -count) + growth(census, at_target, count)
        gain += cells.weights[context & 1] * change
    return gain


@inline
def _counts_with(cells: Cells, context: int, a: int, b: int) -> tuple[int, int]:
    start, length = cells.places[context, 0], cells.places[context, 1]
    if length == WIDE:
        return cells.wide[start, a], cells.wide[start, b]
    with_a = with_b = 0
    for i in range(np.uint64(start), np.uint64(start + length)):
        with_a += cells.counts[i] * (cells.classes[i] == a)
        with_b += cells.counts[i] * (cells.classes[i] == b)
    return with_a, with_b


@inline
def _add(cells: Cells, rows: UInt16s, context: int, number: int, change: int) -> None:
    start, length = cells.places[context, 0], cells.places[context, 1]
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
        cells.places[context, 1] += 1
    elif cells.counts[place] + change:
        cells.counts[place] += change
    else:
        cells.classes[place], cells.counts[place] = cells.classes[last], cells.counts[last]
        cells.places[context, 1] -= 1
