"""Counting n-grams on disk, with the results of `counting.py`.

As there, each position of the text knows the context that ends just before it. The positions are partitioned
by ranges of contexts. Sorting a partition in memory gives the children of those contexts, which are the next
stretch of the level, and each position is answered with the number of its n-gram.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Matrix, UInt32s, UInt64s
from wordkin.core.disk_arrays import DiskArray
from wordkin.core.paging import in_blocks
from wordkin.kernels.decorators import kernel
from wordkin.kernels.hints import AHEAD, prefetch
from wordkin.lm.components import SymbolView
from wordkin.lm.counting import NgramCounts, tally
from wordkin.lm.partitions import DiskJob, Partitions, looked_up
from wordkin.lm.symbols import BOUNDARY

_CONTEXT, _SYMBOL, _SUFFIX = 0, 1, 2
"""These are the columns of a position's row. Each holds 1 + a number, and a context of 0 means none."""


class DiskLevel:
    """The n-grams of one length, in stretches that each fit in memory and have whole families of siblings."""

    def __init__(self) -> None:
        self._ends, self._symbols, self.counts, self.suffixes = (DiskArray() for _ in range(4))
        self.edges, self.context_edges = [0], [0]
        """Stretch i starts at the n-gram edges[i], and has the children of contexts from context_edges[i]."""

    @property
    def stretches(self) -> range:
        """The numbers of the stretches."""
        return range(len(self.edges) - 1)

    def append(self, stretch: NgramCounts) -> None:
        """Add the children of the next contexts."""
        self._ends.append(stretch.starts[1:])
        self._symbols.append(stretch.symbols)
        self.counts.append(stretch.counts)
        self.suffixes.append(stretch.suffixes)
        self.edges.append(len(self.counts))
        self.context_edges.append(len(self._ends))

    def span(self, stretch: int) -> tuple[int, int]:
        """Tell where a stretch's n-grams start and stop."""
        return self.edges[stretch], self.edges[stretch + 1]

    def context_span(self, stretch: int) -> tuple[int, int]:
        """Tell where a stretch's contexts start and stop in the level below."""
        return self.context_edges[stretch], self.context_edges[stretch + 1]

    def read(self, stretch: int) -> NgramCounts:
        """Read a stretch as a level of its own, in which n-gram i has the suffix i."""
        starts = np.append(np.uint32(0), self._ends.read(*self.context_span(stretch)))
        symbols, counts = self._symbols.read(*self.span(stretch)), self.counts.read(*self.span(stretch))
        return NgramCounts(starts, symbols, counts, np.arange(len(counts), dtype=np.uint32))


class _Text(NamedTuple):
    """A text as one side of a view sees it."""

    at: DiskArray
    """Each position holds 1 + its symbol."""
    alphabet: int


class _Contexts(NamedTuple):
    """The contexts that the next level extends."""

    at: DiskArray
    """For each position, this holds 1 + the number of the context that ends there, or 0 if none does."""
    counts: DiskArray
    histories: _Text | None
    """Contexts of two symbols or more have the text here, as they are not extended past its boundaries."""


class _KeyLayout(NamedTuple):
    """From its highest bits down, a sorting key has a context, a symbol and the number of a row."""

    first_context: int
    symbol_bits: int
    row_bits: int


def count_levels(
    view: SymbolView, symbols: UInt32s, order: int, job: DiskJob
) -> Iterator[tuple[DiskLevel, DiskLevel]]:
    """For each length from 1 to `order`, yield the contexts and the events, which end in a target."""
    history_alphabet, target_alphabet = view.alphabet_sizes
    context_level, histories = event_level, targets = _unigrams(symbols, view.target_of, target_alphabet, job)
    if not view.is_shared:
        context_level, histories = _unigrams(symbols, view.history_of, history_alphabet, job)
    yield context_level, event_level
    context_at, event_at = histories.at, targets.at
    for length in range(2, order + 1):
        parents = _Contexts(context_at, context_level.counts, histories if length > 2 else None)
        event_level, event_at = _extend(parents, targets, event_at, job, is_top=length == order)
        if view.is_shared or length == order:  # No context is as long as the order.
            context_level, context_at = event_level, event_at
        else:
            context_level, context_at = _extend(parents, histories, context_at, job, is_top=False)
        del parents  # This frees its files.
        yield context_level, event_level


def _unigrams(symbols: UInt32s, seen_as: UInt32s, alphabet: int, job: DiskJob) -> tuple[DiskLevel, _Text]:
    text, counts = _Text(DiskArray(), alphabet), np.zeros(alphabet, np.uint32)
    for block in in_blocks(symbols, job.block):
        seen = looked_up(seen_as, block)
        tally(seen, 0, counts)
        text.at.append(seen + np.uint32(1))
    counts[BOUNDARY] -= 1  # The one that starts the text is never predicted.
    level, starts = DiskLevel(), np.array([0, alphabet], np.uint32)
    level.append(NgramCounts(starts, np.arange(alphabet, dtype=np.uint32), counts, np.zeros_like(counts)))
    return level, text


def _extend(
    parents: _Contexts, text: _Text, shorter: DiskArray, job: DiskJob, is_top: bool
) -> tuple[DiskLevel, DiskArray]:
    """Count the n-grams that are one symbol longer than `shorter`. Below the top, tell where each occurs."""
    symbol_bits = text.alphabet.bit_length()
    capacity = min(job.block, 1 << (64 - symbol_bits) // 2)  # A context and a row share the rest of a key.
    # Partition 0 has the positions with no context, whose answer stays 0.
    edges = [0, *(edge + 1 for edge in _context_edges(parents.counts, capacity))]
    runs = range(1, len(text.at), job.block)
    partitions = Partitions(
        lambda run: _columns(parents, text, shorter, runs[run], runs[run] + job.block), len(runs), edges, job
    )

    def count(partition: int) -> NgramCounts:
        if partitions.size(partition) > capacity:
            return _count_one_context(partitions, partition, text.alphabet, is_top)
        layout = _KeyLayout(edges[partition], symbol_bits, (capacity - 1).bit_length())
        contexts = edges[partition + 1] - edges[partition]
        stretch, numbers = _count_by_sorting(partitions.rows(partition), contexts, layout)
        if not is_top:
            partitions.answer(partition, [numbers])
        return stretch

    level = DiskLevel()
    for stretch in job.workers.map(count, range(1, len(edges) - 1)):
        level.append(stretch)
    partitions.drop_rows()
    longer = DiskArray(length=1)
    if not is_top:
        offsets = np.array([0, *level.edges[:-1]], np.uint32)
        for numbers in job.workers.map(partial(partitions.answers, offsets=offsets), range(len(runs))):
            longer.append(numbers)
    return level, longer


def _context_edges(counts: DiskArray, capacity: int) -> Iterator[int]:
    """Cut contexts into ranges that occur up to `capacity` times. A more frequent one is a range alone."""
    if not len(counts):  # Even a level with no contexts has one stretch.
        yield 0
    for first in range(0, len(counts), capacity):
        # A context that never occurs still takes room in a key.
        weights = np.maximum(counts.read(first, first + capacity), 1)
        ends, start = weights.cumsum(dtype=np.int64), 0
        while start < len(ends):
            yield first + start
            start = max(int(ends.searchsorted(ends[start] - weights[start] + capacity, "right")), start + 1)
    yield len(counts)


def _columns(parents: _Contexts, text: _Text, shorter: DiskArray, start: int, stop: int) -> list[UInt32s]:
    """Make a row for each of some positions."""
    stop = min(stop, len(text.at))
    contexts = parents.at.read(start - 1, stop - 1)
    if parents.histories:
        contexts *= parents.histories.at.read(start - 1, stop - 1) != BOUNDARY + 1
    return [contexts, text.at.read(start, stop), shorter.read(start, stop)]


def _count_by_sorting(
    rows: Matrix[np.uint32], contexts: int, layout: _KeyLayout
) -> tuple[NgramCounts, UInt32s]:
    """Count the n-grams of some rows, and give each row the number of its own, from 1."""
    keys, numbers = np.empty(len(rows), np.uint64), np.empty(len(rows), np.uint32)
    _pack_keys(rows, layout, keys)
    keys.sort()
    starts, symbols, counts, suffixes = stretch = NgramCounts(
        np.zeros(contexts + 1, np.uint32), *np.zeros((3, len(rows)), np.uint32)
    )
    size = _number_ngrams(rows, layout, keys, stretch, numbers)
    return NgramCounts(
        starts.cumsum(dtype=np.uint32), symbols[:size], counts[:size], suffixes[:size]
    ), numbers


def _count_one_context(partitions: Partitions, partition: int, alphabet: int, is_top: bool) -> NgramCounts:
    """Count the children of a context that occurs too often to sort, in tables of all the symbols."""
    counts, suffixes = np.zeros((2, alphabet + 1), np.uint32)
    for rows in partitions.batches(partition):
        tally(rows[:, _SYMBOL].copy(), 0, counts)
        suffixes[rows[:, _SYMBOL]] = rows[:, _SUFFIX]
    if not is_top:
        numbers = (counts > 0).cumsum(dtype=np.uint32)
        partitions.answer(partition, (numbers[rows[:, _SYMBOL]] for rows in partitions.batches(partition)))
    seen = np.flatnonzero(counts).astype(np.uint32)
    return NgramCounts(np.array([0, len(seen)], np.uint32), seen - 1, counts[seen], suffixes[seen] - 1)


@kernel
def _pack_keys(rows: Matrix[np.uint32], layout: _KeyLayout, keys: UInt64s) -> None:
    for row in range(len(rows)):
        context = np.uint64(rows[row, _CONTEXT] - layout.first_context)
        ngram = context << np.uint64(layout.symbol_bits) | np.uint64(rows[row, _SYMBOL])
        keys[row] = ngram << np.uint64(layout.row_bits) | np.uint64(row)


@kernel
def _number_ngrams(
    rows: Matrix[np.uint32], layout: _KeyLayout, keys: UInt64s, stretch: NgramCounts, numbers: UInt32s
) -> int:
    """Fill in a stretch from sorted keys, and return its size. `starts` gets the sizes of the families."""
    row_bits, symbol_bits = np.uint64(layout.row_bits), np.uint64(layout.symbol_bits)
    row_mask, size, previous = np.uint64((1 << layout.row_bits) - 1), 0, np.uint64(0)
    for i, key in enumerate(keys):
        soon = keys[min(i + AHEAD, len(keys) - 1)] & row_mask
        prefetch(rows, np.uint64(3) * soon)
        prefetch(numbers, soon)
        row, ngram = key & row_mask, key >> row_bits
        # Adding the comparison saves a branch that cannot be predicted. No n-gram is 0, as no symbol is.
        is_new, previous = ngram != previous, ngram
        size += is_new
        stretch.starts[(ngram >> symbol_bits) + np.uint64(1)] += is_new
        place = np.uint64(size - 1)
        stretch.symbols[place], stretch.suffixes[place] = rows[row, _SYMBOL] - 1, rows[row, _SUFFIX] - 1
        stretch.counts[place] += 1
        numbers[row] = size
    return size
