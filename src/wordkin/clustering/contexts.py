"""This module lists each word's neighbours, and sums their counts by class.

A context is a class on one side of a word: 2c where class c follows the word, 2c + 1 where it
precedes it. One more context, the last, is the word next to itself, since that neighbour moves too.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Ints, Matrix, UInt16s, UInt32s
from wordkin.core.threads import Workers
from wordkin.counting.bigrams import Bigrams, unpack
from wordkin.kernels.decorators import inline, kernel

FOLLOWING, PRECEDING = 0, 1
"""These are the sides of a word on which a neighbour can stand."""


class NeighbourGraph(NamedTuple):
    """The bigrams as adjacency lists: word w's neighbours lie at starts[w]:starts[w + 1]."""

    starts: Ints
    neighbours: UInt32s
    """A neighbour v is listed as 2v where it follows the word, and as 2v + 1 where it precedes it."""
    counts: Ints
    repeats: Ints
    """This counts how often each word follows itself. If it is empty, `neighbours` lists those bigrams."""
    frequencies: Ints


class Contexts(NamedTuple):
    """A workspace that holds one mover's count in each context. All counts are zero between movers."""

    counts: Ints
    listed: UInt16s
    """These contexts have a count. That of the mover next to itself, if it has one, comes last."""


class Mover(NamedTuple):
    """A mover is a word, or a whole class, that may leave its class, and whose contexts are gathered."""

    home: int
    """The mover is in this class now."""
    frequency: int
    distinct_contexts: int


def build_graph(bigrams: Bigrams, frequencies: Ints, workers: Workers) -> NeighbourGraph:
    """List for each word those that follow it, and then those that precede it."""
    repeats = np.zeros(len(frequencies), np.int64)
    return _build(bigrams, frequencies, workers, (FOLLOWING, PRECEDING), repeats)


def build_word_graph(
    bigrams: Bigrams, frequencies: Ints, workers: Workers, sides: Sequence[int]
) -> NeighbourGraph:
    """List the neighbours on some sides, for models in which a word may be its own context."""
    return _build(bigrams, frequencies, workers, sides, repeats=np.zeros(0, np.int64))


def _build(
    bigrams: Bigrams, frequencies: Ints, workers: Workers, sides: Sequence[int], repeats: Ints
) -> NeighbourGraph:
    """Count the neighbours, and then list them, with a thread for each side."""
    degrees = np.zeros((2, len(frequencies)), np.int64)
    for piece in bigrams.pieces():
        _count_neighbours(piece, degrees, len(repeats) == 0)
    degrees[[side for side in (FOLLOWING, PRECEDING) if side not in sides]] = 0
    starts = np.insert(np.cumsum(degrees.sum(axis=0)), 0, 0)
    graph = NeighbourGraph(
        starts, np.empty(starts[-1], np.uint32), np.empty(starts[-1], np.int64), repeats, frequencies
    )
    free = starts[:-1].copy(), starts[:-1] + degrees[FOLLOWING]
    for piece in bigrams.pieces():
        workers.run([partial(_list_neighbours, piece, graph, free[side], side) for side in sides[::-1]])
    return graph


def empty_contexts(classes: int) -> Contexts:
    """Make a workspace for the contexts that so many classes give."""
    return Contexts(np.zeros(2 * classes + 1, np.int64), np.empty(2 * classes + 2, np.uint16))


@kernel
def _count_neighbours(bigrams: Bigrams, degrees: Matrix[np.int64], lists_repeats: bool) -> None:
    for pair in bigrams.pairs:
        left, right = unpack(pair)
        # Adding the comparison saves a branch.
        degrees[FOLLOWING, left] += left != right or lists_repeats
        degrees[PRECEDING, right] += left != right or lists_repeats


@kernel
def _list_neighbours(bigrams: Bigrams, graph: NeighbourGraph, free: Ints, side: int) -> None:
    """Fill in one side of the graph. `free` has the next free position in each word's list."""
    for i in range(len(bigrams.pairs)):
        left, right = unpack(bigrams.pairs[i])
        word, neighbour = (right, left) if side else (left, right)
        if word != neighbour or not len(graph.repeats):
            graph.neighbours[free[word]] = 2 * neighbour + side
            graph.counts[free[word]] = bigrams.counts[i]
            free[word] += 1
        elif side:
            graph.repeats[word] = bigrams.counts[i]


@inline
def gather_word(graph: NeighbourGraph, class_of: UInt16s, word: int, contexts: Contexts) -> Mover:
    """Sum a word's bigrams into `contexts`, by the class and the side of the neighbour."""
    listed = 0
    for i in range(np.uint64(graph.starts[word]), np.uint64(graph.starts[word + 1])):
        neighbour = graph.neighbours[i]
        context = 2 * class_of[neighbour >> 1] + (neighbour & 1)
        listed = _add(contexts, listed, context, graph.counts[i])
    listed = _add(contexts, listed, len(contexts.counts) - 1, graph.repeats[word])
    return Mover(np.int64(class_of[word]), graph.frequencies[word], listed)  # type: ignore[arg-type]


@inline
def gather_class(class_bigrams: Ints, home: int, contexts: Contexts) -> Mover:
    """Copy a whole class's bigrams into `contexts`, so that it can move as one word would."""
    listed = frequency = 0
    for other in range(len(class_bigrams)):
        frequency += class_bigrams[home, other]
        if other != home:
            listed = _add(contexts, listed, 2 * other, class_bigrams[home, other])
            listed = _add(contexts, listed, 2 * other + 1, class_bigrams[other, home])
    listed = _add(contexts, listed, len(contexts.counts) - 1, class_bigrams[home, home])
    return Mover(home, frequency, listed)


@inline
def clear(contexts: Contexts, mover: Mover) -> None:
    """Zero the counts that were gathered for a mover."""
    for i in range(mover.distinct_contexts):
        contexts.counts[contexts.listed[i]] = 0


@inline
def _add(contexts: Contexts, listed: int, context: int, count: int) -> int:
    """Add to a context's count, and return the new length of the list.

    Writing past the list's end every time, and adding a comparison to its length, saves a branch.
    """
    before: int = contexts.counts[context]
    contexts.counts[context] = before + count
    contexts.listed[np.uint64(listed)] = context
    return listed + ((before == 0) & (count != 0))
