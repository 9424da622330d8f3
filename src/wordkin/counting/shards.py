"""Counts that stay on a Dask cluster. Of S shards, number w % S has all the bigrams that word w is in.

Every step is a plain task over files, so Dask can redo whatever a lost worker held.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import getitem
from typing import Any

import numpy as np

from wordkin.core.arrays import Ints, UInt32s, for_kernels
from wordkin.core.memory import Budget
from wordkin.core.progress import OnProgress, Progress, plural
from wordkin.core.threads import Workers
from wordkin.counting.bigrams import NO_BIGRAMS, Bigrams, grouped, merged, pack, sorted_bigrams
from wordkin.counting.counts import Counts, WordCounts
from wordkin.counting.dask_client import Client, Future, results
from wordkin.counting.tally import Tally


@dataclass(frozen=True)
class Shard:
    """Word w has row w // S, at starts[row]:starts[row + 1]."""

    number: int
    shards: int
    starts: Ints
    neighbours: UInt32s
    """2v where v follows the word, 2v + 1 where v precedes it."""
    counts: Ints
    repeats: Ints
    """How often each word follows itself, which `neighbours` leaves out."""
    frequencies: Ints

    def __sizeof__(self) -> int:
        """Dask sends a task to where most of its data is."""
        return self.neighbours.nbytes + self.counts.nbytes + 3 * self.starts.nbytes

    def bigrams(self) -> Bigrams:
        """Those that its words start."""
        words = self.number + self.shards * np.arange(len(self.repeats))
        follows, is_repeated = self.neighbours & 1 == 0, self.repeats > 0
        pairs = pack(
            np.repeat(words, np.diff(self.starts))[follows], self.neighbours[follows].astype(np.int64) >> 1
        )
        repeats = Bigrams(pack(words, words)[is_repeated], self.repeats[is_repeated])
        return merged([Bigrams(pairs, self.counts[follows]), repeats])


@dataclass(frozen=True, eq=False)
class ShardedCounts(WordCounts):
    client: Client = field(repr=False)
    shards: Sequence[Future] = field(repr=False)

    def on_shards(self, function: Callable[..., Any], *arguments: Any) -> list[Future]:
        return [self.client.submit(function, shard, *arguments, pure=False) for shard in self.shards]

    def broadcast(self, value: Any) -> Future:
        """Sent once, and fetched by each worker that needs it."""
        return self.client.submit(_unboxed, _Box(value), pure=False)

    @cached_property
    def _outline(self) -> tuple[Ints, Ints, int]:
        frequencies, degrees = np.zeros((2, self.boundary + 1), np.int64)
        outlines = results(self.client, self.on_shards(_outline))
        for number, (own_frequencies, own_degrees, _) in enumerate(outlines):
            own = slice(number, None, len(outlines))
            frequencies[own], degrees[own] = own_frequencies, own_degrees
        return frequencies, degrees, sum(size for _, _, size in outlines)

    @cached_property
    def frequencies(self) -> Ints:
        return self._outline[0]

    @property
    def degrees(self) -> Ints:
        return self._outline[1]

    @property
    def distinct_bigrams(self) -> int:
        return self._outline[2]

    def grouped(self, group_of: Ints) -> Bigrams:
        total = NO_BIGRAMS
        for table in self.on_shards(_grouped, self.broadcast(group_of)):
            total = merged([total, self._fetched(table)])
        return total

    def gathered(self, workers: Workers, budget: Budget, progress: OnProgress) -> Counts:
        """Through temporary files, so this process holds only one shard at a time."""
        tally = Tally(workers, budget)
        for number, shard in enumerate(self.shards):
            progress(Progress("Gathering", number / len(self.shards), plural(len(self.shards), "shard")))
            tally.add_run(self._fetched(self.client.submit(Shard.bigrams, shard, pure=False)))
        return Counts(self.words, self.settings, self.min_count, self.rare_words, tally.result())

    def _fetched(self, table: Future) -> Bigrams:
        return Bigrams(*map(for_kernels, results(self.client, [table])[0]))


def sharded(client: Client, tables: Sequence[Future], symbols: int, shards: int) -> list[Future]:
    """From any tables in the final numbers of the words."""
    dealt = [client.submit(_deal, table, shards, pure=False) for table in tables]
    hands = ([client.submit(getitem, each, number, pure=False) for each in dealt] for number in range(shards))
    return [
        client.submit(_shard, number, shards, symbols, *hand, pure=False) for number, hand in enumerate(hands)
    ]


@dataclass(frozen=True, eq=False)
class _Box:
    """It keeps Dask from searching a large value for tasks."""

    value: Any


def _unboxed(box: _Box) -> Any:
    return box.value


def _deal(table: Bigrams, shards: int) -> list[Bigrams]:
    """For each shard, pairs of a row and a neighbour. A word that follows itself is listed once."""
    left, right, counts = table.left, table.right, table.counts
    differ = left != right
    words = np.concatenate([left, right[differ]])
    keys = pack(words // shards, np.concatenate([2 * right, 2 * left[differ] + 1]))
    owners, counts = (words % shards).astype(np.uint16), np.concatenate([counts, counts[differ]])
    hands = np.split(owners.argsort(kind="stable"), np.bincount(owners, minlength=shards).cumsum()[:-1])
    return [sorted_bigrams(keys[hand], counts[hand]) for hand in hands]


def _shard(number: int, shards: int, symbols: int, *hands: Bigrams) -> Shard:
    table = merged([Bigrams(*map(for_kernels, hand)) for hand in hands])
    rows, neighbours = table.left, table.pairs.astype(np.uint32)
    frequencies, repeats = np.zeros((2, len(range(number, symbols, shards))), np.int64)
    np.add.at(frequencies, rows, table.counts * (neighbours & 1 == 0))
    is_repeat = neighbours == 2 * (number + shards * rows)
    repeats[rows[is_repeat]] = table.counts[is_repeat]
    starts = rows[~is_repeat].searchsorted(np.arange(len(repeats) + 1))
    return Shard(
        number, shards, starts, neighbours[~is_repeat], table.counts[~is_repeat], repeats, frequencies
    )


def _outline(shard: Shard) -> tuple[Ints, Ints, int]:
    distinct = np.count_nonzero(shard.neighbours & 1 == 0) + np.count_nonzero(shard.repeats)
    return shard.frequencies, np.diff(shard.starts), int(distinct)


def _grouped(shard: Shard, group_of: Ints) -> Bigrams:
    return grouped(shard.bigrams(), for_kernels(group_of))
