"""Counting n-grams an order at a time, without sorting them or hashing.

Each position of the text knows the node of the context that ends just before it. If the positions are
visited in the order of their symbols, every context meets its children in rising order, and can number them
as they come.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Ints, Matrix, UInt32s
from wordkin.kernels.decorators import kernel
from wordkin.kernels.hints import AHEAD, prefetch
from wordkin.lm.symbols import BOUNDARY, frequencies_of

_POSITIONS_PER_CALL = 1 << 21
_CHILDREN, _LAST_SYMBOL = 0, 1
"""A context's tally has two columns: how many children it has met so far, and 1 + the last one's symbol."""


class NgramCounts(NamedTuple):
    """The n-grams of one length, which are a level of the trie. Here they are numbered from 0 within it."""

    starts: UInt32s
    """The children of context i of the level below are numbered from starts[i] up to starts[i + 1]."""
    symbols: UInt32s
    """These are the last symbols of the n-grams."""
    counts: UInt32s
    suffixes: UInt32s
    """Without its first symbol, each n-gram has this number in the level below."""


class _IndexedText(NamedTuple):
    """A text, with an index of where each symbol occurs."""

    symbols: UInt32s
    by_symbol: UInt32s
    """These are the positions from 1 on, in the order of their symbols."""


class _NgramsInText(NamedTuple):
    """Where in a text the n-grams of one length occur."""

    at: UInt32s
    """For each position, this holds 1 + the number of the n-gram that ends there, or 0 if none does."""
    size: int
    """There are this many distinct n-grams."""


class _Extension(NamedTuple):
    """Three arrays like `_NgramsInText.at`, for going from the n-grams of one length to the next."""

    parents: UInt32s
    """This holds the context that ends just before each position."""
    shorter: UInt32s
    longer: UInt32s
    """Until they are numbered, this holds each n-gram's rank among its siblings, from 1."""


def count_levels(
    histories: UInt32s, targets: UInt32s, alphabet_sizes: tuple[int, int], order: int
) -> Iterator[tuple[NgramCounts, NgramCounts]]:
    """For each length from 1 to `order`, yield the contexts and the events, which end in a target."""
    is_shared = histories is targets
    history_alphabet, target_alphabet = alphabet_sizes
    context_level, contexts = _unigrams(histories, history_alphabet)
    event_level, events = (context_level, contexts) if is_shared else _unigrams(targets, target_alphabet)
    yield context_level, event_level
    history_text = _indexed(histories, context_level)
    target_text = history_text if is_shared else _indexed(targets, event_level)
    sentence_starts = np.flatnonzero(histories[:-1] == BOUNDARY) + 1
    for length in range(2, order + 1):
        parents = _NgramsInText(np.roll(contexts.at, 1), contexts.size)
        if length > 2:  # A context may start at a boundary, but not run through one.
            parents.at[sentence_starts] = 0
        event_level, events = _extend(parents, target_text, events)
        if is_shared or length == order:  # No context is as long as the order.
            context_level, contexts = event_level, events
        else:
            context_level, contexts = _extend(parents, history_text, contexts)
        yield context_level, event_level


def _unigrams(symbols: UInt32s, alphabet: int) -> tuple[NgramCounts, _NgramsInText]:
    level = NgramCounts(
        starts=np.array([0, alphabet], np.uint32),
        symbols=np.arange(alphabet, dtype=np.uint32),
        counts=frequencies_of(symbols[1:], alphabet).astype(np.uint32),
        suffixes=np.zeros(alphabet, np.uint32),
    )
    return level, _NgramsInText(symbols + np.uint32(1), alphabet)


def _indexed(symbols: UInt32s, unigrams: NgramCounts) -> _IndexedText:
    """Index a text by a counting sort of its positions."""
    text = _IndexedText(symbols, np.empty(len(symbols) - 1, np.uint32))
    free = unigrams.counts.cumsum(dtype=np.int64) - unigrams.counts
    for start, stop in _spans(1, len(symbols)):
        _place_by_symbol(text, free, start, stop)
    return text


def _extend(
    parents: _NgramsInText, text: _IndexedText, shorter: _NgramsInText
) -> tuple[NgramCounts, _NgramsInText]:
    """Count the n-grams that are one symbol longer than `shorter`."""
    extension = _Extension(parents.at, shorter.at, np.zeros(len(text.symbols), np.uint32))
    tallies = np.zeros((parents.size + 1, 2), np.uint32)
    for start, stop in _spans(0, len(text.by_symbol)):
        _rank_siblings(extension, text.symbols, text.by_symbol[start:stop], tallies)
    tallies[0] = 0  # That row took the positions with no context.
    starts = tallies[:, _CHILDREN].cumsum(dtype=np.uint32)
    del tallies
    level = NgramCounts(starts, *(np.zeros(starts[-1], np.uint32) for _ in range(3)))
    for start, stop in _spans(1, len(text.symbols)):
        _number_ngrams(extension, text.symbols, level, start, stop)
    return level, _NgramsInText(extension.longer, int(starts[-1]))


def _spans(start: int, stop: int) -> Iterator[tuple[int, int]]:
    return pairwise([*range(start, stop, _POSITIONS_PER_CALL), stop])


@kernel
def _place_by_symbol(text: _IndexedText, free: Ints, start: int, stop: int) -> None:
    for position in range(start, stop):
        symbol = text.symbols[position]
        text.by_symbol[free[symbol]] = position
        free[symbol] += 1


@kernel
def _rank_siblings(
    extension: _Extension, symbols: UInt32s, positions: UInt32s, tallies: Matrix[np.uint32]
) -> None:
    """Rank the n-gram at each position among the children of its context."""
    for i, position in enumerate(positions):
        soon, later = (
            positions[min(i + AHEAD, len(positions) - 1)],
            positions[min(i + 2 * AHEAD, len(positions) - 1)],
        )
        for array in extension.parents, extension.longer, symbols:
            prefetch(array, later)
        prefetch(tallies, 2 * extension.parents[soon])
        parent, last_symbol = extension.parents[position], symbols[position] + 1
        # A new symbol is a new child. Adding the comparison saves a branch that cannot be predicted.
        tallies[parent, _CHILDREN] += tallies[parent, _LAST_SYMBOL] != last_symbol
        tallies[parent, _LAST_SYMBOL] = last_symbol
        extension.longer[position] = tallies[parent, _CHILDREN]


@kernel
def _number_ngrams(
    extension: _Extension, symbols: UInt32s, level: NgramCounts, start: int, stop: int
) -> None:
    """Turn the ranks into numbers within the level, and fill in the level."""
    for position in range(start, stop):
        parent = extension.parents[position]
        prefetch(level.starts, extension.parents[min(position + AHEAD, stop - 1)] - 1)
        extension.longer[position] = extension.longer[position] + level.starts[parent - 1] if parent else 0
    for position in range(start, stop):
        for array in level.symbols, level.suffixes, level.counts:
            prefetch(array, extension.longer[min(position + AHEAD, stop - 1)] - 1)
        if extension.longer[position]:
            ngram = np.uint32(extension.longer[position] - 1)
            level.symbols[ngram] = symbols[position]
            level.suffixes[ngram] = extension.shorter[position] - 1
            level.counts[ngram] += 1
