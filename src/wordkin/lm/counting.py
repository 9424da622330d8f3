"""Counting n-grams an order at a time, without sorting them or hashing.

Each position of the text knows the node of the context that ends just before it. If the positions are
visited in the order of their symbols, every context meets its children in rising order, and can number them
as they come.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Ints, UInt32s
from wordkin.kernels.decorators import kernel
from wordkin.kernels.hints import AHEAD, prefetch
from wordkin.lm.symbols import BOUNDARY, frequencies_of

_POSITIONS_PER_CALL = 1 << 21
_SIZE, _YOUNGEST = 0, 1
"""What a context keeps while it meets its children: how many so far, and 1 + the last one's symbol."""


class Level(NamedTuple):
    """The n-grams of one length. Here they are numbered from 0 within their level."""

    starts: UInt32s
    """Where the children of each context of the level below begin, and where the last one's end."""
    symbols: UInt32s
    counts: UInt32s
    suffixes: UInt32s
    """Each n-gram without its first symbol, in the level below."""


class _Stream(NamedTuple):
    symbols: UInt32s
    by_symbol: UInt32s
    """The positions from 1 on, in the order of their symbols."""


class _Nodes(NamedTuple):
    at: UInt32s
    """For each position, 1 + the number of the n-gram that ends there, or 0 if none does."""
    size: int


class _Step(NamedTuple):
    """From the n-grams of one length to those of the next."""

    parents: UInt32s
    """As `_Nodes.at`, but for the context that ends just before each position."""
    shorter: UInt32s
    longer: UInt32s
    """At first, each n-gram's rank among its siblings, from 1."""


def count_levels(
    histories: UInt32s, targets: UInt32s, alphabets: tuple[int, int], order: int
) -> Iterator[tuple[Level, Level]]:
    """For each length from 1 to `order`, the contexts, and the events, which end in a target."""
    is_shared = histories is targets
    context_level, contexts = _unigrams(histories, alphabets[0])
    event_level, events = (context_level, contexts) if is_shared else _unigrams(targets, alphabets[1])
    yield context_level, event_level
    history_stream = _stream(histories, context_level)
    target_stream = history_stream if is_shared else _stream(targets, event_level)
    sentence_starts = np.flatnonzero(histories[:-1] == BOUNDARY) + 1
    for length in range(2, order + 1):
        parents = _Nodes(np.roll(contexts.at, 1), contexts.size)
        if length > 2:  # A context may start at a boundary, but not run through one.
            parents.at[sentence_starts] = 0
        event_level, events = _extend(parents, target_stream, events)
        if is_shared or length == order:  # No context is as long as the order.
            context_level, contexts = event_level, events
        else:
            context_level, contexts = _extend(parents, history_stream, contexts)
        yield context_level, event_level


def _unigrams(symbols: UInt32s, alphabet: int) -> tuple[Level, _Nodes]:
    level = Level(
        starts=np.array([0, alphabet], np.uint32),
        symbols=np.arange(alphabet, dtype=np.uint32),
        counts=frequencies_of(symbols[1:], alphabet).astype(np.uint32),
        suffixes=np.zeros(alphabet, np.uint32),
    )
    return level, _Nodes(symbols + np.uint32(1), alphabet)


def _stream(symbols: UInt32s, unigrams: Level) -> _Stream:
    stream = _Stream(symbols, np.empty(len(symbols) - 1, np.uint32))
    free = unigrams.counts.cumsum(dtype=np.int64) - unigrams.counts
    for start, stop in _spans(1, len(symbols)):
        _place_by_symbol(stream, free, start, stop)
    return stream


def _extend(parents: _Nodes, stream: _Stream, shorter: _Nodes) -> tuple[Level, _Nodes]:
    step = _Step(parents.at, shorter.at, np.zeros(len(stream.symbols), np.uint32))
    families = np.zeros((parents.size + 1, 2), np.uint32)
    for start, stop in _spans(0, len(stream.by_symbol)):
        _rank_siblings(step, stream.symbols, stream.by_symbol[start:stop], families)
    families[0] = 0
    starts = families[:, _SIZE].cumsum(dtype=np.uint32)
    del families
    level = Level(starts, *(np.zeros(starts[-1], np.uint32) for _ in range(3)))
    for start, stop in _spans(1, len(stream.symbols)):
        _number_ngrams(step, stream.symbols, level, start, stop)
    return level, _Nodes(step.longer, int(starts[-1]))


def _spans(start: int, stop: int) -> Iterator[tuple[int, int]]:
    return pairwise([*range(start, stop, _POSITIONS_PER_CALL), stop])


@kernel
def _place_by_symbol(stream: _Stream, free: Ints, start: int, stop: int) -> None:
    for position in range(start, stop):
        symbol = stream.symbols[position]
        stream.by_symbol[free[symbol]] = position
        free[symbol] += 1


@kernel
def _rank_siblings(step: _Step, symbols: UInt32s, positions: UInt32s, families: UInt32s) -> None:
    for i, position in enumerate(positions):
        soon, later = (
            positions[min(i + AHEAD, len(positions) - 1)],
            positions[min(i + 2 * AHEAD, len(positions) - 1)],
        )
        for array in step.parents, step.longer, symbols:
            prefetch(array, later)
        prefetch(families, 2 * step.parents[soon])
        parent, youngest = step.parents[position], symbols[position] + 1
        families[parent, _SIZE] += families[parent, _YOUNGEST] != youngest
        families[parent, _YOUNGEST] = youngest
        step.longer[position] = families[parent, _SIZE]


@kernel
def _number_ngrams(step: _Step, symbols: UInt32s, level: Level, start: int, stop: int) -> None:
    for position in range(start, stop):
        parent = step.parents[position]
        prefetch(level.starts, step.parents[min(position + AHEAD, stop - 1)] - 1)
        step.longer[position] = step.longer[position] + level.starts[parent - 1] if parent else 0
    for position in range(start, stop):
        for array in level.symbols, level.suffixes, level.counts:
            prefetch(array, step.longer[min(position + AHEAD, stop - 1)] - 1)
        if step.longer[position]:
            ngram = np.uint32(step.longer[position] - 1)
            level.symbols[ngram] = symbols[position]
            level.suffixes[ngram] = step.shorter[position] - 1
            level.counts[ngram] += 1
