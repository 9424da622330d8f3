"""Tables of how often pairs of numbers occur, kept as sorted arrays."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from wordkin.core.arrays import Ints, UInt32s
from wordkin.core.paging import in_blocks
from wordkin.kernels.decorators import inline, kernel

Symbols = TypeVar("Symbols", int, Ints)

PIECE = 1 << 17
_LARGEST_TABLE = 1 << 22


class Bigrams(NamedTuple):
    """Distinct pairs in rising order, each packed as left << 32 | right, and their counts."""

    pairs: Ints
    counts: Ints

    @property
    def left(self) -> Ints:
        return self.pairs >> 32

    @property
    def right(self) -> Ints:
        return self.pairs & 0xFFFFFFFF

    def pieces(self, length: int = PIECE) -> Iterator["Bigrams"]:
        """Slices small enough to share among threads and to stop between."""
        return map(Bigrams, in_blocks(self.pairs, length), in_blocks(self.counts, length))

    def part(self, start: int, stop: int | None) -> "Bigrams":
        return Bigrams(self.pairs[start:stop], self.counts[start:stop])

    def copy(self) -> "Bigrams":
        return Bigrams(self.pairs.copy(), self.counts.copy())


NO_BIGRAMS = Bigrams(np.empty(0, np.int64), np.empty(0, np.int64))


def totals(pieces: Iterable[Bigrams], symbols: int) -> Ints:
    """How often each symbol comes first in a pair."""
    sums = np.zeros(symbols, np.int64)
    for piece in pieces:
        _add_totals(piece, sums)
    return sums


@inline
def unpack(pair: int) -> tuple[int, int]:
    return pair >> 32, pair & 0xFFFFFFFF


def pack(left: Symbols, right: Symbols) -> Symbols:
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
    """The bigrams of the groups, numbered from 0, that the symbols belong to."""
    groups = int(group_of.max()) + 1
    if groups**2 > max(_LARGEST_TABLE, 4 * len(bigrams.pairs)):
        return sorted_bigrams(pack(group_of[bigrams.left], group_of[bigrams.right]), bigrams.counts)
    table = np.zeros((groups, groups), np.int64)
    for piece in bigrams.pieces():
        _add_to_table(piece, group_of, table)
    left, right = table.nonzero()
    return Bigrams(pack(left, right), table[left, right])


def merged(tables: Sequence[Bigrams]) -> Bigrams:
    """The sum of one table or more."""
    if len(tables) == 1:
        return tables[0]
    first, second = merged(tables[: len(tables) // 2]), merged(tables[len(tables) // 2 :])
    room = len(first.pairs) + len(second.pairs)
    result = Bigrams(np.empty(room, np.int64), np.empty(room, np.int64))
    return result.part(0, _merge(first, second, result))


def _collapsed(pairs: Ints, counts: Ints) -> Bigrams:
    return Bigrams(pairs, counts).part(0, _sum_repeats(pairs, counts)).copy()


@kernel
def _add_totals(bigrams: Bigrams, sums: Ints) -> None:
    for i in range(len(bigrams.pairs)):
        sums[bigrams.pairs[i] >> 32] += bigrams.counts[i]


@kernel
def _add_to_table(bigrams: Bigrams, group_of: Ints, table: Ints) -> None:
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
        distinct += pair != previous
        running = counts[i] + running * (pair == previous)
        pairs[np.uint64(distinct - 1)] = previous = pair
        counts[np.uint64(distinct - 1)] = running
    return distinct


@kernel
def _merge(first: Bigrams, second: Bigrams, result: Bigrams) -> int:
    """Return the length of the result. No branch depends on which table is ahead."""
    i = j = length = 0
    while i < len(first.pairs) and j < len(second.pairs):
        at_first, at_second, at_result = np.uint64(i), np.uint64(j), np.uint64(length)
        a, b = first.pairs[at_first], second.pairs[at_second]
        result.pairs[at_result] = min(a, b)
        result.counts[at_result] = first.counts[at_first] * (a <= b) + second.counts[at_second] * (b <= a)
        i, j, length = i + (a <= b), j + (b <= a), length + 1
    for table, start in (first, i), (second, j):
        for rest in range(start, len(table.pairs)):
            result.pairs[length], result.counts[length] = table.pairs[rest], table.counts[rest]
            length += 1
    return length
