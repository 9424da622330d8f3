"""Counting n-grams an order at a time, without sorting them or hashing.

Each position of the text knows the node of the context that ends just before it. If the positions are
visited in the order of their symbols, every context meets its children in rising order, and can number them
as they come.

Positions that come after different symbols have different contexts. So they are put in groups by the symbol
before them, and threads visit the groups side by side.
"""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Matrix, UInt32s
from wordkin.core.threads import Workers
from wordkin.kernels.decorators import kernel
from wordkin.kernels.hints import AHEAD, prefetch
from wordkin.lm.symbols import BOUNDARY, frequencies_of

_POSITIONS_PER_CALL = 1 << 19
_GROUPS = 8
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
    groups: list[UInt32s]
    """Together these have the positions from 1 on. Each has its own in the order of their symbols."""


class _Grouping(NamedTuple):
    """The group of position i is group_after[histories[i - 1]]."""

    histories: UInt32s
    group_after: UInt32s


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
    histories: UInt32s, targets: UInt32s, alphabet_sizes: tuple[int, int], order: int, workers: Workers
) -> Iterator[tuple[NgramCounts, NgramCounts]]:
    """For each length from 1 to `order`, yield the contexts and the events, which end in a target."""
    is_shared = histories is targets
    history_alphabet, target_alphabet = alphabet_sizes
    context_level, contexts = _unigrams(histories, history_alphabet)
    event_level, events = (context_level, contexts) if is_shared else _unigrams(targets, target_alphabet)
    yield context_level, event_level
    if order == 1:
        return
    grouping = _even_grouping(histories, context_level.counts)
    history_text = _indexed(histories, history_alphabet, grouping)
    target_text = history_text if is_shared else _indexed(targets, target_alphabet, grouping)
    sentence_starts = np.flatnonzero(histories[:-1] == BOUNDARY) + 1
    for length in range(2, order + 1):
        parents = _NgramsInText(np.roll(contexts.at, 1), contexts.size)
        if length > 2:  # A context may start at a boundary, but not run through one.
            parents.at[sentence_starts] = 0
        event_level, events = _extend(parents, target_text, events, workers)
        if is_shared or length == order:  # No context is as long as the order.
            context_level, contexts = event_level, events
        else:
            context_level, contexts = _extend(parents, history_text, contexts, workers)
        yield context_level, event_level


def _unigrams(symbols: UInt32s, alphabet: int) -> tuple[NgramCounts, _NgramsInText]:
    level = NgramCounts(
        starts=np.array([0, alphabet], np.uint32),
        symbols=np.arange(alphabet, dtype=np.uint32),
        counts=frequencies_of(symbols[1:], alphabet).astype(np.uint32),
        suffixes=np.zeros(alphabet, np.uint32),
    )
    return level, _NgramsInText(symbols + np.uint32(1), alphabet)


def _even_grouping(histories: UInt32s, counts: UInt32s) -> _Grouping:
    """Cut the history symbols into ranges that occur about equally often."""
    before = counts.cumsum(dtype=np.int64) - counts
    return _Grouping(histories, (before * _GROUPS // len(histories)).astype(np.uint32))


def _indexed(symbols: UInt32s, alphabet: int, grouping: _Grouping) -> _IndexedText:
    """Index a text by a counting sort of its positions."""
    sizes, positions = np.zeros((_GROUPS, alphabet), np.uint32), np.empty(len(symbols) - 1, np.uint32)
    for start, stop in _spans(1, len(symbols)):
        _count_by_symbol(grouping, symbols, sizes, start, stop)
    free = sizes.cumsum(dtype=np.uint32).reshape(sizes.shape)
    free -= sizes
    groups = np.split(positions, free[1:, 0])
    for start, stop in _spans(1, len(symbols)):
        _place_by_symbol(grouping, symbols, free, positions, start, stop)
    return _IndexedText(symbols, groups)


def _extend(
    parents: _NgramsInText, text: _IndexedText, shorter: _NgramsInText, workers: Workers
) -> tuple[NgramCounts, _NgramsInText]:
    """Count the n-grams that are one symbol longer than `shorter`."""
    extension = _Extension(parents.at, shorter.at, np.zeros(len(text.symbols), np.uint32))
    starts = _family_starts(extension, text, parents.size, workers)
    size = int(starts[-1])
    counts = np.zeros(1 + size, np.uint32)  # The first is for the positions where no n-gram ends.
    level = NgramCounts(starts, np.zeros(size, np.uint32), counts[1:], np.zeros(size, np.uint32))

    def numbered(span: tuple[int, int]) -> UInt32s:
        start, stop = span
        _number_ngrams(extension, text.symbols, level, start, stop)
        return extension.longer[start:stop]

    for numbers in workers.map(numbered, _spans(1, len(text.symbols))):
        tally(numbers, 0, counts)  # Two threads that added to one count could lose some of it.
    return level, _NgramsInText(extension.longer, size)


def _family_starts(extension: _Extension, text: _IndexedText, contexts: int, workers: Workers) -> UInt32s:
    """Rank every n-gram among its siblings, and find where each context's children start."""
    tallies = np.zeros((1 + contexts, 2), np.uint32)
    # The spans of a group must be taken in order, so a round has one span of each group.
    for start, stop in _spans(0, max(map(len, text.groups))):
        spans = [group[start:stop] for group in text.groups if start < len(group)]
        workers.run([partial(_rank_siblings, extension, text.symbols, span, tallies) for span in spans])
    return tallies[:, _CHILDREN].cumsum(dtype=np.uint32)


def _spans(start: int, stop: int) -> Iterator[tuple[int, int]]:
    return pairwise([*range(start, stop, _POSITIONS_PER_CALL), stop])


@kernel
def tally(keys: UInt32s, first_key: int, counts: UInt32s) -> None:
    """Add 1 to counts[key - first_key] for each key."""
    for i, key in enumerate(keys):
        prefetch(counts, keys[min(i + AHEAD, len(keys) - 1)] - first_key)
        counts[np.uint64(key - first_key)] += 1


@kernel
def _count_by_symbol(
    grouping: _Grouping, symbols: UInt32s, sizes: Matrix[np.uint32], start: int, stop: int
) -> None:
    for position in range(start, stop):
        sizes[grouping.group_after[grouping.histories[position - 1]], symbols[position]] += 1


@kernel
def _place_by_symbol(
    grouping: _Grouping, symbols: UInt32s, free: Matrix[np.uint32], positions: UInt32s, start: int, stop: int
) -> None:
    for position in range(start, stop):
        group, symbol = grouping.group_after[grouping.histories[position - 1]], symbols[position]
        positions[free[group, symbol]] = position
        free[group, symbol] += 1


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
        if not parent:
            continue
        # A new symbol is a new child. Adding the comparison saves a branch that cannot be predicted.
        tallies[parent, _CHILDREN] += tallies[parent, _LAST_SYMBOL] != last_symbol
        tallies[parent, _LAST_SYMBOL] = last_symbol
        extension.longer[position] = tallies[parent, _CHILDREN]


@kernel
def _number_ngrams(
    extension: _Extension, symbols: UInt32s, level: NgramCounts, start: int, stop: int
) -> None:
    """Turn the ranks into numbers within the level, and fill in its symbols and suffixes.

    Threads may meet the same n-gram, but then they write the same values.
    """
    for position in range(start, stop):
        parent = extension.parents[position]
        prefetch(level.starts, extension.parents[min(position + AHEAD, stop - 1)] - 1)
        extension.longer[position] = extension.longer[position] + level.starts[parent - 1] if parent else 0
    for position in range(start, stop):
        for array in level.symbols, level.suffixes:
            prefetch(array, extension.longer[min(position + AHEAD, stop - 1)] - 1)
        if extension.longer[position]:
            ngram = np.uint32(extension.longer[position] - 1)
            level.symbols[ngram] = symbols[position]
            level.suffixes[ngram] = extension.shorter[position] - 1
