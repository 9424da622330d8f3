"""Each word's neighbours, and the classes that they fall in.

A context is a class on one side of a word: 2c where class c follows the word, 2c + 1 where it
precedes it. One more context, the last, is the word next to itself, since that neighbour moves too.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Ints, UInt16s, UInt32s
from wordkin.core.threads import Workers
from wordkin.counting.bigrams import Bigrams, unpack
from wordkin.kernels.decorators import inline, kernel


class Graph(NamedTuple):
    """Word w's neighbours lie at starts[w]:starts[w + 1]."""

    starts: Ints
    neighbours: UInt32s
    """2v where v follows the word, 2v + 1 where v precedes it."""
    counts: Ints
    repeats: Ints
    """How often each word follows itself. If this is empty, `neighbours` says."""
    frequencies: Ints


class Contexts(NamedTuple):
    """Scratch space for one mover's count in each context. All counts are zero between movers."""

    counts: Ints
    listed: UInt16s
    """The contexts with a count. The mover next to itself, if it ever is, comes last."""


class Mover(NamedTuple):
    """A word, or a whole class, that may leave its class, once its contexts are gathered."""

    home: int
    frequency: int
    breadth: int
    """How many contexts it has."""


def build_graph(bigrams: Bigrams, frequencies: Ints, workers: Workers) -> Graph:
    """Each word lists those that follow it, then those that precede it."""
    return _built(bigrams, frequencies, workers, (0, 1), np.zeros(len(frequencies), np.int64))


def build_word_graph(bigrams: Bigrams, frequencies: Ints, workers: Workers, sides: Sequence[int]) -> Graph:
    """For models whose contexts are words: a word is its own neighbour like any other."""
    return _built(bigrams, frequencies, workers, sides, np.zeros(0, np.int64))


def _built(
    bigrams: Bigrams, frequencies: Ints, workers: Workers, sides: Sequence[int], repeats: Ints
) -> Graph:
    """A thread fills each side."""
    degrees = np.zeros((2, len(frequencies)), np.int64)
    for piece in bigrams.pieces():
        _count_neighbours(piece, degrees, len(repeats) == 0)
    degrees[[side for side in (0, 1) if side not in sides]] = 0
    starts = np.insert(np.cumsum(degrees.sum(axis=0)), 0, 0)
    graph = Graph(
        starts, np.empty(starts[-1], np.uint32), np.empty(starts[-1], np.int64), repeats, frequencies
    )
    free = starts[:-1].copy(), starts[:-1] + degrees[0]
    for piece in bigrams.pieces():
        workers.run([partial(_list_neighbours, piece, graph, free[side], side) for side in sides[::-1]])
    return graph


def empty_contexts(classes: int) -> Contexts:
    return Contexts(np.zeros(2 * classes + 1, np.int64), np.empty(2 * classes + 2, np.uint16))


@kernel
def _count_neighbours(bigrams: Bigrams, degrees: Ints, lists_repeats: bool) -> None:
    for pair in bigrams.pairs:
        left, right = unpack(pair)
        degrees[0, left] += left != right or lists_repeats
        degrees[1, right] += left != right or lists_repeats


@kernel
def _list_neighbours(bigrams: Bigrams, graph: Graph, free: Ints, side: int) -> None:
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
def gather_word(graph: Graph, class_of: UInt16s, word: int, contexts: Contexts) -> Mover:
    listed = 0
    for i in range(np.uint64(graph.starts[word]), np.uint64(graph.starts[word + 1])):
        neighbour = graph.neighbours[i]
        context = 2 * class_of[neighbour >> 1] + (neighbour & 1)
        listed = _add(contexts, listed, context, graph.counts[i])
    listed = _add(contexts, listed, len(contexts.counts) - 1, graph.repeats[word])
    return Mover(np.int64(class_of[word]), graph.frequencies[word], listed)  # type: ignore[arg-type]


@inline
def gather_class(class_bigrams: Ints, home: int, contexts: Contexts) -> Mover:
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
    for i in range(mover.breadth):
        contexts.counts[contexts.listed[i]] = 0


@inline
def _add(contexts: Contexts, listed: int, context: int, count: int) -> int:
    """Return the new length of the list. Writing past its end every time saves a branch."""
    before: int = contexts.counts[context]
    contexts.counts[context] = before + count
    contexts.listed[np.uint64(listed)] = context
    return listed + ((before == 0) & (count != 0))
