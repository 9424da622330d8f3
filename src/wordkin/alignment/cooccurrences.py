"""Numbering the pairs of words that meet in a bitext, once, so that EM does no searching."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordkin.alignment.batches import PairBatch
from wordkin.alignment.translations import PairedWords
from wordkin.alignment.vocabularies import WHOLE_WORDS, WordProperties
from wordkin.core.arrays import Float32s, Ints, Matrix, UInt32s
from wordkin.core.errors import InputError
from wordkin.core.threads import Workers
from wordkin.kernels.children import Children, find
from wordkin.kernels.decorators import kernel
from wordkin.kernels.hints import AHEAD, prefetch

MOST_WORD_PAIRS = 300_000_000

_MOST_INDEXED_CELLS = 64_000_000
"""The index keeps the rows of this many cells, at 4 bytes each. The rest are looked up in every pass."""
_LEAST_BACKLOG = 8_000_000
"""At least this many pairs of words are collected before they are merged with those that are known."""
_BYTES_PER_PAIR = 80
_PAIRS_PER_TASK = 1 << 16


class GroupPairs(NamedTuple):
    """The pairs of groups that meet, at one level of prefix."""

    pairs: Children
    rows: UInt32s
    """For each pair of words, this is the row of its pair of groups."""


class CooccurrenceIndex:
    """A row number, from 1, for each source word and target word that occur in the same sentence pair."""

    def __init__(
        self,
        batches: Sequence[PairBatch],
        sides: tuple[WordProperties, WordProperties],
        levels: int,
        workers: Workers,
    ) -> None:
        self._batches, self._sides = batches, sides
        keys = _meeting_words(batches, workers)
        self.words = PairedWords((keys >> 32).astype(np.uint32), keys.astype(np.uint32))
        self.size = len(keys) + 1
        """The size counts row 0, which is no pair."""
        del keys
        self.levels = list(workers.map(self._level, range(levels)))
        indexed = int(np.cumsum([batch.cells for batch in batches]).searchsorted(_MOST_INDEXED_CELLS))
        self._rows: list[UInt32s] = []  # While this is empty, `rows_of` searches.
        self._rows = list(workers.map(self.rows_of, range(indexed)))

    def gather(self, batch: int, table: Float32s) -> tuple[UInt32s, Float32s]:
        """Find the rows of a batch's cells, and copy those rows out of a table with two columns."""
        rows = self.rows_of(batch)
        cells = np.empty((len(rows), 2), np.float32)
        _gather(table, rows, cells)
        return rows, cells

    def parts(self) -> list[tuple[slice, PairedWords]]:
        """Cut the pairs of words into pieces for threads. The slices do not count row 0."""
        parts = (slice(start, start + _PAIRS_PER_TASK) for start in range(0, self.size, _PAIRS_PER_TASK))
        return [(part, PairedWords(self.words.sources[part], self.words.targets[part])) for part in parts]

    def rows_of(self, batch: int) -> UInt32s:
        """Find the row of each cell's pair of words."""
        if batch < len(self._rows):
            return self._rows[batch]
        sources, targets = self._batches[batch].words_of_cells()
        return find(self.levels[WHOLE_WORDS].pairs, sources + np.uint32(1), targets + np.uint32(1))

    def _level(self, level: int) -> GroupPairs:
        sources, targets = (
            side.groups[level][words] for side, words in zip(self._sides, self.words, strict=True)
        )
        source_side, _ = self._sides
        groups = int(source_side.groups[level].max(initial=0)) + 1
        if level == WHOLE_WORDS:
            return GroupPairs(_children(sources, targets, groups), np.arange(1, self.size, dtype=np.uint32))
        keys = _distinct(_packed(sources, targets))
        pairs = _children((keys >> 32).astype(np.uint32), keys.astype(np.uint32), groups)
        del keys
        return GroupPairs(pairs, find(pairs, sources, targets))


def _meeting_words(batches: Sequence[PairBatch], workers: Workers) -> Ints:
    """List the distinct pairs of words that meet, each packed into one number, in rising order."""
    known = np.zeros(0, np.int64)
    waiting: list[Ints] = []
    for part in workers.map(lambda batch: _distinct(_packed(*batch.words_of_cells())), batches):
        waiting.append(part)
        if sum(map(len, waiting)) > max(len(known), _LEAST_BACKLOG):
            known, waiting = _distinct(np.concatenate([known, *waiting])), []
    return _distinct(np.concatenate([known, *waiting]))


def _packed(sources: UInt32s, targets: UInt32s) -> Ints:
    keys = sources.astype(np.int64)
    keys <<= 32
    keys |= targets
    return keys


def _distinct(keys: Ints) -> Ints:
    """Sort some keys in place, and copy out one of each."""
    keys.sort()
    if (count := _drop_repeats(keys)) > MOST_WORD_PAIRS:
        raise InputError(
            f"Over {MOST_WORD_PAIRS:,} pairs of words meet in this bitext, which would need more than "
            f"{MOST_WORD_PAIRS * _BYTES_PER_PAIR / 1e9:.0f} GB. Train on a part, and then align it all."
        )
    return keys[:count].copy()


def _children(parents: UInt32s, symbols: UInt32s, size: int) -> Children:
    starts = parents.searchsorted(np.arange(size + 1, dtype=np.uint32)) + 1
    return Children(starts.astype(np.uint32), np.append(np.uint32(0), symbols))


@kernel
def _gather(table: Matrix[np.float32], rows: UInt32s, cells: Matrix[np.float32]) -> None:
    for cell, row in enumerate(rows):
        prefetch(table, 2 * rows[min(cell + AHEAD, len(rows) - 1)])
        cells[cell, 0], cells[cell, 1] = table[row, 0], table[row, 1]


@kernel
def _drop_repeats(keys: Ints) -> int:
    """Move one of each of some sorted keys to the front, without a branch, and count them."""
    count, previous = 0, -1
    for key in keys:
        keys[np.uint64(count)] = key
        count, previous = count + (key != previous), key
    return count
