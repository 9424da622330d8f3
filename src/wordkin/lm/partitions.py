"""Grouping more rows than fit in memory by ranges of a key, and getting an answer back for each row.

Rows come in runs that fit in memory. Each run is sorted by range and written to disk. A partition, which is
all the rows of one range, is then read as one piece from each run. Answers travel the opposite way.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from wordkin.core.arrays import Ints, Matrix, UInt32s
from wordkin.core.disk_arrays import DiskArray
from wordkin.core.progress import OnProgress
from wordkin.core.threads import Workers, slices
from wordkin.kernels.decorators import kernel

_GUIDE_BITS = 18


class DiskJob(NamedTuple):
    """What work on disk needs besides its data."""

    block: int
    """A thread holds about this many tokens or n-grams at a time."""
    workers: Workers
    progress: OnProgress


class _KeyRanges(NamedTuple):
    """Consecutive ranges of keys, with a table that finds a key's range in a step or two."""

    edges: Ints
    """Range i has the keys from edges[i] up to edges[i + 1]."""
    guide: UInt32s
    """The range of a key is guide[key >> shift], or a later one."""
    shift: int


class Partitions:
    """Rows of numbers on disk, grouped by the range that their first column falls in."""

    def __init__(
        self, columns_of: Callable[[int], Sequence[UInt32s]], runs: int, edges: Sequence[int], job: DiskJob
    ) -> None:
        """Take the columns of each run from `columns_of`. Partition i has the keys from edges[i] on."""
        ranges, self._block = _key_ranges(edges), job.block
        self._places, self._sizes = DiskArray(), np.empty((runs, len(edges) - 1), np.int64)
        sorted_runs = job.workers.map(lambda run: _sorted_run(columns_of(run), ranges), range(runs))
        for run, (rows, places, sizes) in enumerate(sorted_runs):
            if run == 0:
                self._rows = DiskArray((np.uint32, (rows.shape[1],)))
            self._rows.append(rows)
            self._places.append(places)
            self._sizes[run] = sizes
        # Both files have a piece for each run and partition: the rows by run, and the answers by partition.
        self._row_starts, self._answer_starts = _starts(self._sizes), _starts(self._sizes.T).T
        self._answers = DiskArray(length=len(self._rows))

    def size(self, partition: int) -> int:
        """Count the rows of a partition."""
        return int(self._sizes[:, partition].sum())

    def rows(self, partition: int) -> Matrix[np.uint32]:
        """Read a whole partition."""
        return self._rows.read_pieces(self._row_starts[:, partition], self._sizes[:, partition])

    def batches(self, partition: int) -> Iterator[Matrix[np.uint32]]:
        """Read a partition of any size, about a block at a time."""
        starts, sizes = self._row_starts[:, partition], self._sizes[:, partition]
        for runs in slices(sizes, range(self._block, self.size(partition), self._block)):
            yield self._rows.read_pieces(starts[runs], sizes[runs])

    def answer(self, partition: int, batches: Iterator[UInt32s] | list[UInt32s]) -> None:
        """Store a number for each row of a partition. A row that is never answered has 0."""
        start = int(self._answer_starts[0, partition])
        for answers in batches:
            self._answers.write(start, answers)
            start += len(answers)

    def drop_rows(self) -> None:
        """Free the disk of the rows, once they all have their answers."""
        del self._rows

    def answers(self, run: int, offsets: UInt32s | None = None) -> UInt32s:
        """Give the answers to a run's rows, in the order that they came in, plus each partition's offset."""
        answers = self._answers.read_pieces(self._answer_starts[run], self._sizes[run])
        if offsets is not None:
            answers += offsets.repeat(self._sizes[run])
        start = int(self._row_starts[run, 0])
        return looked_up(answers, self._places.read(start, start + len(answers)))


def looked_up(table: UInt32s, keys: UInt32s, first_key: int = 0) -> UInt32s:
    """Give table[keys - first_key], without the 64-bit copy of the keys that NumPy would make."""
    values = np.empty_like(keys)
    _look_up(table, keys, first_key, values)
    return values


def _key_ranges(edges: Sequence[int]) -> _KeyRanges:
    shift = max(edges[-1].bit_length() - _GUIDE_BITS, 0)
    guide = np.searchsorted(edges, np.arange(0, edges[-1], 1 << shift), "right") - 1
    return _KeyRanges(np.array(edges, np.int64), guide.astype(np.uint32), shift)


def _starts(sizes: Matrix[np.int64]) -> Matrix[np.int64]:
    """Find where each piece starts, if the pieces are laid out row by row."""
    return sizes.cumsum().reshape(sizes.shape) - sizes


def _sorted_run(columns: Sequence[UInt32s], ranges: _KeyRanges) -> tuple[Matrix[np.uint32], UInt32s, Ints]:
    """Sort rows by range. Also tell the place that each row went to, and the size of each range."""
    places, sizes = np.empty_like(columns[0]), np.zeros(len(ranges.edges) - 1, np.int64)
    _find_ranges(ranges, columns[0], places, sizes)
    rows = np.empty((len(places), len(columns)), np.uint32)
    _place_rows(np.stack(columns), sizes.cumsum() - sizes, places, rows)
    return rows, places, sizes


@kernel
def _find_ranges(ranges: _KeyRanges, keys: UInt32s, found: UInt32s, sizes: Ints) -> None:
    for i, key in enumerate(keys):
        number = np.uint64(ranges.guide[np.uint64(key >> ranges.shift)])
        while ranges.edges[number + np.uint64(1)] <= key:
            number += np.uint64(1)
        found[i] = number
        sizes[number] += 1


@kernel
def _place_rows(columns: Matrix[np.uint32], free: Ints, places: UInt32s, rows: Matrix[np.uint32]) -> None:
    """Copy each row to the next free place of its range. `places` has the ranges, and gets the places."""
    for i, number in enumerate(places):
        place = np.uint64(free[number])
        free[number] += 1
        places[i] = place
        for column in range(len(columns)):
            rows[place, column] = columns[column, i]


@kernel
def _look_up(table: UInt32s, keys: UInt32s, first_key: int, values: UInt32s) -> None:
    for i, key in enumerate(keys):
        values[i] = table[np.uint64(key - first_key)]
