"""Numbering the pairs of words that meet in a bitext, once, so that EM does no searching."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordkin.alignment.batches import Batch
from wordkin.alignment.languages import Words
from wordkin.alignment.translations import WordPairs
from wordkin.core.arrays import Float32s, Ints, UInt32s
from wordkin.core.errors import InputError
from wordkin.core.threads import Workers
from wordkin.kernels.children import Children, find
from wordkin.kernels.decorators import kernel
from wordkin.kernels.hints import AHEAD, prefetch

MOST_WORD_PAIRS = 300_000_000

_MOST_INDEXED_CELLS = 64_000_000
"""Each takes 4 bytes. The cells beyond are looked up again in every pass."""
_LEAST_BACKLOG = 8_000_000
_BYTES_PER_PAIR = 80
_PAIRS_PER_TASK = 1 << 16


class Level(NamedTuple):
    pairs: Children
    rows: UInt32s
    """The row of each pair of words among those pairs of groups."""


class Index:
    def __init__(
        self, batches: Sequence[Batch], sides: tuple[Words, Words], levels: int, workers: Workers
    ) -> None:
        self._batches, self._sides = batches, sides
        keys = _meeting_words(batches, workers)
        self.words = WordPairs((keys >> 32).astype(np.uint32), keys.astype(np.uint32))
        self.size = len(keys) + 1
        """With row 0, which is no pair."""
        del keys
        self.levels = list(workers.map(self._level, range(levels)))
        indexed = int(np.cumsum([batch.cells for batch in batches]).searchsorted(_MOST_INDEXED_CELLS))
        self._rows: list[UInt32s] = []
        self._rows = list(workers.map(self.rows_of, range(indexed)))

    def cells(self, batch: int, of_pairs: Float32s) -> tuple[UInt32s, Float32s]:
        """A batch's rows, and what a table with two columns has in them."""
        rows = self.rows_of(batch)
        cells = np.empty((len(rows), 2), np.float32)
        _gather(of_pairs, rows, cells)
        return rows, cells

    def parts(self) -> list[tuple[slice, WordPairs]]:
        """The pairs of words, in pieces for threads. Slices do not count row 0."""
        parts = (slice(start, start + _PAIRS_PER_TASK) for start in range(0, self.size, _PAIRS_PER_TASK))
        return [(part, WordPairs(self.words.sources[part], self.words.targets[part])) for part in parts]

    def rows_of(self, batch: int) -> UInt32s:
        """The row of each cell's pair of words."""
        if batch < len(self._rows):
            return self._rows[batch]
        sources, targets = self._batches[batch].words_of_cells()
        return find(self.levels[0].pairs, sources + np.uint32(1), targets + np.uint32(1))

    def _level(self, level: int) -> Level:
        sources, targets = (
            side.groups[level][words] for side, words in zip(self._sides, self.words, strict=True)
        )
        groups = int(self._sides[0].groups[level].max(initial=0)) + 1
        if level == 0:
            return Level(_children(sources, targets, groups), np.arange(1, self.size, dtype=np.uint32))
        keys = _distinct(_packed(sources, targets))
        pairs = _children((keys >> 32).astype(np.uint32), keys.astype(np.uint32), groups)
        del keys
        return Level(pairs, find(pairs, sources, targets))


def _meeting_words(batches: Sequence[Batch], workers: Workers) -> Ints:
    """Packed, in rising order."""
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
def _gather(table: Float32s, rows: UInt32s, cells: Float32s) -> None:
    for cell, row in enumerate(rows):
        prefetch(table, 2 * rows[min(cell + AHEAD, len(rows) - 1)])
        cells[cell, 0], cells[cell, 1] = table[row, 0], table[row, 1]


@kernel
def _drop_repeats(keys: Ints) -> int:
    count, previous = 0, -1
    for key in keys:
        keys[np.uint64(count)] = key
        count, previous = count + (key != previous), key
    return count
