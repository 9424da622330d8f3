"""Tables of how often pairs of numbers occur, kept as sorted arrays."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from wordkin.core.arrays import Ints, Matrix, UInt32s
from wordkin.core.paging import in_blocks
from wordkin.kernels.decorators import inline, kernel

Symbols = TypeVar("Symbols", int, Ints)

PIECE = 1 << 17
"""Large tables are worked on in pieces of this many bigrams."""
_SMALL_MATRIX_CELLS = 1 << 22
"""A dense matrix of up to this many cells is cheap, however few bigrams go into it."""


class Bigrams(NamedTuple):
    """A table of distinct pairs and their counts. The pairs are made by `pack`, and are in rising order."""

    pairs: Ints
    counts: Ints

    @property
    def left(self) -> Ints:
        """The first symbol of each pair."""
        return self.pairs >> 32

    @property
    def right(self) -> Ints:
        """The second symbol of each pair."""
        return self.pairs & 0xFFFFFFFF

    def pieces(self, length: int = PIECE) -> Iterator["Bigrams"]:
        """Cut the table into slices, so that threads can share the work and Ctrl-C can stop it."""
        return map(Bigrams, in_blocks(self.pairs, length), in_blocks(self.counts, length))

    def part(self, start: int, stop: int | None) -> "Bigrams":
        """Slice the table without copying it."""
        return Bigrams(self.pairs[start:stop], self.counts[start:stop])

    def copy(self) -> "Bigrams":
        return Bigrams(self.pairs.copy(), self.counts.copy())


NO_BIGRAMS = Bigrams(np.empty(0, np.int64), np.empty(0, np.int64))


def totals(pieces: Iterable[Bigrams], symbols: int) -> Ints:
    """Count how often each symbol comes first in a pair."""
    sums = np.zeros(symbols, np.int64)
    for piece in pieces:
        _add_totals(piece, sums)
    return sums


@inline
def unpack(pair: int) -> tuple[int, int]:
    """Split a packed pair into its left and right symbols."""
    return pair >> 32, pair & 0xFFFFFFFF


def pack(left: Symbols, right: Symbols) -> Symbols:
    """Join two symbols, or arrays of them, into 64-bit numbers that sort by left and then by right."""
    return left << 32 | right


def adjacent_pairs(symbols: UInt32s, renumbering: UInt32s) -> Bigrams:
    """Count the neighbours in the sequence renumbering[symbols]."""
    pairs = np.empty(max(len(symbols) - 1, 0), np.int64)
    _pack_neighbours(symbols, renumbering, pairs)
    pairs.sort()
    return _collapsed(pairs, np.ones(len(pairs), np.int64))


def sorted_bigrams(pairs: Ints, counts: Ints) -> Bigrams:
    """Sum the counts of packed pairs that may repeat and come in any order."""
    order = pairs.argsort()
    return _collapsed(pairs[order], counts[order])


def grouped(bigrams: Bigrams, group_of: Ints) -> Bigrams:
    """Count the bigrams of the groups, numbered from 0, that the symbols belong to."""
    groups = int(group_of.max()) + 1
    if groups**2 > max(_SMALL_MATRIX_CELLS, 4 * len(bigrams.pairs)):
        return sorted_bigrams(pack(group_of[bigrams.left], group_of[bigrams.right]), bigrams.counts)
    table = np.zeros((groups, groups), np.int64)
    for piece in bigrams.pieces():
        _add_to_table(piece, group_of, table)
    left, right = table.nonzero()
    return Bigrams(pack(left, right), table[left, right])


def merged(tables: Sequence[Bigrams]) -> Bigrams:
    """Sum one or more sorted tables."""
    if len(tables) == 1:
        return tables[0]
    first, second = merged(tables[: len(tables) // 2]), merged(tables[len(tables) // 2 :])
    longest = len(first.pairs) + len(second.pairs)
    result = Bigrams(np.empty(longest, np.int64), np.empty(longest, np.int64))
    return result.part(0, _merge(first, second, result))


def _collapsed(pairs: Ints, counts: Ints) -> Bigrams:
    """Make a table of sorted pairs that may repeat. Both arrays are overwritten."""
    return Bigrams(pairs, counts).part(0, _sum_repeats(pairs, counts)).copy()


@kernel
def _add_totals(bigrams: Bigrams, sums: Ints) -> None:
    for i in range(len(bigrams.pairs)):
        sums[bigrams.pairs[i] >> 32] += bigrams.counts[i]


@kernel
def _add_to_table(bigrams: Bigrams, group_of: Ints, table: Matrix[np.int64]) -> None:
    for i in range(len(bigrams.pairs)):
        left, right = unpack(bigrams.pairs[i])
        table[group_of[left], group_of[right]] += bigrams.counts[i]


@kernel
def _pack_neighbours(symbols: UInt32s, renumbering: UInt32s, pairs: Ints) -> None:
    for i in range(len(pairs)):
        pairs[i] = np.int64(renumbering[symbols[i]]) << 32 | np.int64(renumbering[symbols[i + 1]])


@kernel
def _sum_repeats(pairs: Ints, counts: Ints) -> int:
    """Collapse each run of equal pairs in place, and return how many remain."""
    distinct, previous, running = 0, -1, 0
    for i in range(len(pairs)):
        pair = pairs[i]
        # Booleans serve as 0 and 1 here, since a branch would be mispredicted too often.
        distinct += pair != previous
        running = counts[i] + running * (pair == previous)
        pairs[np.uint64(distinct - 1)] = previous = pair
        counts[np.uint64(distinct - 1)] = running
    return distinct


@kernel
def _merge(first: Bigrams, second: Bigrams, result: Bigrams) -> int:
    """Write the sum of two tables into `result`, and return its length."""
    i = j = length = 0
    while i < len(first.pairs) and j < len(second.pairs):
        at_first, at_second, at_result = np.uint64(i), np.uint64(j), np.uint64(length)
        a, b = first.pairs[at_first], second.pairs[at_second]
        result.pairs[at_result] = min(a, b)
        # Booleans serve as 0 and 1 here, so that no branch depends on which table is ahead.
        result.counts[at_result] = first.counts[at_first] * (a <= b) + second.counts[at_second] * (b <= a)
        i, j, length = i + (a <= b), j + (b <= a), length + 1
    for table, start in (first, i), (second, j):
        for rest in range(start, len(table.pairs)):
            result.pairs[length], result.counts[length] = table.pairs[rest], table.counts[rest]
            length += 1
    return length
