"""Tables of how often pairs of numbers occur, kept as sorted arrays and summed by merging."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np

from wordkin.core.arrays import Ints, UInt32s
from wordkin.core.kernel import inline, kernel
from wordkin.core.threads import Workers

Symbols = TypeVar("Symbols", int, Ints)

_PIECE = 1 << 18
_MERGE_STEP = 1 << 24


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

    def pieces(self, size: int = _PIECE) -> Iterator["Bigrams"]:
        """Slices small enough to share among threads and to stop between."""
        for start in range(0, len(self.pairs), size):
            yield Bigrams(self.pairs[start : start + size], self.counts[start : start + size])

    def totals(self, symbols: int) -> Ints:
        """How often each symbol comes first in a pair."""
        totals = np.zeros(symbols, np.int64)
        for piece in self.pieces():
            np.add.at(totals, piece.left, piece.counts)
        return totals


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


def tally(pairs: Ints, counts: Ints) -> Bigrams:
    """Sum the counts of packed pairs that may repeat and come in any order."""
    order = pairs.argsort()
    return _collapsed(pairs[order], counts[order])


def renumbered(bigrams: Bigrams, as_left: Ints, as_right: Ints, workers: Workers) -> Bigrams:
    """Give each symbol a new number, by the side that it is on. Pairs that become equal are summed."""

    def renumber(piece: Bigrams) -> Bigrams:
        return tally(pack(as_left[piece.left], as_right[piece.right]), piece.counts)

    return total(workers.map(renumber, bigrams.pieces()))


def total(tables: Iterable[Bigrams]) -> Bigrams:
    """Sum a stream of tables. Each one kept is under half of the one before, which bounds memory."""
    kept: list[Bigrams] = []
    for table in tables:
        while kept and len(kept[-1].pairs) <= 2 * len(table.pairs):
            table = _merged(kept.pop(), table)
        kept.append(table)
    result = kept.pop() if kept else Bigrams(np.empty(0, np.int64), np.empty(0, np.int64))
    while kept:
        result = _merged(kept.pop(), result)
    return result


def _collapsed(pairs: Ints, counts: Ints) -> Bigrams:
    distinct = _sum_repeats(pairs, counts)
    return Bigrams(pairs[:distinct], counts[:distinct])


def _merged(first: Bigrams, second: Bigrams) -> Bigrams:
    room = len(first.pairs) + len(second.pairs)
    merged = Bigrams(np.empty(room, np.int64), np.empty(room, np.int64))
    positions = np.zeros(3, np.int64)
    while positions[0] + positions[1] < room:
        _merge_some(first, second, merged, positions)
    return Bigrams(merged.pairs[: positions[2]], merged.counts[: positions[2]])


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
def _merge_some(first: Bigrams, second: Bigrams, merged: Bigrams, positions: Ints) -> None:
    """Go on merging from `positions` in the three tables. No branch depends on which is ahead."""
    i, j, k = np.uint64(positions[0]), np.uint64(positions[1]), np.uint64(positions[2])
    for _ in range(_MERGE_STEP):
        in_first, in_second = i < np.uint64(len(first.pairs)), j < np.uint64(len(second.pairs))
        if not (in_first or in_second):
            break
        a, count_a = (first.pairs[i], first.counts[i]) if in_first else (2**63 - 1, 0)
        b, count_b = (second.pairs[j], second.counts[j]) if in_second else (2**63 - 1, 0)
        merged.pairs[k] = min(a, b)
        merged.counts[k] = count_a * (a <= b) + count_b * (b <= a)
        i, j, k = i + np.uint64(a <= b), j + np.uint64(b <= a), k + np.uint64(1)
    positions[0], positions[1], positions[2] = i, j, k
